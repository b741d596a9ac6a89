//! The edits that a project has made to its tools since they were imported, keyword by keyword.

use std::sync::Arc;

use serde_json::{Map, Value};
use toolroom_json::{pointer, same_value};
use toolroom_model::tool::Tool;
use toolroom_schema::walk::{Holds, holds};

const CONSTRAINTS: [&str; 12] = [
    "enum",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
];
/// zod 4 gives an integer these bounds by itself.
const LARGEST_INTEGER: i64 = (1 << 53) - 1;
const RENAME: &str = "A rename changes what the tool's handler receives";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Keyword {
    pub(crate) name: String,
    /// One of the names under `properties`, `$defs` or `required`, which comes or goes.
    pub(crate) member: Option<String>,
}

/// A change to one keyword.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    /// The tool's position.
    pub(crate) tool: usize,
    /// Of the subschema. It is absent for the tool's own fields.
    pub(crate) pointer: Option<String>,
    pub(crate) keyword: Keyword,
    pub(crate) old: Option<Value>,
    pub(crate) new: Option<Value>,
    /// The subschema as it is wanted, with null in the place of the schemas inside it.
    pub(crate) schema: Value,
    /// The names that the keyword is to have, if the edit is of a member.
    members: Option<Vec<String>>,
    /// Why it is never written.
    pub(crate) refusal: Option<&'static str>,
}

impl Keyword {
    pub(crate) fn of(name: &str) -> Self {
        Self { name: name.to_owned(), member: None }
    }

    pub(crate) fn is_description(&self) -> bool {
        self.name == "description"
    }

    pub(crate) fn is_constraint(&self) -> bool {
        CONSTRAINTS.contains(&&*self.name)
    }
}

/// The two lists run in parallel. Options and examples are Toolroom's own, so a change to them is nothing for the code.
pub(crate) fn between(imported: &[Arc<Tool>], tools: &[Arc<Tool>]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (index, (base, tool)) in
        imported.iter().zip(tools).enumerate().filter(|(_, (base, tool))| base != tool)
    {
        let own = |name: &str, old: Value, new: Value, refusal| {
            let [old, new] = [old, new].map(|value| Some(value).filter(|value| value != ""));
            let keyword = Keyword::of(name);
            (old != new).then_some(Edit {
                tool: index,
                pointer: None,
                keyword,
                old,
                new,
                schema: Value::Null,
                members: None,
                refusal,
            })
        };
        let others = |tool: &Tool| serde_json::json!({"provided": tool.provided, "extras": tool.extras});
        let unwritten = Some("Only the description and the schema are written");
        edits.extend(own("name", base.name.as_str().into(), tool.name.as_str().into(), Some(RENAME)));
        edits.extend(own(
            "description",
            base.description.as_str().into(),
            tool.description.as_str().into(),
            None,
        ));
        edits.extend(own("extras", others(base), others(tool), unwritten));
        match base.schema.is_object() && tool.schema.is_object() {
            true => compare(index, "", &base.schema, &tool.schema, &mut edits),
            false => edits.extend(own("schema", base.schema.0.clone(), tool.schema.0.clone(), unwritten)),
        }
    }
    edits
}

