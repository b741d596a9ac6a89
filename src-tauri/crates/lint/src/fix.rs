//! Fixes. The same ones change a stored tool when the user asks, and a copy of it on the way to a provider.
//!
//! A fix only describes a change. The work is done when it is previewed or applied, and it touches only
//! its own subschema, so fixing every finding of a tool takes time in proportion to the tool's size.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolroom_json::{Error, Json, bail, names, pointer};
use toolroom_model::tool::{Tool, ToolId};
use toolroom_project::{Project, ProjectEdit, ToolEdit};
use toolroom_schema::{Moves, SchemaEdit, Severity};

use crate::LintFinding;

/// What a fix does. The fixes of one finding are all of different kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FixKind {
    AddKeyword,
    RemoveKeyword,
    ReplaceKeyword,
    MoveToDescription,
    AddProperty,
    Require,
    MakeOptional,
    Rename,
    InlineReference,
    WrapReference,
    MapToList,
    TurnStrictOff,
    Loosen,
    ChangeSetting,
}

impl FixKind {
    /// The title of several fixes of this kind whose own titles differ.
    fn title_of_several(self) -> &'static str {
        match self {
            Self::AddKeyword => "Add what each lacks",
            Self::RemoveKeyword => "Remove each",
            Self::ReplaceKeyword => "Replace each",
            Self::MoveToDescription => "Move each into its description, where it is no longer enforced",
            Self::AddProperty => "Add each to the properties",
            Self::Rename => "Rename each",
            _ => "Fix each",
        }
    }
}

/// Names one fix of one finding, so that the window can ask for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct FixId {
    rule: String,
    tool: Option<ToolId>,
    pointer: Option<String>,
    kind: FixKind,
}

impl FixId {
    pub fn of(finding: &LintFinding, fix: &Fix) -> Self {
        let (rule, pointer) = (finding.rule.to_owned(), finding.pointer.clone());
        Self { rule, tool: finding.tool_id, pointer, kind: fix.kind }
    }

    /// Applies the fix if it is still among those of `findings`, and returns its title.
    pub fn apply(&self, findings: &[Arc<LintFinding>], project: &mut Project) -> Result<String, Error> {
        let mut all = findings.iter().flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
        let Some((_, fix)) = all.find(|(finding, fix)| Self::of(finding, fix) == *self) else {
            bail!("That finding is gone");
        };
        fix.apply(project, self.tool).map(|()| fix.title.clone())
    }
}

/// Names every fix of one kind among the findings of one rule, in one tool or in all.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct FixesId {
    rule: String,
    /// The findings are errors, or else none of them is.
    errors: bool,
    tool: Option<ToolId>,
    kind: FixKind,
}

impl FixesId {
    /// The fixes that are like this one of `finding`.
    pub fn like(finding: &LintFinding, fix: &Fix, tool: Option<ToolId>) -> Self {
        Self {
            rule: finding.rule.to_owned(),
            errors: finding.severity == Severity::Error,
            tool,
            kind: fix.kind,
        }
    }

    /// The one of them that `finding` has, if any.
    pub fn among<'a>(&self, finding: &'a LintFinding) -> Option<&'a Fix> {
        let is_meant = finding.rule == self.rule
            && (finding.severity == Severity::Error) == self.errors
            && (self.tool.is_none() || self.tool == finding.tool_id);
        finding.fixes.iter().find(|fix| is_meant && fix.kind == self.kind)
    }

    /// What they do to `findings`, and to how many of them.
    pub fn title_and_count(&self, findings: &[Arc<LintFinding>]) -> (String, usize) {
        let titles: Vec<_> =
            findings.iter().filter_map(|finding| Some(&*self.among(finding)?.title)).collect();
        let shared = titles.first().copied().filter(|first| titles.iter().all(|title| title == first));
        (shared.unwrap_or(self.kind.title_of_several()).to_owned(), titles.len())
    }
}

/// What a fix does to the schema's meaning, which decides who may apply it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Effect {
    /// The same arguments stay valid. `--fix` applies it, and so does a request.
    Safe,
    /// What the model then sends is valid, or can be mapped back to valid arguments. A request applies it.
    Converts,
    /// The provider no longer enforces a constraint. A request applies it only to a loosened tool.
    Loosens,
    /// It changes the tool's meaning, so only the user applies it.
    Manual,
}

/// One way to fix a finding.
#[derive(Clone)]
pub struct Fix {
    pub kind: FixKind,
    pub title: String,
    pub(crate) effect: Effect,
    change: Change,
}

type SubschemaChange = dyn Fn(&mut Value, &str, &mut Moves) -> Result<(), Error> + Send + Sync;

