//! Writes a project's edits back into the code or the documents that its tools came from.
//!
//! Nothing is run. The files are read into one syntax (`code`), in which the tools' definitions are found (`tools`).
//! Each is walked beside its imported version, which gives the layers of code behind each subschema (`idioms`,
//! `survey`). An edit is written only where those have what was imported (`ways`), and counts only once it reads back
//! (`rounds`). Bytes are spliced, and a file is never printed again.

mod code;
mod edits;
mod idioms;
mod rounds;
mod survey;
mod task;
#[cfg(test)]
mod tests;
mod tools;
mod traces;
mod ways;

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use toolroom_model::tool::Tool;

use self::code::Program;
pub use self::code::{Code, EXTENSIONS, SourceFile};
use self::edits::Edit;
pub use self::task::task;
pub use self::traces::Traces;

/// What writing to the code does.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct WritePlan {
    pub written: Vec<WrittenEdit>,
    pub left: Vec<LeftEdit>,
    /// Each file that changes, as it is and as it will be.
    #[serde(skip)]
    pub files: Vec<[SourceFile; 2]>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct WrittenEdit {
    /// The tool's name in its source.
    pub tool: String,
    /// Into the tool's schema. It is absent for the tool's own fields.
    pub pointer: Option<String>,
    /// The keyword or the field that changes.
    pub change: String,
    pub file: String,
    pub line: usize,
    #[serde(skip)]
    edit: Edit,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct LeftEdit {
    pub tool: String,
    pub pointer: Option<String>,
    pub change: String,
    pub why: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// What to ask of a person or a coding agent.
    pub instruction: String,
    #[serde(skip)]
    edit: Edit,
    /// The tool as the code has it, and as it is wanted.
    #[serde(skip)]
    versions: [Arc<Tool>; 2],
}

/// Whether any tool differs from its imported version in a way that its source should follow. Here and below, the two
/// lists run in parallel, and the imported versions have the names that the source gives.
pub fn has_edits(imported: &[Arc<Tool>], tools: &[Arc<Tool>]) -> bool {
    !edits::between(imported, tools).is_empty()
}

/// The lists should have all the tools of the source, since those that are not edited may share a text.
pub fn plan(imported: &[Arc<Tool>], tools: &[Arc<Tool>], code: &Code) -> WritePlan {
    let edits = edits::between(imported, tools);
    let bases: Vec<_> = imported.iter().map(|tool| Tool::clone(tool)).collect();
    let (after, outcomes) = rounds::write(&Program::of(code), &bases, &edits);
    let changed = code.files.iter().enumerate().filter(|(number, file)| file.text != after.text(*number));
    let files =
        changed.map(|(number, file)| [file.clone(), file.with_text(after.text(number).to_owned())]).collect();
    let (mut plan, mut line_ends) = (WritePlan { files, ..WritePlan::default() }, HashMap::new());
    let mut place = |(number, at, _): code::syntax::NodeId| {
        let file = &code.files[number];
        let ends = line_ends
            .entry(number)
            .or_insert_with(|| file.text.match_indices('\n').map(|(end, _)| end).collect::<Vec<_>>());
        (file.path.clone(), ends.partition_point(|&end| end < at) + 1)
    };
    for (edit, outcome) in edits.into_iter().zip(outcomes) {
        let versions = [imported, tools].map(|all| all[edit.tool].clone());
        match outcome {
            Ok(node) => {
                let ((file, line), tool) = (place(node), versions[0].name.clone());
                let (pointer, change) = (edit.reported_pointer(), edit.keyword.name.clone());
                plan.written.push(WrittenEdit { tool, pointer, change, file, line, edit });
            }
            Err(obstacle) => {
                plan.left.push(LeftEdit::of(edit, versions, obstacle.why, obstacle.node.map(&mut place)))
            }
        }
    }
    plan
}

impl WritePlan {
    /// The imported versions, with the written edits made.
    pub fn applied_to(&self, imported: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
        let mut tools = imported.to_vec();
        self.written
            .iter()
            .for_each(|written| written.edit.apply(Arc::make_mut(&mut tools[written.edit.tool])));
        tools
    }

    /// All its edits, as they are left once the written ones have been put back for this reason.
    pub fn put_back(&self, imported: &[Arc<Tool>], tools: &[Arc<Tool>], why: &str) -> Vec<LeftEdit> {
        let leave = |WrittenEdit { file, line, edit, .. }: WrittenEdit| {
            let versions = [imported, tools].map(|all| all[edit.tool].clone());
            LeftEdit::of(edit, versions, why.to_owned(), Some((file, line)))
        };
        let mut left: Vec<_> =
            self.written.iter().cloned().map(leave).chain(self.left.iter().cloned()).collect();
        left.sort_by(|a, b| (a.edit.tool, &a.edit.pointer).cmp(&(b.edit.tool, &b.edit.pointer)));
        left
    }

    /// Every edit of these tools, as left for one reason.
    pub fn leave_all(imported: &[Arc<Tool>], tools: &[Arc<Tool>], why: &str) -> Vec<LeftEdit> {
        let leave = |edit: Edit| {
            let versions = [imported, tools].map(|all| all[edit.tool].clone());
            LeftEdit::of(edit, versions, why.to_owned(), None)
        };
        edits::between(imported, tools).into_iter().map(leave).collect()
    }
}

impl LeftEdit {
    fn of(edit: Edit, versions: [Arc<Tool>; 2], why: String, place: Option<(String, usize)>) -> Self {
        let tool = versions[0].name.clone();
        let located =
            place.as_ref().map(|(file, line)| format!(" ({file}, line {line})")).unwrap_or_default();
        let within =
            edit.pointer.as_ref().filter(|at| !at.is_empty()).map(|at| format!(", at {at} of its schema"));
        let instruction =
            format!("In the tool `{tool}`{located}{}, {}", within.unwrap_or_default(), edit.instruction());
        let ((file, line), change) = (place.unzip(), edit.keyword.name.clone());
        Self { tool, pointer: edit.reported_pointer(), change, why, file, line, instruction, edit, versions }
    }
}
