//! An agent's request beside the project: which of its tools are the project's, and what they are with its edits.
//!
//! A name does not say that two tools are one. The agents of one app often give a name such as `final_result` to
//! different tools, and an agent may send an older or a converted version of the project's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_formats::diff;
use toolroom_json::Json;
use toolroom_model::catalog::Models;
use toolroom_model::conversation::{Call, Reply, Step};
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::{Check, OwnRequest, RequestTool};

use crate::merge::json::merge;

/// The project's tools, by the names that they had when they were imported or recorded.
pub struct Counterparts<'a>(HashMap<&'a str, Counterpart<'a>>);

#[derive(Clone, Copy)]
struct Counterpart<'a> {
    now: &'a Arc<Tool>,
    /// Before the user's edits. A tool that was written by hand has none.
    imported: Option<&'a Arc<Tool>>,
}

impl<'a> Counterparts<'a> {
    pub fn new(project: &'a Project, imported: &'a [Arc<Tool>]) -> Self {
        let entry = |(now, original): (&'a Arc<Tool>, Option<usize>)| {
            let imported = original.map(|position| &imported[position]);
            (imported.unwrap_or(now).name.as_str(), Counterpart { now, imported })
        };
        Self(
            project.tools.iter().zip(diff::match_with_renames(imported, &project.tools)).map(entry).collect(),
        )
    }

    fn find(&self, sent: &Tool) -> Option<Counterpart<'a>> {
        let found = *self.0.get(sent.name.as_str())?;
        found.imported.into_iter().chain([found.now]).any(|own| is_version_of(sent, own)).then_some(found)
    }

    /// The project's tool that an agent sent in some version.
    pub fn of(&self, sent: &Tool) -> Option<&'a Arc<Tool>> {
        Some(self.find(sent)?.now)
    }

    /// An agent's tool with the project's edits, under the agent's name for it.
    pub fn edited(&self, sent: &Arc<Tool>) -> Option<Tool> {
        let Counterpart { now, imported } = self.find(sent)?;
        Some(Tool { name: sent.name.clone(), ..with_edits(sent, imported.unwrap_or(sent), now) })
    }

    /// Makes `check` send the request that had `setup`, in place of the project's.
    pub fn bind(&self, check: Check, setup: &Setup) -> Check {
        let mut renamed = HashMap::new();
        let mut tools = Vec::new();
        for tool in &setup.tools {
            let sent = Arc::new(tool.as_sent());
            let Some(Counterpart { now, imported }) = self.find(tool) else {
                tools.push(RequestTool::Own { sent });
                continue;
            };
            renamed.insert(tool.name.as_str(), now.name.as_str());
            tools.push(match imported.filter(|base| !base.sends_as(tool) && !now.sends_as(tool)) {
                Some(base) => RequestTool::Version { sent, base: Arc::new(base.as_sent()) },
                None => RequestTool::Project(tool.name.clone()),
            });
        }
        let request = OwnRequest {
            model: setup.model.clone(),
            dialect: setup.provider.dialect,
            settings: setup.settings.clone(),
            tools,
            output: setup.output.as_ref().map(|output| Arc::new(output.as_sent())),
        };
        let system = Some(setup.system.clone()).filter(|system| !system.is_empty());
        Check { system, request: Some(request), ..check }.with_names(&renamed)
    }
}

/// Tools of one name are one tool if they share most of their parameters.
fn is_version_of(sent: &Tool, own: &Tool) -> bool {
    let [theirs, ours] = [sent, own].map(|tool| {
        let properties = tool.schema["properties"].as_object();
        properties.into_iter().flat_map(|all| all.keys()).collect::<HashSet<_>>()
    });
    let fewest = theirs.len().min(ours.len());
    sent.provided.is_some() == own.provided.is_some()
        && (theirs == ours || theirs.intersection(&ours).count() * 2 > fewest)
}

/// `sent`, with what was changed from `base` to `now`. It keeps what answers the project's tool.
fn with_edits(sent: &Tool, base: &Tool, now: &Tool) -> Tool {
    let [base, edited, sent] = [base, now, sent].map(|tool| json!(tool.as_sent()));
    // Where the agent and the user have both changed a place, the user's edit is the one under test.
    let merged = merge([&base, &edited, &sent], &mut Vec::new());
    let merged = serde_json::from_value(merged).unwrap_or_else(|_| now.clone());
    Tool { results: now.results.clone(), ..merged }
}

