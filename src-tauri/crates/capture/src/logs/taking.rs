//! The second reading of a log, which keeps the conversations that were picked, and their tools.

use std::collections::HashSet;
use std::io::BufRead;
use std::sync::Arc;

use indexmap::IndexMap;
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, limits, names};
use toolroom_model::conversation::{Step, Tree};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::{Project, check_tool_count};

use super::exchange::{Turn, Turns};
use super::listing::Listing;
use crate::matching::Threads;

/// What was picked from a log.
pub struct Taken {
    /// The tools and the notes, with the model, system prompt and settings of the latest request.
    pub imported: Imported,
    /// Each with the start of its first question.
    pub conversations: Vec<(String, Tree)>,
}

impl Listing {
    /// `text` is the one that was listed, and `picked` has the numbers of conversations.
    pub fn take(&self, text: &mut dyn BufRead, picked: &[usize]) -> Result<Taken, Error> {
        let picked: HashSet<_> = picked.iter().collect();
        let summaries = self.conversations.iter().filter(|summary| picked.contains(&summary.number));
        let mut kept: IndexMap<_, _> =
            summaries.map(|one| (one.number, (one.title.clone(), Vec::new()))).collect();
        if kept.len() > limits::CONVERSATIONS {
            bail!(OverLimit: "{} conversations is over the limit of 10,000 for one import. Take the latest with --last", kept.len());
        }
        let (mut turns, mut seen) = (Turns::new(), 0);
        self.format.read(text, &mut |exchange| {
            if let Some((_, own)) = self.owners.get(seen).and_then(|owner| kept.get_mut(owner)) {
                own.push(turns.read(exchange));
            }
            seen += 1;
        })?;
        if seen != self.owners.len() {
            bail!("The log has changed since it was listed. Open it again");
        }
        let mut notes = [self.notes.clone(), turns.notes.into_vec()].concat();
        let (mut setups, mut conversations) = (Vec::new(), Vec::new());
        for (title, mut own) in kept.into_values() {
            // Some exports have the newest request first.
            if own.iter().all(|turn| turn.time.is_some() && turn.request.follows.is_none()) {
                own.sort_by(|a, b| a.time.cmp(&b.time));
            }
            own.iter().try_for_each(check_results)?;
            setups.extend(own.iter().map(|turn| turn.request.setup.clone()));
            conversations.push((title, tree_of(own)));
        }
        let project = project_of(&setups, &mut notes)?;
        Ok(Taken { imported: Imported { project, notes, ..Imported::default() }, conversations })
    }
}

fn check_results(turn: &Turn) -> Result<(), Error> {
    let results = turn.request.history.iter().flat_map(|step| match step {
        Step::Results { results } => results.as_slice(),
        _ => &[],
    });
    results.into_iter().try_for_each(|result| {
        let what = format!("The result of `{}`", result.call);
        limits::check_size(&what, result.answer.text.len(), limits::RESULT_BYTES)
    })
}

fn tree_of(turns: Vec<Turn>) -> Tree {
    let (mut threads, mut tree) = (Threads::default(), Tree::default());
    for turn in turns {
        threads.add_to(0, &mut tree, &turn.request, turn.reply);
    }
    tree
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
    let (mut versions, mut count) = (IndexMap::<&str, Vec<&Arc<Tool>>>::new(), 0);
    for tool in setups.iter().rev().flat_map(|setup| &setup.tools) {
        let known = versions.entry(&tool.name).or_default();
        if !known.iter().any(|version| version.sends_as(tool)) {
            known.push(tool);
            count += 1;
            check_tool_count(count)?;
        }
    }
    let mut taken: HashSet<_> = versions.keys().map(|name| (*name).to_owned()).collect();
    let mut tools: Vec<_> = versions.values().map(|known| known[0].clone()).collect();
    for earlier in versions.values().flat_map(|known| &known[1..]) {
        let name = names::free(&earlier.name, |name| taken.contains(name));
        taken.insert(name.clone());
        tools.push(Arc::new(Tool { name, off: true, ..Tool::clone(earlier) }));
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