fn compare(tool: usize, at: &str, old: &Value, new: &Value, edits: &mut Vec<Edit>) {
    if same_value(old, new) {
        return;
    }
    let keys =
        |schema: &Value| schema.as_object().into_iter().flat_map(Map::keys).cloned().collect::<Vec<_>>();
    let either = |old: &Value, new: &Value| {
        [keys(new), keys(old).into_iter().filter(|key| new.get(key).is_none()).collect()].concat()
    };
    let shallow = |(key, value): (&String, &Value)| {
        (key.clone(), if holds(key, value).is_some() { Value::Null } else { value.clone() })
    };
    let schema = Value::Object(new.as_object().into_iter().flatten().map(shallow).collect());
    let edit = |name: &str,
                member: Option<&String>,
                old: Option<&Value>,
                new: Option<&Value>,
                members: Option<Vec<String>>| {
        let (pointer, keyword) =
            (Some(at.to_owned()), Keyword { name: name.to_owned(), member: member.cloned() });
        Edit {
            tool,
            pointer,
            keyword,
            old: old.cloned(),
            new: new.cloned(),
            schema: schema.clone(),
            members,
            refusal: None,
        }
    };
    let mut inner = Vec::new();
    for keyword in either(old, new) {
        let [was, is] = [old, new]
            .map(|schema| schema.get(&keyword).filter(|value| keyword != "description" || *value != ""));
        let (before, after, place) = (&old[&keyword], &new[&keyword], pointer::join(at, &keyword));
        let is_all = |test: fn(&Value) -> bool| was.is_none_or(test) && is.is_none_or(test);
        let are_schemas = |(a, b): (&Value, &Value)| a.is_object() && b.is_object();
        match (is.or(was).and_then(|value| holds(&keyword, value)), before, after) {
            _ if was.zip(is).map_or(was == is, |(was, is)| same_value(was, is)) => {}
            _ if keyword == "required" && is_all(Value::is_array) => {
                let names = |list: &Value| -> Vec<_> {
                    list.as_array()
                        .into_iter()
                        .flatten()
                        .filter_map(Value::as_str)
                        .map(str::to_owned)
                        .collect()
                };
                let (had, has, flag) = (names(before), names(after), Value::Bool(true));
                for name in has.iter().chain(&had).filter(|name| had.contains(name) != has.contains(name)) {
                    let [old, new] = [&had, &has].map(|all| all.contains(name).then_some(&flag));
                    edits.push(edit(&keyword, Some(name), old, new, is.map(|_| has.clone())));
                }
            }
            (Some(Holds::Map), ..) if is_all(Value::is_object) => {
                let lacks =
                    |one: &Value, other: &Value| keys(other).iter().any(|name| one.get(name).is_none());
                let refusal = (keyword == "properties" && lacks(before, after) && lacks(after, before))
                    .then_some(RENAME);
                for name in either(before, after) {
                    match (before.get(&name), after.get(&name)) {
                        (Some(was), Some(is)) if are_schemas((was, is)) => {
                            inner.push((pointer::join(&place, &name), was, is))
                        }
                        (was, own) if was == own => {}
                        (was, own) => {
                            let refusal = if was.and(own).is_some() {
                                Some("A schema that is `true` or `false` is not written")
                            } else {
                                refusal
                            };
                            edits.push(Edit {
                                refusal,
                                ..edit(&keyword, Some(&name), was, own, is.map(keys))
                            });
                        }
                    }
                }
            }
            (Some(Holds::One), ..) if are_schemas((before, after)) => inner.push((place, before, after)),
            (Some(Holds::List), Value::Array(was), Value::Array(is))
                if was.len() == is.len() && was.iter().zip(is).all(are_schemas) =>
            {
                inner.extend(
                    was.iter()
                        .zip(is)
                        .enumerate()
                        .map(|(index, (was, is))| (pointer::join(&place, index), was, is)),
                );
            }
            _ => edits.push(edit(&keyword, None, was, is, None)),
        }
    }
    inner.into_iter().for_each(|(at, old, new)| compare(tool, &at, old, new, edits));
}

/// The description at a pointer, or the tool's own.
pub(crate) fn description<'t>(tool: &'t Tool, pointer: &Option<String>) -> &'t str {
    let Some(pointer) = pointer else { return &tool.description };
    tool.schema.pointer(pointer).and_then(|schema| schema["description"].as_str()).unwrap_or_default()
}

impl Edit {
    /// The old and the new description.
    pub(crate) fn texts(&self) -> (&str, &str) {
        [&self.old, &self.new].map(|text| text.as_ref().and_then(Value::as_str).unwrap_or_default()).into()
    }

    /// The old value, unless a framework gives it without the code saying so.
    pub(crate) fn replaced(&self) -> Option<&Value> {
        self.old.as_ref().filter(|old| {
            old.as_i64().is_none_or(|bound| bound.unsigned_abs() != LARGEST_INTEGER.unsigned_abs())
        })
    }

