//! Makes the setup that a forecast prices: the project's, changed only where a model could not work with it.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_json::names;
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::Request;
use toolroom_model::setup::{Settings, Setup};
use toolroom_model::tool::Tool;

use crate::calculator::Calculator;

pub(crate) struct Workable {
    pub(crate) setup: Setup,
    /// A sentence for each way in which the model gets something else than the project has.
    pub(crate) changes: Vec<String>,
    /// Why it would be refused all the same.
    pub(crate) refusal: Option<String>,
}

impl Calculator<'_> {
    /// The setup has a cache breakpoint after the last message, if there is room for one.
    pub(crate) fn workable(&mut self, steps: &[Arc<Step>], now: &Setup, model: &str) -> Workable {
        let mut setup = now.on_model(model, self.models);
        let mut changes = Vec::from_iter(self.load_unreachable(&mut setup, steps));
        changes.extend(left_out(&setup));
        let refusal_of = |setup: &Setup| toolroom_lint::refusal(&Request { setup, steps });
        setup.settings.cache_history = true;
        let mut refusal = refusal_of(&setup);
        if refusal.is_some() && model != now.model {
            let usual =
                Settings { effort: None, thinking: None, output_limit: None, ..setup.settings.clone() };
            if std::mem::replace(&mut setup.settings, usual) != setup.settings {
                changes
                    .push("It is priced with its own defaults for thinking and the output limit.".to_owned());
                refusal = refusal_of(&setup);
            }
        }
        if refusal.is_some() && !now.settings.cache_history {
            setup.settings.cache_history = false;
            refusal = refusal_of(&setup);
        }
        Workable { setup, changes, refusal }
    }

    /// Stops deferring the tools that the model could not get at, and says so if there are any.
    fn load_unreachable(&mut self, setup: &mut Setup, steps: &[Arc<Step>]) -> Option<String> {
        let dialect = setup.provider.dialect;
        if !setup.tools.iter().any(|tool| tool.options.defer) {
            return None;
        }
        let can_search = setup.tool_search().is_some();
        let can_defer = toolroom_dialect::capabilities(dialect).deferred_tools;
        let Reach { added, called_unseen } = Reach::in_steps(steps);
        let is_unreachable = |tool: &Tool| {
            let name = tool.name.as_str();
            let is_loaded_in_time = (can_search || added.contains(name)) && !called_unseen.contains(name);
            tool.options.defer && !(can_defer && is_loaded_in_time)
        };
        let mut loaded = 0;
        for tool in setup.tools.iter_mut().filter(|tool| is_unreachable(tool)) {
            loaded += 1;
            *tool = self.memos.loaded.get(tool, (), || {
                let mut copy = Tool::clone(tool);
                copy.options.defer = false;
                Arc::new(copy)
            });
        }
        let why = if can_search {
            "the conversation calls what no search has found".to_owned()
        } else {
            format!("the project has no tool search for {dialect}")
        };
        (loaded > 0).then(|| {
            format!(
                "It is priced with {} sent in full, since {why}.",
                names::counted(loaded, "deferred tool")
            )
        })
    }
}

/// How a conversation gets at tools that start out hidden.
#[derive(Default)]
struct Reach<'a> {
    added: HashSet<&'a str>,
    /// Called before any search found them or any step added them.
    called_unseen: HashSet<&'a str>,
}

impl<'a> Reach<'a> {
    fn in_steps(steps: &'a [Arc<Step>]) -> Self {
        let (mut reach, mut seen) = (Self::default(), HashSet::<&String>::new());
        for step in steps {
            if let Step::Tools { added, .. } = &**step {
                reach.added.extend(added.iter().map(String::as_str));
                seen.extend(added);
            }
            let Some(reply) = step.reply() else { continue };
            for block in &reply.blocks {
                match &block.content {
                    Content::Search { found, .. } => seen.extend(found),
                    Content::Call(call) if !seen.contains(&call.name) => {
                        reach.called_unseen.insert(&call.name);
                    }
                    _ => {}
                }
            }
        }
        reach
    }
}

/// Names the other providers' own tools, which this one does not get. Their searches only stood for deferred tools.
fn left_out(setup: &Setup) -> Option<String> {
    let is_foreign = |tool: &&Arc<Tool>| {
        tool.provided
            .as_ref()
            .is_some_and(|own| own.dialect != setup.provider.dialect && !tool.is_search_in(own.dialect))
    };
    let foreign: Vec<_> = setup.tools.iter().filter(is_foreign).map(|tool| &tool.name).collect();
    (!foreign.is_empty())
        .then(|| format!("It is priced without {}, which it does not have.", names::listed(&foreign)))
}