#[derive(Clone)]
enum Change {
    /// The function gets the whole schema and this pointer.
    Subschema(String, Arc<SubschemaChange>),
    Tool(fn(&mut Tool)),
    /// An edit of the visual editor, which also follows into the tool's examples.
    Edit(SchemaEdit),
    /// The tool gets this name, or the first free one like it.
    Rename(String),
    Project(fn(&mut Project)),
}

impl Fix {
    pub(crate) fn tool(kind: FixKind, effect: Effect, title: &str, change: fn(&mut Tool)) -> Self {
        Self { kind, title: title.to_owned(), effect, change: Change::Tool(change) }
    }

    /// Changes the subschema at `at` in a way that moves parts of it, which references must then follow.
    pub(crate) fn moving(
        kind: FixKind,
        effect: Effect,
        title: impl ToString,
        at: &str,
        change: impl Fn(&mut Value, &str, &mut Moves) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        let change = Change::Subschema(at.to_owned(), Arc::new(change));
        Self { kind, title: title.to_string(), effect, change }
    }

    /// Changes the keywords of the subschema at `at`.
    pub(crate) fn schema(
        kind: FixKind,
        effect: Effect,
        title: impl ToString,
        at: &str,
        change: impl Fn(&mut Map<String, Value>) + Send + Sync + 'static,
    ) -> Self {
        Self::moving(kind, effect, title, at, move |root, at, _| {
            root.pointer_mut(at).and_then(Value::as_object_mut).into_iter().for_each(&change);
            Ok(())
        })
    }

    pub(crate) fn edit(kind: FixKind, title: String, edit: SchemaEdit) -> Self {
        Self { kind, title, effect: Effect::Manual, change: Change::Edit(edit) }
    }

    pub(crate) fn set(
        effect: Effect,
        title: impl ToString,
        at: &str,
        keyword: &'static str,
        value: Value,
    ) -> Self {
        Self::schema(FixKind::AddKeyword, effect, title, at, move |schema| {
            schema.insert(keyword.to_owned(), value.clone());
        })
    }

    pub(crate) fn remove(effect: Effect, at: &str, keyword: &str) -> Self {
        let keyword = keyword.to_owned();
        Self::schema(FixKind::RemoveKeyword, effect, format!("Remove `{keyword}`"), at, move |schema| {
            schema.shift_remove(&keyword);
        })
    }

    /// Tells the model in words what the provider will not take as a keyword.
    pub(crate) fn describe(at: &str, keyword: &str) -> Self {
        let title = format!("Move `{keyword}` into the description, where it is no longer enforced");
        let keyword = keyword.to_owned();
        Self::schema(FixKind::MoveToDescription, Effect::Loosens, title, at, move |schema| {
            let Some(value) = schema.shift_remove(&keyword) else { return };
            let said = schema.get("description").and_then(Value::as_str).unwrap_or_default();
            let text = format!("{said} ({keyword}: {})", Json::from(&value).text_or_json());
            schema.insert("description".to_owned(), text.trim_start().into());
        })
    }

    /// Moves a `$ref` away from the keywords beside it. That needs `schema` to have no `anyOf` yet.
    pub(crate) fn wrap_reference(effect: Effect, at: &str, schema: &Value) -> Option<Self> {
        let title = "Put the reference in an `anyOf` of its own";
        schema.get("anyOf").is_none().then(|| {
            Self::schema(FixKind::WrapReference, effect, title, at, |schema| {
                let reference = schema.shift_remove("$ref").map(|reference| json!([{"$ref": reference}]));
                schema.extend(reference.map(|alone| ("anyOf".to_owned(), alone)));
            })
        })
    }

    /// Gives the subschemas under one keyword of `at` to another.
    pub(crate) fn rename_keyword(
        effect: Effect,
        title: impl ToString,
        at: &str,
        old: &str,
        new: &'static str,
    ) -> Self {
        let old = old.to_owned();
        Self::moving(FixKind::ReplaceKeyword, effect, title, at, move |root, at, moves| {
            let schema = root.pointer_mut(at).and_then(Value::as_object_mut);
            schema.into_iter().for_each(|schema| toolroom_schema::rename_key(schema, &old, new));
            moves.record([(pointer::join(at, &old), pointer::join(at, new))]);
            Ok(())
        })
    }

    pub(crate) fn strict_off() -> Self {
        let title = "Turn strict off";
        Self::tool(FixKind::TurnStrictOff, Effect::Manual, title, |tool| tool.options.strict = false)
    }

    pub(crate) fn rename(name: String) -> Self {
        let title = format!("Rename it `{name}`");
        Self { kind: FixKind::Rename, title, effect: Effect::Manual, change: Change::Rename(name) }
    }

