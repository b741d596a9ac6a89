//! Ways to spend fewer tokens. Each is tried on a copy and counted, as the footer will count it, so
//! trying one takes off what it promised.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::Serialize;
use toolroom_json::names;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{StepId, Tree};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::Project;

use crate::calculator::{Calculator, Purpose};
use crate::noise::Cleaned;
use crate::padding::Padding;
use crate::prompt_cache::needs_breakpoints;
use crate::remedy::{Remedy, add_search, defer};
use crate::workable::Workable;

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

    /// With the tools that were called in so many further replies.
    pub fn and(mut self, tools: impl Iterator<Item = &'a str>, replies: usize) -> Self {
        self.tools.extend(tools);
        Self { replies: self.replies.saturating_add(replies), ..self }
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
        let mut found = Vec::from_iter(self.dropping_noise(project, request));
        found.extend(self.cutting_padding(project, request));
        found.extend(self.on_idle_tools(project, request, called));
        found.extend(self.caching(request));
        found.extend(self.on_oversized_results(project, request, ids));
        found.retain(|saving| saving.tokens > 0);
        found.sort_by_key(|saving| -saving.tokens);
        found
    }

    /// What switching off these tools takes from `request`.
    pub fn saved_without(&mut self, project: &Project, request: &Request, tools: &[ToolId]) -> i64 {
        self.saved_in(&without(project, tools), Purpose::WithoutTicked, request)
    }

    /// How many tokens fewer `request` has when it is made from the project `changed`.
    fn saved_in(&mut self, changed: &Project, purpose: Purpose, request: &Request) -> i64 {
        self.saved(request, purpose, &Request { setup: &self.setup_like(request, changed), ..*request })
    }

    fn setup_like(&self, Request { setup, .. }: &Request, changed: &Project) -> Setup {
        let own = changed.setup(self.models, Some(setup.provider.clone()), Some(&setup.model));
        Setup { stream: setup.stream, ..own }
    }

    pub(crate) fn saved(&mut self, request: &Request, purpose: Purpose, changed: &Request) -> i64 {
        self.count(Purpose::Next, request).total - self.count(purpose, changed).total
    }

    fn dropping_noise(&mut self, project: &Project, request: &Request) -> Option<Saving> {
        let mut removed = BTreeSet::new();
        let clean =
            |tool: &Arc<Tool>| match self.memos.cleaned.get(tool, (), || Cleaned::of(tool).map(Arc::new)) {
                Some(cleaned) => {
                    removed.extend(cleaned.removed.iter().copied());
                    cleaned.tool.clone()
                }
                None => tool.clone(),
            };
        let tools = project.tools.iter().filter(|tool| !tool.off).map(clean).collect();
        (!removed.is_empty()).then(|| Saving {
            title: "Drop schema text that says nothing".to_owned(),
            detail: format!(
                "It removes {}. The same arguments stay valid.",
                Vec::from_iter(removed).join("; ")
            ),
            tokens: self.saved_in(&with_tools(project, tools), Purpose::WithoutNoise, request),
            remedy: Remedy::DropNoise,
        })
    }

    fn cutting_padding(&mut self, project: &Project, request: &Request) -> Vec<Saving> {
        let tools = &project.tools;
        let saving = |padding: Padding| {
            let mut shorter = |tool| self.memos.unpadded.get(tool, padding, || padding.cut(tool));
            let cut: Vec<_> =
                tools.iter().map(|tool| shorter(tool).unwrap_or_else(|| tool.clone())).collect();
            let changed = cut.iter().zip(tools).filter(|(new, old)| !Arc::ptr_eq(new, old)).count();
            (changed > 0).then(|| Saving {
                title: padding.title().to_owned(),
                detail: format!(
                    "{} It changes {}. Checks of tool choice do not test arguments.",
                    padding.explanation(),
                    names::counted(changed, "tool")
                ),
                tokens: self.saved_in(&with_tools(project, cut), Purpose::WithoutPadding(padding), request),
                remedy: Remedy::Cut { padding },
            })
        };
        Padding::ALL.into_iter().filter_map(saving).collect()
    }

    fn on_idle_tools(&mut self, project: &Project, request: &Request, called: &Called) -> Vec<Saving> {
        let is_idle = |tool: &Tool| {
            tool.provided.is_none()
                && !tool.options.defer
                && !called.tools.contains(request.setup.own_names.of(&tool.name))
        };
        let idle = || request.setup.tools.iter().filter(|tool| is_idle(tool));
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
            found.push(Saving {
                title: format!("Switch off {how_many}"),
                detail: format!(
                    "No conversation or recording here calls {listed}, in {replies}.{}",
                    warning.unwrap_or_default()
                ),
                tokens: self.saved_in(&without(project, &ids), Purpose::WithoutIdleTools, request),
                remedy: Remedy::SwitchOff { tools: ids.clone() },
            });
        }
        if ids.len() >= WORTH_A_SEARCH
            && let Some(deferred) = self.with_deferred(project, &ids, request.setup.provider.dialect)
        {
            let changed = Request { setup: &self.setup_like(request, &deferred), ..*request };
            let (now, then) =
                (self.count(Purpose::Next, request), self.count(Purpose::WithDeferredTools, &changed));
            let unknown = (then.caveat() != now.caveat())
                .then_some(" What the search itself takes is not known, and makes the saving smaller.");
            found.push(Saving {
                title: format!("Defer {how_many} behind a search"),
                detail: format!(
                    "The model then sees only those that it finds, and each of them takes its tokens again.{}",
                    unknown.unwrap_or_default()
                ),
                tokens: now.total - then.total,
                remedy: Remedy::Defer { tools: ids },
            });
        }
        found
    }

    /// There is none if the dialect has no tool search.
    fn with_deferred(&mut self, project: &Project, ids: &[ToolId], dialect: Dialect) -> Option<Project> {
        let (mut changed, ids) = (with_tools(project, project.tools.clone()), HashSet::<_>::from_iter(ids));
        add_search(&mut changed, dialect).ok()?;
        for tool in changed.tools.iter_mut().filter(|tool| ids.contains(&tool.id)) {
            *tool = self.memos.deferred.get(tool, (), || {
                let mut copy = Tool::clone(tool);
                defer(&mut copy);
                Arc::new(copy)
            });
        }
        Some(changed)
    }

    fn caching(&mut self, request: &Request) -> Option<Saving> {
        let now = Some(request.setup).filter(|now| needs_breakpoints(now) && !now.settings.cache_history)?;
        let model = self.models.find(&now.model)?;
        let Workable { setup: cached, refusal: None, .. } = self.workable(request.steps, now, &now.model)
        else {
            return None;
        };
        let mut uncached = cached.clone();
        uncached.settings.cache_history = false;
        let mut bill = |setup| {
            let (charges, _) = self.resend(request.steps, setup, |_| None);
            Some((charges.iter().map(|charge| charge.cost(model, true)).sum::<Option<f64>>()?, charges.len()))
        };
        let ((before, requests), (after, _)) = (bill(&uncached)?, bill(&cached)?);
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

fn with_tools(project: &Project, tools: Vec<Arc<Tool>>) -> Project {
    Project { tools, ..project.without_tools() }
}

/// It sends what a project does in which these tools are off, and no tool has to be copied for it.
fn without(project: &Project, ids: &[ToolId]) -> Project {
    let ids = HashSet::<_>::from_iter(ids);
    with_tools(project, project.tools.iter().filter(|tool| !ids.contains(&tool.id)).cloned().collect())
}
