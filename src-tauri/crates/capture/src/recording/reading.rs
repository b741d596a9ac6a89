//! Reads the requests of one agent, each with what its provider keeps of the earlier ones.

use std::collections::VecDeque;
use std::sync::Arc;

use toolroom_dialect::{Delivery, Kept, ProviderState, SentRequest, declared_tools, link_reply};
use toolroom_formats::import::Imported;
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Reply, Step};
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::{Outcome, Tool};
use toolroom_project::Project;

use super::Logged;
use crate::matching::AgentRequest;

pub(crate) struct Reader {
    models: Models,
    pub(crate) state: ProviderState,
    /// The latest lists of tools as they were written and as they were read, since most requests repeat one.
    tool_lists: VecDeque<(Json, Vec<Arc<Tool>>)>,
}

/// A request in Toolroom's own terms.
pub(crate) struct Read {
    pub(crate) request: AgentRequest,
    pub(crate) kept: Kept,
    /// Otherwise the setup has a model that stands in.
    pub(crate) names_model: bool,
    /// What the model would have read, and the steps do not hold.
    pub(crate) left_out: Vec<String>,
    pub(crate) notes: Vec<String>,
}

impl Reader {
    pub(crate) fn new(models: Models) -> Self {
        Self { models, state: ProviderState::default(), tool_lists: VecDeque::new() }
    }

    pub(crate) fn read(&mut self, mut sent: SentRequest, logged: Option<&Logged>) -> Read {
        let follows = logged.map_or_else(|| sent.follows(), |logged| logged.follows.clone());
        let kept = self.state.resolve(&mut sent);
        let mut notes = Vec::new();
        let project = Project { tools: self.tools(&sent, &mut notes), ..Project::default() };
        let mut imported = Imported { project, notes, ..Imported::default() }.with_request(&sent);
        if let Err(why) = imported.check_limits() {
            imported.project.output = None;
            imported.notes.push(format!("The output format of a request is left out. {why}."));
        }
        let Imported { project, steps: mut history, notes, left_out, .. } = imported;
        let (model, is_rebuilt) = (project.model.as_deref(), logged.is_some_and(|logged| logged.is_rebuilt));
        let dialect = model.filter(|_| is_rebuilt).map_or(sent.dialect, Dialect::for_model);
        let setup = project.setup(&self.models, Some(Provider::speaking(dialect)), model);
        let setup = Arc::new(Setup { stream: sent.delivery() != Delivery::Whole, ..setup });
        if let Some(logged) = logged {
            history.iter_mut().for_each(|step| logged.correct(step, &setup));
        }
        let request = AgentRequest { setup, history, follows };
        Read { request, kept, names_model: model.is_some(), left_out, notes }
    }

    /// The steps of a request that has been read before.
    pub(super) fn history(&self, mut sent: SentRequest, setup: &Arc<Setup>) -> Vec<Arc<Step>> {
        self.state.fill_in(&mut sent);
        let linked = |step| match step {
            Step::Reply(reply) => Step::Reply(link_reply(reply, setup, &[])),
            step => step,
        };
        sent.parse().steps.into_iter().map(linked).map(Arc::new).collect()
    }

    fn tools(&mut self, request: &SentRequest, notes: &mut Vec<String>) -> Vec<Arc<Tool>> {
        const REMEMBERED: usize = 16;
        let list = &*declared_tools(&request.body);
        if list.items().is_empty() {
            return Vec::new();
        }
        if let Some((_, tools)) = self.tool_lists.iter().find(|(known, _)| known == list) {
            return tools.clone();
        }
        let imported = Imported::tools_of(request).unwrap_or_else(|why| {
            notes.push(format!("The tools of a request are left out. {why}."));
            Imported::default()
        });
        notes.extend(imported.notes);
        self.tool_lists.truncate(REMEMBERED);
        self.tool_lists.push_front((list.clone(), imported.project.tools.clone()));
        imported.project.tools
    }
}

impl Logged {
    /// Puts into a step what the log knows and its body does not say.
    fn correct(&self, step: &mut Step, setup: &Setup) {
        match step {
            Step::Reply(reply) => self.correct_reply(reply, setup),
            Step::Results { results } => results
                .iter_mut()
                .filter(|result| self.failed_calls.contains(&result.call))
                .for_each(|result| result.answer.outcome = Outcome::Error),
            _ => {}
        }
    }

    pub(super) fn correct_reply(&self, reply: &mut Reply, setup: &Setup) {
        reply.origin = Some(setup.provider.clone());
        reply.blocks.iter_mut().filter(|_| self.is_rebuilt).for_each(|block| block.raw = None);
    }
}
