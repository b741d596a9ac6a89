//! A project, which is what `toolroom.json` holds, with its checks and every edit to it. It is only data, and names
//! no address, command or key. This crate knows nothing of files.

pub mod check;
mod client;
mod edit;
mod rename;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, ErrorKind, JsonText, bail, is_default, limits, names};
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::setup::{Provider, Settings, Setup, same_tools};
use toolroom_model::target::Target;
use toolroom_model::tool::{Tool, ToolId};

use crate::check::{Check, Coverage};

pub use edit::{Edited, ProjectEdit, ToolEdit};
pub use rename::{NewRenames, Rename, Renamed, renamed_reply};
pub use source::Source;

/// The format in which every file of a project is written. Every earlier one is read.
pub const FORMAT: u32 = 3;

/// A Toolroom project.
// Cloning is cheap: a clone shares every tool with the original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Project {
    /// Where an editor finds the JSON Schema of this file. It is kept, and never fetched.
    #[serde(rename = "$schema", default, skip_serializing_if = "is_default")]
    pub schema: Option<String>,
    pub format: Format,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// Absent means the model's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dialect: Option<Dialect>,
    #[serde(default)]
    pub system: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub budgets: Budgets,
    /// Where the tools will run, which decides what findings there are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub targets: Vec<Target>,
    /// The MCP client in whose form the tools go to the model.
    #[serde(default, rename = "sendAs", skip_serializing_if = "is_default")]
    pub send_as: Option<Target>,
    #[serde(skip)]
    pub client_tools: client::ClientTools,
    #[serde(skip)]
    pub new_renames: NewRenames,
    /// What a host puts before each tool's name. It counts in findings, and names the server in a client's form.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefix: String,
    /// The rules that say nothing about any tool.
    #[serde(default, skip_serializing_if = "is_default")]
    pub silenced: Vec<String>,
    #[serde(default)]
    pub tools: Vec<Arc<Tool>>,
    /// Structured output. It has a tool's shape, so the same editor serves it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<Arc<Tool>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Vec<Arc<Check>>,
    /// The team's style and facts, for a model that drafts checks or rewrites descriptions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instructions: Arc<str>,
}

/// The most tokens that a project allows itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Budgets {
    /// For all the tools that are sent, without the provider's preamble.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Option<u32>,
    /// For any one result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub result: Option<u32>,
}

/// What to do with a new tool whose name is taken by another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Clash {
    #[default]
    Rename,
    Replace,
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
pub struct Format(u64);

impl Default for Format {
    fn default() -> Self {
        Self(FORMAT.into())
    }
}

