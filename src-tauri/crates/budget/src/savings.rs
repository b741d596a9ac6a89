//! Ways to spend fewer tokens. Each is tried on a copy and counted, so its effect is measured.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::conversation::{StepId, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_project::Project;

use crate::calculator::{Calculator, Purpose};
use crate::noise::Cleaned;
use crate::padding::Padding;
use crate::prompt_cache::needs_breakpoints;
use crate::remedy::{Remedy, defer, tool_search};

/// With fewer idle tools than this, a search costs more than it saves.
const WORTH_A_SEARCH: usize = 10;

/// One way to save.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Saving {
    pub title: String,
    pub(crate) detail: String,
    /// The tokens saved on each request. For the cache, these are the full-price tokens that cost as much as it saves.
    pub tokens: i64,
    pub remedy: Remedy,
}

/// The tools that a project's conversations have called, on any branch. Recordings of an agent are among those.
#[derive(Default)]
pub struct Called<'a> {
    pub(crate) tools: HashSet<&'a str>,
    pub(crate) replies: usize,
}

impl<'a> Called<'a> {
    pub fn in_trees(trees: impl Iterator<Item = &'a Tree>) -> Self {
        let mut called = Self::default();
        for reply in trees.flat_map(|tree| (1..=tree.newest()).filter_map(|id| tree.step(id)?.reply())) {
            called.replies += 1;
            called.tools.extend(reply.calls().map(|call| reply.tool_name(call)));
        }
        called
    }
}