/// What a check with its own `request` sends, given the project's `tools`. `provider` and `model` override its own.
pub fn setup(
    request: &OwnRequest,
    tools: &[Arc<Tool>],
    models: &Models,
    provider: Option<Provider>,
    model: Option<&str>,
) -> Setup {
    let on: HashMap<_, _> =
        tools.iter().filter(|tool| !tool.off).map(|tool| (tool.name.as_str(), tool)).collect();
    let current = |tool: &RequestTool| match tool {
        RequestTool::Project(name) => on.get(name.as_str()).copied().cloned(),
        RequestTool::Version { sent, base } => Some(with_edits(sent, base, on.get(tool.name())?).into()),
        RequestTool::Own { sent } => Some(sent.clone()),
    };
    let provider = provider.unwrap_or(Provider::speaking(request.dialect));
    Setup {
        settings: request.settings.clone(),
        tools: request.tools.iter().filter_map(current).collect(),
        output: request.output.clone(),
        ..Setup::new(models, Some(provider), Some(model.unwrap_or(&request.model)))
    }
}

/// The tools that a log may have left out of `setup`, as those of Codex and Claude Code do. They are those that
/// `steps` call, and all of the project's if the log has none. Where the project lacks a tool, only the name and the
/// parameters that its calls show are known.
pub fn undefined_tools<'a>(
    setup: &Setup,
    steps: impl Iterator<Item = &'a Arc<Step>>,
    project: &Project,
) -> Vec<Arc<Tool>> {
    let is_bare = setup.tools.is_empty() && setup.output.is_none();
    let mut tools: Vec<_> = project.custom_tools().filter(|_| is_bare).cloned().collect();
    let calls = steps.filter_map(|step| step.reply()).flat_map(Reply::calls);
    for call in calls.filter(|call| setup.tool_for(call).is_none() && setup.output.is_none()) {
        let known = project.tool_named(&call.name);
        let position = tools.iter().position(|tool| tool.name == call.name).unwrap_or_else(|| {
            tools.push(known.cloned().unwrap_or_else(|| Tool::blank(call.name.clone()).into()));
            tools.len() - 1
        });
        if known.is_none() {
            add_parameters(Arc::make_mut(&mut tools[position]), call);
        }
    }
    tools
}

/// A later call has the last word on a type, since a model mends its mistakes.
fn add_parameters(tool: &mut Tool, call: &Call) {
    for (name, value) in Json::parse(&call.arguments).unwrap_or_default().members() {
        let schema = match value.to_value() {
            Value::Null => continue,
            Value::Bool(_) => json!({"type": "boolean"}),
            Value::Number(_) => json!({"type": "number"}),
            Value::String(_) => json!({"type": "string"}),
            Value::Array(_) => json!({"type": "array", "items": {}}),
            Value::Object(_) => json!({"type": "object"}),
        };
        tool.schema.0["properties"][name.as_str()] = schema;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(name: &str, description: &str, properties: Value) -> Arc<Tool> {
        let schema = json!({"type": "object", "properties": properties});
        serde_json::from_value(json!({"name": name, "description": description, "schema": schema})).unwrap()
    }

    #[test]
    fn a_check_sends_the_agents_tools_with_the_edits_to_those_that_are_the_projects() {
        let models = Models::with(&[]);
        let imported = [
            tool("same", "Old.", json!({"a": {}})),
            tool("newer", "Old.", json!({"a": {}})),
            tool("namesake", "Old.", json!({"city": {}})),
            tool("unsent", "Old.", json!({})),
        ];
        let sent = vec![
            tool("namesake", "Its own.", json!({"lat": {}})),
            tool("newer", "Newer.", json!({"a": {}, "b": {}})),
            imported[0].clone(),
        ];
        let mut project = Project { tools: imported.to_vec(), ..Project::default() };
        let agents = Setup { tools: sent.clone(), ..Setup::new(&models, None, Some("gpt-5")) };
        let check = Check { expect: "no call".parse().unwrap(), ..Check::default() };
        let check = Counterparts::new(&project, &imported).bind(check, &agents);
        let check: Check = serde_json::from_str(&serde_json::to_string(&check).unwrap()).unwrap();
        let sends = |check: &Check, project: &Project| {
            setup(check.request.as_ref().unwrap(), &project.tools, &models, None, None)
        };
        assert_eq!(sends(&check, &project), agents);

        for tool in &mut project.tools {
            Arc::make_mut(tool).schema.0["properties"]["a"]["enum"] = json!([1]);
            Arc::make_mut(tool).name += "_2";
        }
        let check =
            check.with_names(&[("same", "same_2"), ("newer", "newer_2"), ("namesake", "namesake_2")].into());
        let expected = [
            sent[0].clone(),
            tool("newer_2", "Newer.", json!({"a": {"enum": [1]}, "b": {}})),
            tool("same_2", "Old.", json!({"a": {"enum": [1]}})),
        ];
        assert_eq!(sends(&check, &project).tools, expected);

        Arc::make_mut(&mut project.tools[0]).off = true;
        assert_eq!(sends(&check, &project).tools, expected[..2]);
    }
}
