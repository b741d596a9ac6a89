//! The edits that a project has made to its tools since they were imported.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use toolroom_formats::diff;
use toolroom_json::pointer;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

/// A change to one description.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Rewording {
    /// The tool's name as it was imported.
    pub tool: String,
    /// Into the tool's schema. It is absent for the tool's own description.
    pub pointer: Option<String>,
    #[serde(skip)]
    pub(super) old: String,
    #[serde(skip)]
    pub(super) new: String,
}

/// The rewordings, and every other change with the name of its tool.
pub(super) fn between(
    imported: &[Arc<Tool>],
    tools: &[Arc<Tool>],
) -> (Vec<Rewording>, Vec<(String, diff::Difference)>) {
    let (mut rewordings, mut others) = (Vec::new(), Vec::new());
    for (tool, base) in tools.iter().zip(diff::match_with_renames(imported, tools)) {
        let Some(base) = base.map(|index| &imported[index]) else { continue };
        // The options are Toolroom's own, so a change to them is nothing for the code.
        let mut reworded =
            Tool { options: tool.options, examples: tool.examples.clone(), ..Tool::clone(base) };
        for pointer in places(tool) {
            if let Some((old, new)) =
                description(base, &pointer).zip(description(tool, &pointer)).filter(|(old, new)| old != new)
            {
                let rewording =
                    Rewording { tool: base.name.clone(), old: old.to_owned(), new: new.to_owned(), pointer };
                rewordings.push_mut(rewording).apply(&mut reworded);
            }
        }
        if reworded.schema.0 == tool.schema.0 {
            reworded.schema.clone_from(&tool.schema);
        }
        others.extend(diff::changes(&reworded, tool).into_iter().map(|change| (base.name.clone(), change)));
    }
    (rewordings, others)
}

/// Each description that a tool has, as a rewording to itself.
pub(super) fn unchanged(tool: &Tool) -> impl Iterator<Item = Rewording> {
    places(tool).filter_map(|pointer| {
        let text = description(tool, &pointer).filter(|text| !text.is_empty())?;
        Some(Rewording { tool: tool.name.clone(), pointer, old: text.to_owned(), new: text.to_owned() })
    })
}

fn places(tool: &Tool) -> impl Iterator<Item = Option<String>> {
    [None].into_iter().chain(walk::all(&tool.schema).into_iter().map(|(at, _)| Some(at)))
}

/// There is none if the schema has no such place.
fn description<'a>(tool: &'a Tool, pointer: &Option<String>) -> Option<&'a str> {
    let Some(pointer) = pointer else { return Some(&tool.description) };
    Some(
        tool.schema
            .pointer(pointer)?
            .as_object()?
            .get("description")
            .and_then(Value::as_str)
            .unwrap_or_default(),
    )
}

impl Rewording {
    fn apply(&self, tool: &mut Tool) {
        match self.pointer.as_ref().map(|pointer| tool.schema.0.pointer_mut(pointer)) {
            None => tool.description.clone_from(&self.new),
            Some(Some(Value::Object(schema))) if self.new.is_empty() => {
                drop(schema.shift_remove("description"))
            }
            Some(Some(Value::Object(schema))) => {
                drop(schema.insert("description".to_owned(), self.new.as_str().into()))
            }
            Some(_) => {}
        }
    }

    /// Makes it in the tool of its name.
    pub fn apply_to(&self, tools: &mut [Arc<Tool>]) {
        tools
            .iter_mut()
            .filter(|tool| tool.name == self.tool)
            .for_each(|tool| self.apply(Arc::make_mut(tool)));
    }

    pub fn reversed(&self) -> Self {
        Self { old: self.new.clone(), new: self.old.clone(), ..self.clone() }
    }

    /// Whether `tools`, which were read from the code, have the new text. There is no answer if they lack its tool.
    pub fn is_in(&self, tools: &[Arc<Tool>]) -> Option<bool> {
        Some(description(tools.iter().find(|tool| tool.name == self.tool)?, &self.pointer) == Some(&self.new))
    }

    /// The name of the definition under `$defs` that it is in, if any, and the properties from there or from the root.
    pub(super) fn path(&self) -> (Option<String>, Vec<String>) {
        let (mut definition, mut fields, mut tokens) =
            (None, Vec::new(), pointer::tokens(self.pointer.as_deref().unwrap_or_default()));
        while let Some(token) = tokens.next() {
            match &*token {
                "properties" => fields.extend(tokens.next()),
                "$defs" | "definitions" => (definition, fields) = (tokens.next(), Vec::new()),
                _ => {}
            }
        }
        (definition, fields)
    }
}
