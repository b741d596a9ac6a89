//! Makes checks from replies. One from an agent's reply sends that agent's request.

use std::path::Path;
use std::sync::Arc;

use toolroom_improve::{MOST_OFFERED, recorded_checks};
use toolroom_json::{Error, bail, names};
use toolroom_model::conversation::{Step, StepId};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::check::{Check, Expect};
use toolroom_runtime::document::{is_recording, recorded_in};
use toolroom_runtime::locked::Locked;
use toolroom_runtime::store;
use toolroom_sync::requested::{self, Counterparts};

use super::{OpenProject, Session, recordings, saving};

/// A reply, and the request that a check made from it sends.
pub(crate) struct Subject {
    /// The history down to the reply.
    pub(super) steps: Vec<Arc<Step>>,
    /// Of the agent's request. Absent where the check sends the project's.
    setup: Option<Arc<Setup>>,
    /// The tools that a log may have left out of that request.
    undefined: Vec<Arc<Tool>>,
}

impl Subject {
    pub(super) fn new(project: &OpenProject, reply: StepId) -> Result<Self, Error> {
        let (tree, steps) = (project.tree(), project.history_to(reply));
        let Some(reply) = steps.last().and_then(|step| step.reply()) else {
            bail!("A check is made from a reply")
        };
        let setup = reply.setup.clone().filter(|_| project.shows_agents_conversation());
        let undefined = setup.iter().flat_map(|setup| {
            // After a handoff, the calls of the agent before are to tools that this one does not have.
            let is_same_agent = |step: &&Arc<Step>| {
                step.reply().and_then(|reply| reply.setup.as_ref()).is_some_and(|own| own.same_prefix(setup))
            };
            let all = (1..=tree.newest()).filter_map(|id| tree.step(id)).filter(is_same_agent);
            requested::undefined_tools(setup, all, &project.document.project)
        });
        Ok(Self { undefined: undefined.collect(), setup, steps })
    }

    /// The tools that the check can expect a call to, as it would send them.
    pub(super) fn tools(&self, OpenProject { document, .. }: &OpenProject) -> Vec<Arc<Tool>> {
        let Some(setup) = &self.setup else { return document.project.custom_tools().cloned().collect() };
        let counterparts = Counterparts::new(&document.project, &document.imported);
        let is_called_by_name =
            |tool: &&Arc<Tool>| tool.provided.as_ref().is_none_or(|provided| provided.offer().is_none());
        let edited = |tool: &Arc<Tool>| counterparts.edited(tool).map_or_else(|| tool.clone(), Arc::new);
        setup.tools.iter().filter(is_called_by_name).map(edited).chain(self.undefined.clone()).collect()
    }

    /// Adds the check to the project, and says so. Without `expect`, it expects the same reply again.
    pub(super) fn add_check(
        &self,
        project: &mut OpenProject,
        expect: Option<Expect>,
    ) -> Result<String, Error> {
        let document = &mut project.document;
        let check = match expect {
            Some(expect) => Check::correcting(&self.steps, expect, &document.project.system),
            None => Check::repeating(&self.steps),
        };
        let Some(mut check) = check else { bail!("A check is made from a reply") };
        let mut about = String::new();
        if let Some(setup) = &self.setup {
            let mut setup = Setup::clone(setup);
            about = format!(" It sends this request to {}, with your edits to its tools.", setup.model);
            if check.expect.tools().any(|name| self.undefined.iter().any(|tool| tool.name == name)) {
                setup.tools.extend_from_slice(&self.undefined);
                let all = self.undefined.iter().map(|tool| &tool.name);
                let bare: Vec<_> = all.filter(|name| document.project.tool_named(name).is_none()).collect();
                if !bare.is_empty() {
                    about += &format!(
                        " The request does not define {}, so the check declares only what the calls show: a name and parameters.",
                        names::listed(&bare)
                    );
                }
            }
            check = Counterparts::new(&document.project, &document.imported).bind(check, &setup);
        }
        let notice = format!("Made a check that expects `{}`.{about}", check.expect);
        document.project.checks.push(check.into());
        Ok(recordings::warn_if_shown(project, notice))
    }
}

/// Checks of what real models did in the project's conversations, and then in its recordings, the newest first.
pub(super) fn from_conversations(session: &mut Locked<Session>) -> Vec<Arc<Check>> {
    // The run that is being recorded is read from its file too. If that fails, the window says so.
    drop(saving::save_now(session));
    let Session { app, project, .. } = &**session;
    let (document, trees, settings) = (project.document.clone(), project.trees.clone(), app.settings.clone());
    let folder = project.saver.folder().map(Path::to_owned).unwrap_or_default();
    session.unlocked(|| {
        let (project, mut offered) = (&document.project, document.offered_checks.clone());
        let (counterparts, before) = (Counterparts::new(project, &document.imported), offered.len());
        let bind = |check: Check, steps: &[Arc<Step>]| {
            let mut setup = Setup::clone(steps.last()?.reply()?.setup.as_ref()?);
            if setup.tools.is_empty() {
                // A guardrail has nothing to check, but a log may have left out the tools that were called.
                check.expect.tools().next()?;
                setup.tools = project.custom_tools().cloned().collect();
            }
            Some(counterparts.bind(check, &setup))
        };
        for known in document.conversations.iter().filter(|known| recorded_in(&known.id).is_none()) {
            let adapt =
                |check, steps: &[_]| if is_recording(&known.id) { bind(check, steps) } else { Some(check) };
            offered.extend(recorded_checks(project, &offered, [&trees[&known.id]].into_iter(), adapt));
        }
        let runs = store::recordings::list(&folder, &[]).into_iter().rev();
        'runs: for recording in
            runs.flat_map(|run| store::recordings::load(&folder, &run.id, &settings.models))
        {
            for one in recording.conversations() {
                if offered.len() >= before + MOST_OFFERED {
                    break 'runs;
                }
                // From there on the tree is not the history that the model read.
                let rewritten = one.turns.iter().find(|turn| turn.is_rewritten);
                let longest = rewritten.map_or(usize::MAX, |turn| one.tree.path(turn.after).len());
                let adapt = |check, steps: &[_]| bind(check, steps).filter(|_| steps.len() <= longest);
                offered.extend(recorded_checks(project, &offered, [&one.tree].into_iter(), adapt));
            }
        }
        offered.into_iter().skip(before).take(MOST_OFFERED).collect()
    })
}
