//! The second reading of a log, which makes a recording of the conversations that were picked, and gathers their tools.

use std::collections::HashSet;
use std::io::BufRead;
use std::sync::Arc;

use indexmap::IndexMap;
use sha2::{Digest, Sha256};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, limits, names};
use toolroom_model::catalog::Models;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::{Project, check_tool_count};

use super::exchange::Turns;
use super::listing::Listing;
use crate::recording::{Event, Header, Keep, PartId, Recorder, Recording, Spool};

/// The recording that is to be made.
pub struct Destination {
    pub id: String,
    pub header: Header,
    /// The fingerprints of the conversations that earlier imports have brought.
    pub known: HashSet<String>,
}

/// What was picked from a log.
pub struct Taken {
    /// The tools and the notes, with the model, system prompt and settings of the latest request.
    pub imported: Imported,
    pub id: String,
    pub recording: Recording,
    /// That of the recording's file.
    pub text: String,
    /// How many conversations are left out because they were known.
    pub repeated: usize,
}

/// An exchange that waits for the rest of its conversation.
struct Spooled {
    time: Option<String>,
    follows_another: bool,
    setup: Arc<Setup>,
    events: Vec<Event<PartId>>,
}

impl Listing {
    /// `text` is the one that was listed, and `picked` has the numbers of conversations.
    pub fn take(&self, text: &mut dyn BufRead, picked: &[usize], to: Destination) -> Result<Taken, Error> {
        let picked: HashSet<_> = picked.iter().collect();
        let numbers =
            self.conversations.iter().map(|summary| summary.number).filter(|number| picked.contains(number));
        let mut kept: IndexMap<_, (Vec<Spooled>, Sha256)> =
            numbers.map(|number| (number, Default::default())).collect();
        if kept.len() > limits::CONVERSATIONS {
            bail!(OverLimit: "{} conversations is over the limit of 10,000 for one import. Take the latest with --last", kept.len());
        }
        let (mut turns, mut spool, mut seen, mut failure) = (Turns::new(), Spool::new(), 0, None);
        self.format.read(text, &mut |exchange| {
            let owner = self
                .owners
                .get(seen)
                .copied()
                .flatten()
                .and_then(|owner| Some((owner, kept.get_mut(&owner)?)));
            seen += 1;
            let Some((number, (own, fingerprint))) = owner else { return };
            let events = exchange.events(seen as u64, number);
            fingerprint.update(exchange.time.as_deref().unwrap_or_default());
            events.iter().for_each(|event| add_to_fingerprint(event, fingerprint));
            let events =
                events.iter().filter_map(|event| spool.put(event).map_err(|why| failure = Some(why)).ok());
            let (events, turn) = (events.collect(), turns.read(exchange));
            let follows_another = turn.request.follows.is_some();
            own.push(Spooled { time: turn.time, follows_another, setup: turn.request.setup, events });
        })?;
        if seen != self.owners.len() {
            bail!("The log has changed since it was listed. Open it again");
        }
        failure.map_or(Ok(()), Err)?;
        let (Destination { id, mut header, known }, count) = (to, kept.len());
        let (mut setups, mut events) = (Vec::new(), Vec::new());
        for (mut own, fingerprint) in kept.into_values() {
            // Some exports have the newest request first.
            if own.iter().all(|one| one.time.is_some() && !one.follows_another) {
                own.sort_by(|a, b| a.time.cmp(&b.time));
            }
            setups.extend(own.iter().map(|one| one.setup.clone()));
            let fingerprint = format!("{:x}", fingerprint.finalize())[..24].to_owned();
            if !known.contains(&fingerprint) {
                header.fingerprints.push(fingerprint);
                events.extend(own.into_iter().flat_map(|one| one.events));
            }
        }
        let mut notes = [self.notes.clone(), turns.notes.into_vec()].concat();
        let project = project_of(&setups, &mut notes)?;
        let repeated = count - header.fingerprints.len();
        header.log = Some(self.format.name.to_owned());
        let mut recorder = Recorder::new(header, Models::with(&[]), Keep::Everything);
        for event in &events {
            recorder.add(&spool.get(event));
        }
        let text = recorder.take_lines() + &recorder.summary().line();
        let imported = Imported { project, notes, ..Imported::default() };
        Ok(Taken { imported, id, recording: recorder.into_recording(), text, repeated })
    }
}

/// The numbers of exchanges and conversations are left out, since they change as a log grows or is cut.
fn add_to_fingerprint(event: &Event, fingerprint: &mut Sha256) {
    match event {
        Event::Request(_, request) => fingerprint.update(&request.body),
        Event::Response(_, response) => fingerprint.update(&response.body),
        Event::Reply(_, reply) => fingerprint.update(serde_json::to_vec(reply).unwrap_or_default()),
        Event::Altered(..) | Event::Left(_) => {}
    }
}

/// `setups` are oldest first. Side requests, such as for a title, have no tools, so one that has some is preferred.
fn project_of(setups: &[Arc<Setup>], notes: &mut Vec<String>) -> Result<Project, Error> {
    let Some(latest) = setups.iter().rfind(|setup| !setup.tools.is_empty()).or(setups.last()) else {
        return Ok(Project::default());
    };
    let mut project = Project {
        model: Some(latest.model.clone()),
        dialect: Some(latest.provider.dialect),
        system: latest.system.clone(),
        settings: latest.settings.clone(),
        output: latest.output.clone(),
        tools: distinct_tools(setups, notes)?,
        ..Project::default()
    };
    project.take_ids_from(&Project::default());
    Ok(project)
}

/// Equal tools arrive once. Where a name has had several definitions, the latest keeps it.
fn distinct_tools(setups: &[Arc<Setup>], notes: &mut Vec<String>) -> Result<Vec<Arc<Tool>>, Error> {
    let mut versions = IndexMap::<&str, Vec<&Arc<Tool>>>::new();
    let (mut addresses, mut texts) = (HashSet::new(), HashSet::new());
    for tool in setups.iter().rev().flat_map(|setup| &setup.tools) {
        if addresses.insert(Arc::as_ptr(tool)) && texts.insert(serde_json::to_string(&tool.as_sent()).ok()) {
            versions.entry(&tool.name).or_default().push(tool);
            check_tool_count(texts.len())?;
        }
    }
    let mut tools: Vec<_> = versions.values().map(|known| known[0].clone()).collect();
    for (name, known) in &versions {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = numbered.filter(|name| !versions.contains_key(name.as_str()));
        let earlier = known[1..].iter().zip(free);
        tools.extend(earlier.map(|(tool, name)| Arc::new(Tool { name, off: true, ..Tool::clone(tool) })));
    }
    let changed: Vec<_> =
        versions.iter().filter(|(_, known)| known.len() > 1).map(|(name, _)| name).collect();
    if !changed.is_empty() {
        notes.push(format!(
            "The log has several definitions of {}. The latest keeps the name, and the others are numbered and \
             switched off.",
            names::listed(&changed)
        ));
    }
    Ok(tools)
}