impl Calculator<'_> {
    /// The savings on `request`, the largest first. `ids` are those of its steps.
    pub fn savings(
        &mut self,
        project: &Project,
        request: &Request,
        ids: &[StepId],
        called: &Called,
    ) -> Vec<Saving> {
        let mut found = Vec::from_iter(self.dropping_noise(request));
        found.extend(self.cutting_padding(request));
        found.extend(self.on_idle_tools(project, request, called));
        found.extend(self.caching(request));
        found.extend(self.on_oversized_results(project, request, ids));
        found.retain(|saving| saving.tokens > 0);
        found.sort_by_key(|saving| -saving.tokens);
        found
    }

    /// How many tokens fewer the request has with `tools` in place of its own.
    fn saved_with(&mut self, tools: Vec<Arc<Tool>>, purpose: Purpose, request: &Request) -> i64 {
        let setup = Setup { tools, ..request.setup.clone() };
        self.count(Purpose::Next, request).total
            - self.count(purpose, &Request { setup: &setup, ..*request }).total
    }

    fn dropping_noise(&mut self, request: &Request) -> Option<Saving> {
        let mut removed = BTreeSet::new();
        let clean =
            |tool: &Arc<Tool>| match self.memos.cleaned.get(tool, (), || Cleaned::of(tool).map(Arc::new)) {
                Some(cleaned) => {
                    removed.extend(cleaned.removed.iter().copied());
                    cleaned.tool.clone()
                }
                None => tool.clone(),
            };
        let tools = request.setup.tools.iter().map(clean).collect();
        (!removed.is_empty()).then(|| Saving {
            title: "Drop schema text that says nothing".to_owned(),
            detail: format!(
                "It removes {}. The same arguments stay valid.",
                Vec::from_iter(removed).join("; ")
            ),
            tokens: self.saved_with(tools, Purpose::WithoutNoise, request),
            remedy: Remedy::DropNoise,
        })
    }

    fn cutting_padding(&mut self, request: &Request) -> Vec<Saving> {
        let tools = &request.setup.tools;
        if self.memos.unpadded.0 != *tools {
            self.memos.unpadded = (tools.clone(), Padding::ALL.map(|padding| padding.cut(tools)));
        }
        let unpadded = self.memos.unpadded.1.clone();
        let saving = |(padding, cut): (Padding, Vec<Arc<Tool>>)| {
            let changed = cut.iter().zip(tools).filter(|(new, old)| new != old).count();
            (changed > 0).then(|| Saving {
                title: padding.title().to_owned(),
                detail: format!(
                    "{} It changes {}. The same arguments stay valid, and checks can say whether the model still chooses as well.",
                    padding.explanation(),
                    names::counted(changed, "tool")
                ),
                tokens: self.saved_with(cut, Purpose::WithoutPadding(padding), request),
                remedy: Remedy::Cut { padding },
            })
        };
        Padding::ALL.into_iter().zip(unpadded).filter_map(saving).collect()
    }

    fn on_idle_tools(&mut self, project: &Project, request: &Request, called: &Called) -> Vec<Saving> {
        let is_idle = |tool: &Tool| {
            tool.provided.is_none()
                && !tool.options.defer
                && !called.tools.contains(request.setup.own_names.of(&tool.name))
        };
        let tools: Vec<_> = request.setup.tools.iter().map(|tool| (tool, is_idle(tool))).collect();
        let idle = || tools.iter().filter(|(_, is_idle)| *is_idle).map(|(tool, _)| *tool);
        let ids: Vec<_> = idle().map(|tool| tool.id).collect();
        let (how_many, mut found) = (names::counted(ids.len(), "tool"), Vec::new());
        if !ids.is_empty() && !called.tools.is_empty() {
            let listed = names::listed(&idle().map(|tool| &tool.name).collect::<Vec<_>>());
            let replies = if called.replies == 1 {
                "1 reply".to_owned()
            } else {
                format!("{} replies", called.replies)
            };
            let warning = project.switch_off_warning(&ids).map(|warning| format!(" {warning}"));
            let used =
                tools.iter().filter(|(_, is_idle)| !is_idle).map(|(tool, _)| Arc::clone(tool)).collect();
            found.push(Saving {
                title: format!("Switch off {how_many}"),
                detail: format!(
                    "No conversation or recording here calls {listed}, in {replies}.{}",
                    warning.unwrap_or_default()
                ),
                tokens: self.saved_with(used, Purpose::WithoutIdleTools, request),
                remedy: Remedy::SwitchOff { tools: ids.clone() },
            });
        }
        if ids.len() >= WORTH_A_SEARCH && tool_search(request.setup.provider.dialect).is_some() {
            let tools =
                tools.iter().map(|&(tool, is_idle)| if is_idle { self.deferred(tool) } else { tool.clone() });
            let tools = tools.collect();
            found.push(Saving {
                title: format!("Defer {how_many} behind a search"),
                detail: "The model then sees only those that it finds. The search tool and what it finds are not in \
                         this figure."
                    .to_owned(),
                tokens: self.saved_with(tools, Purpose::WithDeferredTools, request),
                remedy: Remedy::Defer { tools: ids },
            });
        }
        found
    }

    fn deferred(&mut self, tool: &Arc<Tool>) -> Arc<Tool> {
        self.memos.deferred.get(tool, (), || {
            let mut copy = Tool::clone(tool);
            defer(&mut copy);
            Arc::new(copy)
        })
    }

    fn caching(&mut self, request: &Request) -> Option<Saving> {
        let setup =
            Some(request.setup).filter(|setup| needs_breakpoints(setup) && !setup.settings.cache_history)?;
        let (model, mut cached) = (self.models.find(&setup.model)?, setup.clone());
        cached.settings.cache_history = true;
        let mut bill = |setup| {
            let (charges, _) = self.resend(request.steps, setup);
            Some((charges.iter().map(|charge| charge.cost(model, true)).sum::<Option<f64>>()?, charges.len()))
        };
        let ((before, requests), (after, _)) = (bill(setup)?, bill(&cached)?);
        let price_of_a_token = model.input_price.filter(|&price| price > 0.0)? / 1e6;
        Some(Saving {
            title: "Add a cache breakpoint".to_owned(),
            detail: format!(
                "After the last message, it makes these {} cost {:.0}% less. The figure is that in full-price tokens.",
                names::counted(requests, "request"),
                (before - after) / before * 100.0
            ),
            tokens: ((before - after) / price_of_a_token / requests as f64).round() as i64,
            remedy: Remedy::Cache,
        })
    }
}