impl Project {
    /// Reads `toolroom.json`. The notes say where the text could not be held exactly.
    pub fn parse(text: &str) -> Result<(Self, Vec<String>), Error> {
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            return Err(Error::new("There is an unresolved merge conflict").at(line + 1, None));
        }
        let source = JsonText::stored(text)?;
        let format = match source.json()["format"].as_u32() {
            Some(known @ 1..=FORMAT) => known,
            Some(newer @ 1..) => {
                bail!(NewerFormat: "It has format {newer}, and this Toolroom reads up to {FORMAT}. Update Toolroom")
            }
            _ => bail!("It has no `format` number, so it is not a Toolroom project"),
        };
        let mut project: Self = serde_json::from_str(text).map_err(|error| unreadable(&error, format))?;
        project.format = Format::default();
        check_tool_count(project.tools.len())?;
        for saved in project.tools.iter().flat_map(|tool| &tool.results) {
            limits::check_size(
                &format!("The saved result “{}”", saved.name),
                saved.answer.text.len(),
                limits::RESULT_BYTES,
            )?;
        }
        project.take_ids_from(&Self::default());
        Ok((project, source.losses().into_iter().map(|(at, loss)| format!("At {at}, {loss}.")).collect()))
    }

    /// Indented, ordered and free of timestamps, so that one edit is a small diff.
    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a project has only string keys") + "\n"
    }

    /// Gives each tool the id that its namesake has in `earlier`, or a new one.
    pub fn take_ids_from(&mut self, earlier: &Self) {
        let mut ids: HashMap<_, _> = earlier.all_tools().map(|tool| (&tool.name, tool.id)).collect();
        let mut fresh = earlier.next_id()..;
        for tool in self.tools.iter_mut().chain(&mut self.output) {
            let id = ids.remove(&tool.name).or_else(|| fresh.next()).unwrap_or_default();
            // A tool that already has its id stays shared.
            if tool.id != id {
                Arc::make_mut(tool).id = id;
            }
        }
    }

    /// What the project sends. `provider` and `model` override its own.
    pub fn setup(&self, models: &Models, provider: Option<Provider>, model: Option<&str>) -> Setup {
        let provider = provider.or(self.dialect.map(Provider::speaking));
        let ((tools, own_names), mut settings) = (self.sent_tools(), self.settings.clone());
        own_names.pairs().for_each(|(sent, own)| settings.rename_tool(own, sent));
        Setup {
            settings,
            system: self.system.clone(),
            tools,
            own_names,
            output: self.output.clone().filter(|output| !output.off),
            ..Setup::new(models, provider, model.or(self.model.as_deref()))
        }
    }

    /// The model, the system prompt and the settings alone.
    pub fn without_tools(&self) -> Self {
        Self { tools: Vec::new(), checks: Vec::new(), ..self.clone() }
    }

    /// Whether both send the same system prompt, settings and tools.
    pub fn sends_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other]
            .map(|project| project.all_tools().filter(|tool| !tool.off).cloned().collect::<Vec<_>>());
        (&self.system, &self.settings, self.send_as) == (&other.system, &other.settings, other.send_as)
            && same_tools(&own, &others)
    }

    /// Whether a run of the checks is the same run on both. Where a tool came from has no part in that.
    pub fn runs_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|project| {
            let unlinked = |tool: &Arc<Tool>| Arc::new(Tool { link: None, ..Tool::clone(tool) });
            Self {
                tools: project.tools.iter().map(unlinked).collect(),
                instructions: Arc::default(),
                ..project.clone()
            }
        });
        own == others
    }

    /// The custom tools that are on and that no check expects a call to.
    pub fn uncovered_tools(&self) -> Vec<&Arc<Tool>> {
        let coverage = Coverage::of(&self.checks);
        self.custom_tools().filter(|tool| coverage.checks_of(&tool.name) == 0).collect()
    }

    /// Says which of these tools the checks need, if they need any.
    pub fn switch_off_warning(&self, tools: &[ToolId]) -> Option<String> {
        let (coverage, tools) = (Coverage::of(&self.checks), HashSet::<_>::from_iter(tools));
        let is_needed = |tool: &&Arc<Tool>| tools.contains(&tool.id) && coverage.checks_of(&tool.name) > 0;
        let needed: Vec<_> = self.tools.iter().filter(is_needed).map(|tool| &tool.name).collect();
        let subject = if needed.len() == 1 { "it is" } else { "they are" };
        (!needed.is_empty()).then(|| {
            format!("Checks expect a call to {}, and cannot run while {subject} off.", names::listed(&needed))
        })
    }

    /// The user's own tools that are on.
    pub fn custom_tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter().filter(|tool| !tool.off && tool.provided.is_none())
    }

    /// The tools, then the output format.
    pub fn all_tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter().chain(&self.output)
    }

    pub fn tool(&self, id: ToolId) -> Option<&Arc<Tool>> {
        self.all_tools().find(|tool| tool.id == id)
    }

    pub fn tool_named(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// Adds tools at the end, and skips one that is already there. Gives each that it took, as it was
    /// taken, and notes on the names.
    pub fn add_tools(
        &mut self,
        tools: &[Arc<Tool>],
        clash: Clash,
    ) -> Result<(Vec<Arc<Tool>>, Vec<String>), Error> {
        let mut all = self.tools.clone();
        let mut positions: HashMap<_, _> = all.iter().map(|tool| tool.name.clone()).zip(0..).collect();
        let (mut taken, mut notes) = (Vec::new(), Vec::new());
        for (tool, id) in tools.iter().zip(self.next_id()..) {
            let name = &tool.name;
            match (positions.get(name).map(|&position: &usize| &mut all[position]), clash) {
                (Some(present), _) if present.sends_as(tool) => {
                    notes.push(format!("`{name}` is already in the project."))
                }
                (Some(_), Clash::Skip) => {
                    notes.push(format!("`{name}` is taken, so the new tool is left out."))
                }
                (Some(present), Clash::Replace) => {
                    notes.push(format!("`{name}` is replaced, and keeps its saved results."));
                    *present = Arc::new(replaced(present, tool));
                    taken.push(present.clone());
                }
                _ => {
                    let free = names::free(name, |name| positions.contains_key(name));
                    notes.extend(
                        (free != *name)
                            .then(|| format!("`{name}` is taken, so the new tool is named `{free}`.")),
                    );
                    positions.insert(free.clone(), all.len());
                    all.push(Arc::new(Tool { id, name: free, ..Tool::clone(tool) }));
                    taken.extend(all.last().cloned());
                }
            }
        }
        check_tool_count(all.len())?;
        self.tools = all;
        Ok((taken, notes))
    }

    /// Adds the tools and the checks of `other`. The checks follow a tool that gets another name.
    pub fn absorb(&mut self, other: &Self, clash: Clash) -> Result<(Vec<Arc<Tool>>, Vec<String>), Error> {
        // An earlier import of the same tool may have been numbered. A linked tool is known by its link.
        let numbered = |tool: &Arc<Tool>| {
            self.numbered_twin(tool).filter(|_| clash == Clash::Rename && tool.link.is_none())
        };
        let (mut tools, mut twins) = (Vec::new(), Vec::new());
        for (tool, differs) in other.tools.iter().zip(self.differs_from(&other.tools)) {
            match (differs == Some(true)).then(|| numbered(tool)).flatten() {
                Some(twin) => twins.push((&tool.name, twin)),
                None => tools.push(tool.clone()),
            }
        }
        let differs = self.differs_from(&tools);
        let (taken, mut notes) = self.add_tools(&tools, clash)?;
        notes.extend(
            twins.iter().map(|(name, twin)| format!("`{name}` is already in the project, as `{twin}`.")),
        );
        let new = tools
            .iter()
            .zip(differs)
            .filter(|(_, differs)| *differs != Some(false) && clash == Clash::Rename);
        let mut renamed: HashMap<_, _> =
            new.zip(&taken).map(|((old, _), new)| (old.name.as_str(), new.name.as_str())).collect();
        renamed.extend(twins.iter().map(|(name, twin)| (name.as_str(), twin.as_str())));
        let (before, mut homeless) = (self.checks.len(), 0);
        for check in other.checks.iter().map(|check| Arc::new(check.with_names(&renamed))) {
            if check.offer.iter().any(|name| self.tool_named(name).is_none()) {
                homeless += 1;
            } else if !self.checks[..before].contains(&check) {
                self.checks.push(check);
            }
        }
        notes.extend(
            (self.checks.len() > before)
                .then(|| format!("Added {}.", names::counted(self.checks.len() - before, "check"))),
        );
        notes.extend(
            (homeless > 0).then(|| {
                format!("Left out {} whose tools were not taken.", names::counted(homeless, "check"))
            }),
        );
        Ok((taken, notes))
    }

    /// The name of a tool that is the same as `tool`, but for a number after its name.
    fn numbered_twin(&self, tool: &Tool) -> Option<String> {
        let mut numbered = (2..).map_while(|number| self.tool_named(&format!("{}_{number}", tool.name)));
        let twin =
            numbered.find(|own| Tool { name: tool.name.clone(), ..own.as_sent() } == tool.as_sent())?;
        Some(twin.name.clone())
    }

    /// Takes `tools` in place of its own. Each keeps what its namesake had besides its definition.
    pub fn replace_tools(&mut self, tools: &[Arc<Tool>]) {
        let earlier = self.clone();
        let with_own = |tool: &Arc<Tool>| {
            earlier.tool_named(&tool.name).map_or_else(|| tool.clone(), |own| Arc::new(replaced(own, tool)))
        };
        self.tools = tools.iter().map(with_own).collect();
        self.take_ids_from(&earlier);
    }

    /// Whether a tool of the same name is here, and if so whether it differs.
    pub fn differs_from(&self, tools: &[Arc<Tool>]) -> Vec<Option<bool>> {
        let own: HashMap<_, _> = self.tools.iter().map(|tool| (&tool.name, tool)).collect();
        tools.iter().map(|tool| own.get(&tool.name).map(|present| !present.sends_as(tool))).collect()
    }

    /// Makes every custom tool strict.
    pub fn make_strict(&mut self) {
        for tool in self.tools.iter_mut().chain(&mut self.output).filter(|tool| tool.provided.is_none()) {
            Arc::make_mut(tool).make_strict();
        }
    }

    pub fn next_id(&self) -> ToolId {
        self.all_tools().map(|tool| tool.id).max().unwrap_or(0) + 1
    }
}

/// `new` with what `own` had besides its definition. That includes its link, unless `new` has one.
fn replaced(own: &Tool, new: &Tool) -> Tool {
    let Tool { id, off, results, silenced, breakpoint, .. } = own.clone();
    let Tool { link, remote, .. } = if new.link.is_none() && own.link.is_some() { own } else { new }.clone();
    Tool { id, off, results, silenced, breakpoint, link, remote, ..new.clone() }
}

pub fn check_tool_count(count: usize) -> Result<(), Error> {
    if count > limits::TOOLS {
        bail!(OverLimit: "{count} tools is over the limit of 10,000");
    }
    Ok(())
}

/// Later releases may add fields to the newest format, so one that is unknown there need not be a mistake.
fn unreadable(error: &serde_json::Error, format: u32) -> Error {
    let cause = error.to_string();
    if format == FORMAT && cause.starts_with("unknown ") {
        let advice = "If that is no mistake, a newer Toolroom wrote the file. Update Toolroom";
        return Error::of(ErrorKind::NewerFormat, format!("{cause}. {advice}"));
    }
    Error::new(cause)
}
