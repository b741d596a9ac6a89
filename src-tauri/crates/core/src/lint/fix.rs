//! Fixes. The same ones change a stored tool when the user asks, and a copy of it on the way to a provider.

use std::sync::Arc;

use serde::Serialize;
use serde::ser::SerializeStruct;
use serde_json::{Map, Value};

use crate::json::Json;
use crate::project::{Project, ProjectEdit, ToolEdit};
use crate::schema::SchemaEdit;
use crate::tool::{Tool, ToolId};
use crate::{Refusal, names};

/// What a fix does to the meaning, and so who may apply it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Effect {
    /// The same arguments stay valid. `--fix` applies it, and so does a request.
    Safe,
    /// What the model then sends is, or maps back to, valid arguments. A request applies it.
    Converts,
    /// The provider no longer holds the model to something. A request applies it only to a loosened tool.
    Loses,
    /// Only the user can say.
    Choice,
}

/// One way to mend a finding.
#[derive(Clone)]
pub struct Fix {
    pub title: String,
    pub(super) effect: Effect,
    change: Change,
}

#[derive(Clone)]
enum Change {
    Tool(Arc<dyn Fn(&mut Tool) + Send + Sync>),
    /// To this name, or the first free one like it.
    Rename(String),
    Project(fn(&mut Project)),
}

impl Fix {
    pub(super) fn tool(
        effect: Effect,
        title: impl ToString,
        change: impl Fn(&mut Tool) + Send + Sync + 'static,
    ) -> Self {
        Self { title: title.to_string(), effect, change: Change::Tool(Arc::new(change)) }
    }

    /// Changes the keywords of the subschema at `at`.
    pub(super) fn schema(
        effect: Effect,
        title: impl ToString,
        at: &str,
        change: impl Fn(&mut Map<String, Value>) + Send + Sync + 'static,
    ) -> Self {
        let at = at.to_owned();
        Self::tool(effect, title, move |tool| {
            tool.schema.0.pointer_mut(&at).and_then(Value::as_object_mut).into_iter().for_each(&change)
        })
    }

    /// Makes edits of the visual editor, which follow references.
    pub(super) fn edits(effect: Effect, title: impl ToString, edits: Vec<SchemaEdit>) -> Self {
        Self::tool(effect, title, move |tool| {
            if let Ok(schema) = edits
                .iter()
                .try_fold(tool.schema.0.clone(), |schema, edit| edit.apply(&schema).map(|(schema, _)| schema))
            {
                tool.schema.0 = schema;
            }
        })
    }

    pub(super) fn set(
        effect: Effect,
        title: impl ToString,
        at: &str,
        keyword: &'static str,
        value: Value,
    ) -> Self {
        Self::schema(effect, title, at, move |schema| drop(schema.insert(keyword.to_owned(), value.clone())))
    }

    pub(super) fn remove(effect: Effect, at: &str, keyword: &str) -> Self {
        let keyword = keyword.to_owned();
        Self::schema(effect, format!("Remove `{keyword}`"), at, move |schema| {
            drop(schema.shift_remove(&keyword))
        })
    }

    /// Tells the model in words what the provider will not take as a keyword.
    pub(super) fn describe(at: &str, keyword: &str) -> Self {
        let keyword = keyword.to_owned();
        Self::schema(
            Effect::Loses,
            format!("Move `{keyword}` into the description, where it is no longer enforced"),
            at,
            move |schema| {
                let Some(value) = schema.shift_remove(&keyword) else { return };
                let said = schema.get("description").and_then(Value::as_str).unwrap_or_default();
                let text = format!("{said} ({keyword}: {})", Json::from(&value).text_or_json());
                schema.insert("description".to_owned(), text.trim_start().into());
            },
        )
    }

    pub(super) fn strict_off() -> Self {
        Self::tool(Effect::Choice, "Turn strict off for this tool", |tool| tool.options.strict = false)
    }

    pub(super) fn rename(name: String) -> Self {
        Self { title: format!("Rename it `{name}`"), effect: Effect::Choice, change: Change::Rename(name) }
    }

    pub(super) fn project(title: &str, change: fn(&mut Project)) -> Self {
        Self { title: title.to_owned(), effect: Effect::Choice, change: Change::Project(change) }
    }

    pub fn is_safe(&self) -> bool {
        self.effect == Effect::Safe
    }

    /// `tool` is that of the fix's finding.
    pub fn apply(&self, project: &mut Project, tool: Option<ToolId>) -> Result<(), Refusal> {
        match (&self.change, tool) {
            (Change::Project(change), _) => change(project),
            (Change::Tool(change), Some(tool)) => change(project.tool_mut(tool)?),
            (Change::Rename(name), Some(tool)) => {
                let name = names::free(name, |name| project.tool_named(name).is_some());
                project.apply(&ProjectEdit::Tool { tool, edit: ToolEdit::Rename { name } })?;
            }
            (_, None) => {}
        }
        Ok(())
    }

    pub(super) fn apply_to(&self, tool: &mut Tool) {
        if let Change::Tool(change) = &self.change {
            change(tool);
        }
    }
}

impl Serialize for Fix {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Fix", 2)?;
        fields.serialize_field("title", &self.title)?;
        fields.serialize_field("safe", &self.is_safe())?;
        fields.end()
    }
}
