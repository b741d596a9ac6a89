//! The intents that change a project.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, Json, Ordered, bail, names};
use toolroom_model::catalog::Dialect;
use toolroom_model::setup::Settings;
use toolroom_model::target::Target;
use toolroom_model::tool::{Provided, Tool, ToolId, ToolOptions};
use toolroom_model::{catalog, secret};
use toolroom_schema::SchemaEdit;
use toolroom_schema::arguments::ArgumentEdit;

use crate::check::Check;
use crate::{Project, check, check_tool_count};

/// A change to the project as a whole.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ProjectEdit {
    SetSystem {
        text: String,
    },
    SetInstructions {
        text: String,
    },
    SetSettings {
        settings: Settings,
    },
    /// As typed. Nothing means that there is none.
    SetLimit {
        limit: Limit,
        text: String,
    },
    /// As typed. Nothing means the model's default.
    SetSampling {
        parameter: Sampling,
        text: String,
    },
    /// A JSON object as typed, or nothing.
    SetExtraFields {
        dialect: Dialect,
        text: String,
    },
    /// No dialect means the model's own.
    SetDialect {
        dialect: Option<Dialect>,
    },
    SetTarget {
        target: Target,
        chosen: bool,
    },
    /// No client means that the tools are sent as they are written.
    SendAs {
        client: Option<Target>,
    },
    SetPrefix {
        text: String,
    },
    /// No tool means the whole project.
    Silence {
        rule: String,
        tool: Option<ToolId>,
        silent: bool,
    },
    /// One on each line: the prompt, `=>` and what should happen.
    AddChecks {
        text: String,
    },
    SetPrompt {
        check: usize,
        text: String,
    },
    SetExpectation {
        check: usize,
        text: String,
    },
    DeleteCheck {
        check: usize,
    },
    AddTool,
    /// Adds a tool from the gallery.
    AddProvided {
        dialect: Dialect,
        id: String,
    },
    AddOutput,
    DuplicateTool {
        tool: ToolId,
    },
    MoveTool {
        tool: ToolId,
        to: usize,
    },
    DeleteTool {
        tool: ToolId,
    },
    Tool {
        tool: ToolId,
        edit: ToolEdit,
    },
}

/// A number of tokens that a project sets.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Limit {
    Output,
    Tools,
    Result,
}

/// A sampling parameter that a project sets.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Sampling {
    Temperature,
    TopP,
}

/// A change to one tool.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ToolEdit {
    Rename {
        name: String,
    },
    SetDescription {
        text: String,
    },
    SetOff {
        off: bool,
    },
    SetOptions {
        options: ToolOptions,
    },
    Schema {
        edit: SchemaEdit,
    },
    /// Changes the options of a provider's own tool.
    Definition {
        edit: ArgumentEdit,
    },
    AddExample {
        arguments: String,
    },
    RemoveExample {
        index: usize,
    },
    RemoveResult {
        index: usize,
    },
    /// The arguments that a saved result answers.
    MatchResult {
        index: usize,
        text: String,
    },
    SetBreakpoint {
        breakpoint: bool,
    },
}

/// What an edit made or moved, so that the window can show it.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Edited {
    pub tool: Option<ToolId>,
    pub pointer: Option<String>,
    /// A consequence that the user might not expect.
    pub notice: Option<String>,
}

