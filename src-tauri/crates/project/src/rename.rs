//! The one way in which a tool or a parameter gets another name.
//!
//! An edit makes a [`Renamed`], which rewrites whatever names the thing. The project applies it to its own parts and
//! leaves it in [`NewRenames`] for what is kept beside the project. What can never be rewritten, such as a reply, is
//! read under today's names by making the [`Rename`]s again in the tools that it had.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_json::{Error, Json, Ordered, bail, names, pointer};
use toolroom_model::conversation::{Block, Call, Reply, Step};
use toolroom_model::setup::Setup;
use toolroom_model::tool::{Tool, ToolId};
use toolroom_schema::{PropertyRename, SchemaEdit};

use crate::check::Check;
use crate::{Edited, Project};

/// A rename as it is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rename {
    /// The tool's name and the pointer of the `properties` or `$defs`. Absent where a tool itself was renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    within: Option<(String, String)>,
    from: String,
    to: String,
}

/// A rename that has just been made.
#[derive(Debug)]
pub struct Renamed {
    pub rename: Rename,
    /// As it was before.
    tool: Arc<Tool>,
    property: Option<PropertyRename>,
}

/// The renames that have yet to reach what is kept beside the project. They are no part of its content.
#[derive(Clone, Debug, Default)]
pub struct NewRenames(pub Vec<Arc<Renamed>>);

impl PartialEq for NewRenames {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Rename {
    pub fn reversed(&self) -> Self {
        Self { within: self.within.clone(), from: self.to.clone(), to: self.from.clone() }
    }
}

impl Renamed {
    pub fn tool(&self) -> ToolId {
        self.tool.id
    }

    /// The arguments of a call to the tool, if that changes them.
    pub fn arguments(&self, text: &str) -> Option<String> {
        let old = Json::parse(text).ok()?;
        let new = self.in_json(&old);
        (new != old).then(|| if text.contains('\n') { new.pretty() } else { new.spaced() })
    }

    fn in_json(&self, arguments: &Json) -> Json {
        let mut renamed = arguments.clone();
        self.property.iter().for_each(|property| property.apply(&mut renamed, &self.tool.schema));
        renamed
    }

    /// Rewrites a call, if it is to the tool.
    pub fn call(&self, name: &mut String, arguments: &mut String) {
        if *name != self.tool.name {
            return;
        }
        if self.rename.within.is_none() {
            name.clone_from(&self.rename.to);
        } else if let Some(renamed) = self.arguments(arguments) {
            *arguments = renamed;
        }
    }

    /// A check that does not name the thing stays shared.
    pub fn check(&self, check: &mut Arc<Check>) {
        let Rename { within, from, to } = &self.rename;
        let mut renamed = match within {
            None => check.with_names(&[(from.as_str(), to.as_str())].into()),
            Some(_) if check.has_own_tool(&self.tool.name) => return,
            Some(_) => {
                let expect = check.expect.with_arguments(&self.tool.name, &|given| self.in_json(given));
                let mut renamed = Check { expect, ..Check::clone(check) };
                for step in &mut renamed.history {
                    if let Step::Reply(reply) = step {
                        reply.calls_mut().for_each(|call| self.call(&mut call.name, &mut call.arguments));
                    }
                }
                renamed
            }
        };
        if renamed != **check {
            for (step, old) in renamed.history.iter_mut().zip(&check.history) {
                if let (Step::Reply(reply), Step::Reply(old)) = (step, old) {
                    reply.blocks.iter_mut().zip(&old.blocks).for_each(|(block, old)| rewrite_raw(block, old));
                }
            }
            *check = Arc::new(renamed);
        }
    }
}

impl Project {
    /// The name that a tool once called `name` has after `renames`. While a tool has that name, it is taken to be the one.
    pub fn name_today<'a>(&self, name: &'a str, renames: &'a [Rename]) -> &'a str {
        let is_of = |name: &str, rename: &Rename| rename.within.is_none() && rename.from == name;
        let given_up = renames.iter().rposition(|rename| is_of(name, rename));
        let since = given_up.filter(|_| self.tool_named(name).is_none()).map_or(&[][..], |at| &renames[at..]);
        since.iter().fold(name, |name, rename| if is_of(name, rename) { &rename.to } else { name })
    }

    /// This project as it would be after those of `renames` that it has not had yet.
    pub fn renamed(&self, renames: &[Rename]) -> Self {
        let mut project = self.clone();
        for Rename { within, from, to } in renames {
            let name = within.as_ref().map_or(from, |(tool, _)| tool);
            let Some(id) = project.all_tools().find(|tool| tool.name == *name).map(|tool| tool.id) else {
                continue;
            };
            // One that is refused finds the old name gone or the new one taken, so the project has had it.
            drop(match within {
                None => project.rename_tool(id, to),
                Some((_, holder)) => project.edit_schema(
                    id,
                    &SchemaEdit::Rename { at: pointer::join(holder, from), name: to.clone() },
                ),
            });
        }
        project
    }

    pub(crate) fn rename_tool(&mut self, id: ToolId, name: &str) -> Result<Edited, Error> {
        if name.is_empty() {
            bail!("A tool needs a name");
        }
        if self.tool_named(name).is_some_and(|other| other.id != id) {
            bail!("There is already a tool named `{name}`");
        }
        let tool = self.existing_tool(id)?.clone();
        name.clone_into(&mut self.tool_mut(id)?.name);
        // Where two tools had one name, whatever names it now means the other.
        if self.tool_named(&tool.name).is_some() {
            return Ok(Edited::default());
        }
        let notice = self.mentions_of(&tool.name);
        self.settings.rename_tool(&tool.name, name);
        let rename = Rename { within: None, from: tool.name.clone(), to: name.to_owned() };
        self.carry(Renamed { rename, tool, property: None })?;
        Ok(Edited { notice, ..Edited::default() })
    }