    pub(crate) fn project(title: &str, change: fn(&mut Project)) -> Self {
        let (title, change) = (title.to_owned(), Change::Project(change));
        Self { kind: FixKind::ChangeSetting, title, effect: Effect::Manual, change }
    }

    pub fn is_safe(&self) -> bool {
        self.effect == Effect::Safe
    }

    /// `tool` is the tool of the fix's finding.
    pub(crate) fn apply(&self, project: &mut Project, tool: Option<ToolId>) -> Result<(), Error> {
        let (tool, edit) = match (&self.change, tool) {
            (Change::Project(change), _) => {
                change(project);
                return Ok(());
            }
            (_, None) => return Ok(()),
            (Change::Rename(name), Some(tool)) => (
                tool,
                ToolEdit::Rename { name: names::free(name, |name| project.tool_named(name).is_some()) },
            ),
            (Change::Edit(edit), Some(tool)) => (tool, ToolEdit::Schema { edit: edit.clone() }),
            (Change::Subschema(..) | Change::Tool(_), Some(tool)) => {
                let (tool, mut moves) = (project.tool_mut(tool)?, Moves::default());
                self.change_tool(tool, &mut moves)?;
                moves.update_references(&mut tool.schema.0);
                return Ok(());
            }
        };
        project.apply(&ProjectEdit::Tool { tool, edit }).map(drop)
    }

    fn change_tool(&self, tool: &mut Tool, moves: &mut Moves) -> Result<(), Error> {
        match &self.change {
            Change::Subschema(at, change) if tool.schema.pointer(at).is_some() => {
                change(&mut tool.schema.0, at, moves)
            }
            Change::Tool(change) => {
                moves.update_references(&mut tool.schema.0);
                change(tool);
                Ok(())
            }
            _ => bail!("That finding is gone"),
        }
    }
}

/// Chooses which of a finding's fixes to apply, if any.
pub(crate) type Pick<'p> = &'p dyn Fn(&LintFinding) -> Option<&Fix>;

/// Gives each of `findings` the fix that is picked, and returns those that got it.
pub(crate) fn apply_to_project(
    project: &mut Project,
    findings: &[Arc<LintFinding>],
    pick: Pick,
) -> Vec<Arc<LintFinding>> {
    let (mut by_tool, mut fixed) = (HashMap::<_, Vec<&LintFinding>>::new(), Vec::new());
    for finding in findings {
        match pick(finding) {
            Some(Fix { change: Change::Subschema(..) | Change::Tool(_), .. }) => {
                by_tool.entry(finding.tool_id).or_default().push(finding);
            }
            Some(fix) => fixed.extend(fix.apply(project, finding.tool_id).is_ok().then(|| finding.clone())),
            None => {}
        }
    }
    for tool in project.tools.iter_mut().chain(&mut project.output) {
        if let Some(own) = by_tool.remove(&Some(tool.id)) {
            let applied = apply_all(Arc::make_mut(tool), own, pick);
            fixed.extend(applied.into_iter().map(|(finding, _)| Arc::new(finding.clone())));
        }
    }
    fixed
}

/// Gives each of one tool's `findings` the fix that is picked, and returns those that
/// it applied, in the order of their pointers. A fix whose subschema an earlier one has moved is skipped,
/// and its finding comes up again in the next round.
pub(crate) fn apply_all<'a>(
    tool: &mut Tool,
    findings: impl IntoIterator<Item = &'a LintFinding>,
    pick: Pick,
) -> Vec<(&'a LintFinding, &'a Fix)> {
    let with_fix = |finding: &'a LintFinding| Some((finding, pick(finding)?));
    let mut fixes: Vec<_> = findings.into_iter().filter_map(with_fix).collect();
    // The innermost goes first, since a fix can move what is inside its schema.
    fixes.sort_by(|(a, _), (b, _)| b.pointer.cmp(&a.pointer));
    let (mut moves, mut whole_tool_fixes) = (Moves::default(), HashSet::new());
    fixes.retain(|(_, fix)| {
        let is_repeated = matches!(fix.change, Change::Tool(_)) && !whole_tool_fixes.insert(fix.kind);
        !is_repeated && fix.change_tool(tool, &mut moves).is_ok()
    });
    moves.update_references(&mut tool.schema.0);
    fixes.reverse();
    fixes
}

impl Serialize for Fix {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut fields = out.serialize_struct("Fix", 2)?;
        fields.serialize_field("title", &self.title)?;
        fields.serialize_field("safe", &self.is_safe())?;
        fields.end()
    }
}