impl Project {
    /// Applies the edit whole, or refuses it and changes nothing.
    pub fn apply(&mut self, edit: &ProjectEdit) -> Result<Edited, Error> {
        match edit {
            ProjectEdit::SetSystem { text } => self.system = text.as_str().into(),
            ProjectEdit::SetInstructions { text } => self.instructions = text.as_str().into(),
            ProjectEdit::SetSettings { settings } => self.settings = settings.clone(),
            ProjectEdit::SetLimit { limit, text } => {
                *match limit {
                    Limit::Output => &mut self.settings.output_limit,
                    Limit::Tools => &mut self.budgets.tools,
                    Limit::Result => &mut self.budgets.result,
                } = match (text.trim(), text.trim().parse()) {
                    ("", _) => None,
                    (_, Ok(tokens @ 1..)) => Some(tokens),
                    _ => bail!("Give a whole number of tokens in plain digits, such as 4096"),
                };
            }
            ProjectEdit::SetSampling { parameter, text } => {
                let (setting, most) = match parameter {
                    Sampling::Temperature => (&mut self.settings.temperature, 2.0),
                    Sampling::TopP => (&mut self.settings.top_p, 1.0),
                };
                *setting = match (text.trim(), text.trim().parse()) {
                    ("", _) => None,
                    (_, Ok(number)) if (0.0..=most).contains(&number) => Some(number),
                    _ => bail!("Give a number from 0 to {most}, such as 0.7"),
                };
            }
            ProjectEdit::SetExtraFields { dialect, text } => {
                match toolroom_dialect::parse_extra_fields(text)? {
                    Some(fields) => drop(self.settings.extra_fields.insert(*dialect, fields)),
                    None => drop(self.settings.extra_fields.remove(dialect)),
                }
            }
            ProjectEdit::SetDialect { dialect } => self.dialect = *dialect,
            ProjectEdit::SetTarget { target, chosen } => {
                let is_chosen =
                    |one: &Target| if one == target { *chosen } else { self.targets.contains(one) };
                self.targets = Target::all().filter(is_chosen).collect();
            }
            ProjectEdit::SendAs { client } => self.send_as(*client)?,
            ProjectEdit::SetPrefix { text } => text.trim().clone_into(&mut self.prefix),
            ProjectEdit::Silence { rule, tool, silent } => {
                let rules = match tool {
                    Some(tool) => &mut self.tool_mut(*tool)?.silenced,
                    None => &mut self.silenced,
                };
                rules.retain(|known| known != rule);
                rules.extend(silent.then(|| rule.clone()));
                return Ok(Edited {
                    notice: silent.then(|| format!("`{rule}` is silenced.")),
                    ..Edited::default()
                });
            }
            ProjectEdit::AddChecks { text } => {
                self.checks.extend(check::from_lines(text)?.into_iter().map(Arc::new))
            }
            ProjectEdit::SetPrompt { check, text } => self.check_mut(*check)?.prompt.clone_from(text),
            ProjectEdit::SetExpectation { check, text } => self.check_mut(*check)?.expect = text.parse()?,
            ProjectEdit::DeleteCheck { check } => {
                names::remove_item(&mut self.checks, *check);
                return Ok(Edited { notice: Some("Deleted the check.".to_owned()), ..Edited::default() });
            }
            ProjectEdit::AddTool => return self.insert(self.tools.len(), Tool::blank("new_tool".to_owned())),
            ProjectEdit::AddProvided { dialect, id } => {
                let Some(offer) = catalog::offer_for(*dialect, id) else {
                    bail!("There is no `{id}` in the gallery")
                };
                let provided = Provided { dialect: *dialect, definition: offer.definition.clone() };
                let tool = Tool { name: offer.id.clone(), provided: Some(provided), ..Tool::default() };
                return self.insert(self.tools.len(), tool);
            }
            ProjectEdit::AddOutput => {
                let blank = Tool { id: self.next_id(), ..Tool::blank("answer".to_owned()) };
                let output = self.output.get_or_insert_with(|| Arc::new(blank));
                return Ok(Edited { tool: Some(output.id), ..Edited::default() });
            }
            ProjectEdit::DuplicateTool { tool } => {
                let index = self.position(*tool)?;
                return self.insert(index + 1, Tool { link: None, ..Tool::clone(&self.tools[index]) });
            }
            ProjectEdit::MoveTool { tool, to } => {
                let from = self.position(*tool)?;
                names::move_item(&mut self.tools, from, *to);
            }
            ProjectEdit::DeleteTool { tool } => {
                let name = self.existing_tool(*tool)?.name.clone();
                self.tools.retain(|kept| kept.id != *tool);
                self.output.take_if(|output| output.id == *tool);
                return Ok(Edited { notice: Some(format!("Deleted `{name}`.")), ..Edited::default() });
            }
            ProjectEdit::Tool { tool, edit } => return self.edit_tool(*tool, edit),
        }
        Ok(Edited::default())
    }