    pub(crate) fn edit_schema(&mut self, id: ToolId, edit: &SchemaEdit) -> Result<Edited, Error> {
        let tool = self.existing_tool(id)?.clone();
        let (schema, edited) = edit.apply(&tool.schema)?;
        self.tool_mut(id)?.schema = Ordered(schema);
        if let SchemaEdit::Rename { at, name } = edit
            && let Some((holder, from)) = pointer::split(at).filter(|(_, from)| from != name)
        {
            let rename =
                Rename { within: Some((tool.name.clone(), holder.to_owned())), from, to: name.clone() };
            self.carry(Renamed { rename, tool, property: edited.renamed })?;
        }
        Ok(Edited { tool: None, pointer: edited.pointer, notice: edited.notice })
    }

    fn carry(&mut self, renamed: Renamed) -> Result<(), Error> {
        let tool = self.tool_mut(renamed.tool())?;
        for example in &mut tool.examples {
            *example = renamed.arguments(example).unwrap_or_else(|| example.clone());
        }
        for when in tool.results.iter_mut().filter_map(|saved| saved.when.as_mut()) {
            when.0 = renamed.in_json(&Json::from(&*when)).to_value();
        }
        self.checks.iter_mut().for_each(|check| renamed.check(check));
        self.new_renames.0.push(Arc::new(renamed));
        Ok(())
    }

    /// Prose is the user's to reword, so a tool's old name is only pointed out there. A plain word must be in backticks.
    fn mentions_of(&self, name: &str) -> Option<String> {
        let mentions = |text: &str| match name.chars().all(char::is_lowercase) {
            true => text.contains(&format!("`{name}`")),
            false => text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|word| word == name),
        };
        let tools =
            self.all_tools().filter(|tool| tool.descriptions().iter().any(|(_, text)| mentions(text)));
        let tools: Vec<_> = tools.map(|tool| &tool.name).collect();
        let places = [
            mentions(&self.system).then(|| "the system prompt".to_owned()),
            (!tools.is_empty()).then(|| format!("what describes {}", names::listed(&tools))),
        ];
        let places: Vec<_> = places.into_iter().flatten().collect();
        (!places.is_empty()).then(|| format!("`{name}` still stands in {}.", places.join(", and in ")))
    }
}

/// A provider gets its own call back as it sent it, with any signature, so that form must have the new names too. In
/// every dialect it holds the name under `name`, and the arguments as an object or as text.
fn rewrite_raw(block: &mut Block, old: &Block) {
    fn rewrite(part: &mut Json, old: &Call, new: &Call) {
        let Json::Object(members) = part else { return };
        for (key, value) in members {
            match (key.as_str(), value.as_str()) {
                ("name", Some(name)) if name == old.name => *value = new.name.as_str().into(),
                ("arguments" | "args" | "input", _) if old.arguments == new.arguments => {}
                ("arguments", Some(_)) => *value = new.arguments.as_str().into(),
                ("arguments" | "args" | "input", None) => {
                    *value = Json::parse(&new.arguments).unwrap_or_default()
                }
                _ => rewrite(value, old, new),
            }
        }
    }
    if let (Some(old), Some(new), Some(mut raw)) = (old.call(), block.call(), block.raw())
        && old != new
    {
        rewrite(&mut raw, old, new);
        block.raw = Some(raw.compact());
    }
}

/// `reply` as if `renames` had come before it, so that its calls find their tools in `today`. There is none if they
/// find them as they are.
pub fn renamed_reply(reply: &Reply, renames: &[Rename], today: &Setup) -> Option<Reply> {
    let then = reply.setup.as_ref().filter(|_| !renames.is_empty())?;
    let is_outdated = |tool: &Arc<Tool>| {
        let is_its = |call: &Call| call.name == tool.name;
        reply.calls().any(is_its)
            && !today.tools.iter().any(|now| now.name == tool.name && now.sends_as(tool))
    };
    let outdated: Vec<_> = then.tools.iter().map(is_outdated).collect();
    if !outdated.contains(&true) {
        return None;
    }
    // The other tools are there only to hold their names.
    let own = |((tool, is_outdated), id): ((&Arc<Tool>, &bool), ToolId)| {
        let rest = if *is_outdated { tool.as_sent() } else { Tool::default() };
        Arc::new(Tool { id, name: then.own_names.of(&tool.name).to_owned(), ..rest })
    };
    let tools = then.tools.iter().zip(&outdated).zip(1..).map(own).collect();
    let project = Project { tools, ..Project::default() }.renamed(renames);
    let sent =
        |own: &str| today.own_names.pairs().find(|pair| pair.1 == own).map_or(own, |pair| pair.0).to_owned();

    let (mut renamed, mut setup) = (reply.clone(), Setup::clone(then));
    for call in renamed.calls_mut() {
        if then.tools.iter().zip(&outdated).any(|(tool, is_outdated)| *is_outdated && tool.name == call.name)
        {
            let mut name = then.own_names.of(&call.name).to_owned();
            project.new_renames.0.iter().for_each(|one| one.call(&mut name, &mut call.arguments));
            call.name = sent(&name);
        }
    }
    for ((tool, new), _) in setup.tools.iter_mut().zip(&project.tools).zip(outdated).filter(|pair| pair.1) {
        *tool = Arc::new(Tool { name: sent(&new.name), ..Tool::clone(new) });
    }
    Some(Reply { setup: Some(Arc::new(setup)), ..renamed })
}