    /// The members that are to come before its own.
    pub(crate) fn earlier_members(&self) -> impl Iterator<Item = &String> {
        self.members.iter().flatten().take_while(|name| Some(*name) != self.keyword.member.as_ref())
    }

    /// What it makes of the list under `required`. There is none if the keyword goes with its last name.
    pub(crate) fn required_after(&self, mut names: Vec<Value>) -> Option<Vec<Value>> {
        let own = self.keyword.member.as_deref().unwrap_or_default();
        names.retain(|name| name != own);
        if self.new.is_some() {
            let after = names.iter().rposition(|name| self.earlier_members().any(|earlier| name == earlier));
            names.insert(after.map_or(0, |index| index + 1), own.into());
        }
        Some(names).filter(|names| self.members.is_some() || !names.is_empty())
    }

    /// Whether it would make no sense without `other`, which is of the same tool.
    pub(crate) fn needs(&self, other: &Self) -> bool {
        let reshapes = ["type", "$ref", "anyOf", "oneOf", "allOf"].contains(&&*other.keyword.name);
        let is_of_member = self.keyword.member.is_some()
            && self.keyword.member == other.keyword.member
            && other.keyword.name == "properties";
        let refers = || {
            self.new
                .as_ref()
                .is_some_and(|new| self.keyword.name == "$ref" || new.to_string().contains("\"$ref\""))
        };
        self.pointer == other.pointer && (is_of_member || reshapes && !self.keyword.is_description())
            || other.keyword.name == "$defs" && refers()
            || self.keyword.name == "$defs" && self.new.is_none() && !other.keyword.is_description()
    }

    pub(crate) fn apply(&self, tool: &mut Tool) {
        let Some(pointer) = &self.pointer else { return self.texts().1.clone_into(&mut tool.description) };
        let Some(Value::Object(schema)) = tool.schema.0.pointer_mut(pointer) else { return };
        let (keyword, now) = (&self.keyword.name, schema.get(&self.keyword.name));
        let value = match &self.keyword.member {
            None => self.new.clone(),
            Some(_) if keyword == "required" => self
                .required_after(now.and_then(Value::as_array).cloned().unwrap_or_default())
                .map(Value::from),
            Some(name) => {
                let mut all = now.and_then(Value::as_object).cloned().unwrap_or_default();
                all.shift_remove(name);
                let count = self.earlier_members().filter(|earlier| all.contains_key(*earlier)).count();
                self.new.iter().for_each(|new| drop(all.shift_insert(count, name.clone(), new.clone())));
                (self.members.is_some() || !all.is_empty()).then(|| all.into())
            }
        };
        match value {
            Some(value) => drop(schema.insert(keyword.clone(), value)),
            None => drop(schema.shift_remove(keyword)),
        }
    }

    /// For a description it is the pointer of its schema, and for a parameter that comes, goes or is required, the
    /// parameter's. For anything else it leads to the keyword.
    pub(crate) fn reported_pointer(&self) -> Option<String> {
        let (at, Keyword { name, member }) = (self.pointer.as_ref()?, &self.keyword);
        Some(match member {
            None if self.keyword.is_description() => at.clone(),
            None => pointer::join(at, name),
            Some(member) => pointer::join(
                &pointer::join(at, if name == "required" { "properties" } else { name }),
                member,
            ),
        })
    }

    /// What to do, as the end of a sentence.
    pub(crate) fn instruction(&self) -> String {
        let Keyword { name, member } = &self.keyword;
        match (member, &self.new) {
            (_, Some(_)) if self.keyword.is_description() => {
                format!("make the description:\n{}", self.texts().1)
            }
            (_, Some(Value::String(new))) if self.pointer.is_none() && name == "name" => {
                format!("rename the tool to `{new}`.")
            }
            (Some(member), Some(_)) if name == "required" => format!("make `{member}` required."),
            (Some(member), None) if name == "required" => format!("make `{member}` optional."),
            (Some(member), Some(new)) => format!("add `{member}` to `{name}`, as `{new}`."),
            (Some(member), None) => format!("remove `{member}` from `{name}`."),
            (None, Some(new)) => format!("make `{name}` `{new}`."),
            (None, None) => format!("remove `{name}`."),
        }
    }
}