    /// The tool to change, unshared from any snapshot.
    pub fn tool_mut(&mut self, id: ToolId) -> Result<&mut Tool, Error> {
        self.tools
            .iter_mut()
            .chain(&mut self.output)
            .find(|tool| tool.id == id)
            .map(Arc::make_mut)
            .ok_or_else(gone)
    }

    fn edit_tool(&mut self, id: ToolId, edit: &ToolEdit) -> Result<Edited, Error> {
        match edit {
            ToolEdit::Rename { name } => return self.rename_tool(id, name.trim()),
            ToolEdit::SetDescription { text } => self.tool_mut(id)?.description.clone_from(text),
            ToolEdit::MatchResult { index, text } => {
                self.tool_mut(id)?
                    .results
                    .get_mut(*index)
                    .into_iter()
                    .try_for_each(|saved| saved.match_on(text))?;
            }
            ToolEdit::SetBreakpoint { breakpoint } => self.tool_mut(id)?.breakpoint = *breakpoint,
            ToolEdit::SetOff { off } => {
                let notice = self.switch_off_warning(&[id]).filter(|_| *off);
                self.tool_mut(id)?.off = *off;
                return Ok(Edited { notice, ..Edited::default() });
            }
            ToolEdit::SetOptions { options } => self.tool_mut(id)?.options = *options,
            ToolEdit::Schema { edit } => return self.edit_schema(id, edit),
            ToolEdit::Definition { edit } => {
                let definition = Json::parse(&edit.apply(&self.existing_tool(id)?.json_text())?)?;
                if !definition.is_object() {
                    bail!("A tool's definition must be a JSON object");
                }
                if let Some(key) = secret::remove_secrets(&mut definition.clone()).first() {
                    bail!("`{key}` holds a secret, and a project never does. Add it in your own code");
                }
                let provided = self.tool_mut(id)?.provided.as_mut().ok_or_else(gone)?;
                provided.definition = Ordered(definition.to_value());
            }
            ToolEdit::AddExample { arguments } => {
                let example = Json::parse(toolroom_schema::arguments::or_empty_object(arguments))?.spaced();
                self.tool_mut(id)?.examples.push(example);
            }
            ToolEdit::RemoveExample { index } => names::remove_item(&mut self.tool_mut(id)?.examples, *index),
            ToolEdit::RemoveResult { index } => names::remove_item(&mut self.tool_mut(id)?.results, *index),
        }
        Ok(Edited::default())
    }

    pub(crate) fn existing_tool(&self, id: ToolId) -> Result<&Arc<Tool>, Error> {
        self.tool(id).ok_or_else(gone)
    }

    fn insert(&mut self, index: usize, tool: Tool) -> Result<Edited, Error> {
        check_tool_count(self.tools.len() + 1)?;
        let (id, name) = (self.next_id(), names::free(&tool.name, |name| self.tool_named(name).is_some()));
        self.tools.insert(index, Arc::new(Tool { id, name, ..tool }));
        Ok(Edited { tool: Some(id), ..Edited::default() })
    }

    fn check_mut(&mut self, index: usize) -> Result<&mut Check, Error> {
        self.checks
            .get_mut(index)
            .map(Arc::make_mut)
            .ok_or_else(|| Error::new("That check is no longer in the project"))
    }

    fn position(&self, id: ToolId) -> Result<usize, Error> {
        self.tools.iter().position(|tool| tool.id == id).ok_or_else(gone)
    }
}

fn gone() -> Error {
    Error::new("That tool is no longer in the project")
}
