//! Writes edited descriptions back into the code or the documents that the tools came from.
//!
//! Nothing is run. The imported text says what the right place holds, so an edit is written only where the tool's
//! own definition takes exactly that text from. Bytes are spliced, and a file is never printed again.

mod compiled;
mod docstring;
mod document;
mod edits;
mod framework;
mod indentation;
mod index;
mod javascript;
mod literal;
mod locate;
mod places;
mod python;
mod scalar;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use framework::Modules;
use literal::Splice;
use locate::{Location, Locator, Obstacle};
use serde::Serialize;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

pub use edits::Rewording;

/// The files with these endings are searched.
pub const EXTENSIONS: [&str; 14] =
    ["py", "ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "json", "yaml", "yml", "go", "rs"];

#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    /// From the source's folder, with `/`.
    pub path: String,
    pub text: String,
}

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
    #[serde(flatten)]
    pub rewording: Rewording,
    pub file: String,
    pub line: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct LeftEdit {
    pub tool: String,
    pub pointer: Option<String>,
    pub why: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// What to ask of a person or a coding agent.
    pub instruction: String,
}

impl WritePlan {
    /// The imported versions, with the written edits made.
    pub fn applied_to(&self, imported: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
        let mut tools = imported.to_vec();
        self.written.iter().for_each(|edit| edit.rewording.apply_to(&mut tools));
        tools
    }

    /// Every edit of these tools, as left for one reason.
    pub fn leave_all(imported: &[Arc<Tool>], tools: &[Arc<Tool>], why: &str) -> Vec<LeftEdit> {
        plan(imported, tools, &[])
            .left
            .into_iter()
            .map(|edit| LeftEdit { why: why.to_owned(), ..edit })
            .collect()
    }
}

/// The edits that are left, as a task that is done once `command` succeeds.
pub fn task(left: &[LeftEdit], command: &str) -> String {
    left.iter().map(|edit| format!("{}\n\n", edit.instruction)).collect::<String>() + command
}

/// Whether any tool differs from its imported version in a way that its source should follow.
pub fn has_edits(imported: &[Arc<Tool>], tools: &[Arc<Tool>]) -> bool {
    let (rewordings, others) = edits::between(imported, tools);
    !rewordings.is_empty() || !others.is_empty()
}

pub fn plan(imported: &[Arc<Tool>], tools: &[Arc<Tool>], files: &[SourceFile]) -> WritePlan {
    let (rewordings, others) = edits::between(imported, tools);
    let known: HashSet<_> = imported.iter().map(|tool| tool.name.as_str()).collect();
    let locator = Locator::of(files, &known);
    let mut outcomes: Vec<_> = rewordings.iter().map(|rewording| locator.locate(rewording)).collect();
    refuse_shared_texts(imported, &rewordings, files, &mut outcomes);
    refuse_what_reads_back_wrongly(imported, &locator, &known, &rewordings, files, &mut outcomes);

    let changed = spliced(files, &outcomes).into_iter().map(|(number, file)| [files[number].clone(), file]);
    let mut plan = WritePlan {
        files: changed.filter(|[before, after]| before != after).collect(),
        ..WritePlan::default()
    };
    let line_of = |(number, at): Location| {
        (
            files[number].path.clone(),
            files[number].text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1,
        )
    };
    let mut leave = |tool: String, pointer: Option<String>, Obstacle { why, location }, task: String| {
        let (file, line) = location.map(line_of).unzip();
        let within = pointer
            .as_ref()
            .filter(|at| !at.is_empty())
            .map(|at| format!(", at {at} of its schema"))
            .unwrap_or_default();
        let place =
            file.as_ref().zip(line).map(|(file, line)| format!(" ({file}, line {line})")).unwrap_or_default();
        let instruction = format!("In the tool `{tool}`{place}{within}, {task}");
        plan.left.push(LeftEdit { tool, pointer, why, file, line, instruction });
    };
    for (rewording, outcome) in rewordings.into_iter().zip(outcomes) {
        match outcome {
            Ok((location, splices)) => {
                let (file, line) =
                    line_of((location.0, splices.first().map_or(location.1, |splice| splice.range.start)));
                plan.written.push(WrittenEdit { rewording, file, line });
            }
            Err(obstacle) => leave(
                rewording.tool,
                rewording.pointer,
                obstacle,
                format!("make the description:\n{}", rewording.new),
            ),
        }
    }
    for (tool, change) in others {
        let obstacle = Obstacle {
            why: format!("Only descriptions are written. {}", change.message),
            location: locator.definition(&tool),
        };
        leave(tool, change.pointer, obstacle, format!("make this change: {}.", change.message));
    }
    plan
}

type Outcome = Result<(Location, Vec<Splice>), Obstacle>;

/// In Go and Rust, one literal may serve several tools through a helper. The imported tools then have it twice.
fn refuse_shared_texts(
    imported: &[Arc<Tool>],
    rewordings: &[Rewording],
    files: &[SourceFile],
    outcomes: &mut [Outcome],
) {
    let mut uses = HashMap::<_, usize>::new();
    for tool in imported {
        let in_schema =
            walk::all(&tool.schema).into_iter().filter_map(|(_, schema)| schema["description"].as_str());
        in_schema.chain([tool.description.as_str()]).for_each(|text| *uses.entry(text).or_default() += 1);
    }
    for (rewording, outcome) in rewordings.iter().zip(outcomes) {
        if let Ok((location, _)) = *outcome
            && files[location.0].is_compiled()
            && uses.get(rewording.old.as_str()) > Some(&1)
        {
            *outcome = Err(Obstacle {
                why: "Another tool or parameter takes its text from the same literal".to_owned(),
                location: Some(location),
            });
        }
    }
}

/// Reads the files as they would be. A rewording is taken out unless it is then found with its new text, and its
/// tool's other descriptions are found as they were `before`.
fn refuse_what_reads_back_wrongly(
    imported: &[Arc<Tool>],
    before: &Locator,
    known: &HashSet<&str>,
    rewordings: &[Rewording],
    files: &[SourceFile],
    outcomes: &mut [Outcome],
) {
    let (mut after, mut broken, modules) = (files.to_vec(), HashSet::new(), Modules::of(files));
    for (number, file) in spliced(files, outcomes) {
        let is_sound = |file: &SourceFile| {
            index::outline(file, number, &modules).is_some_and(|outline| !outline.has_errors)
        };
        broken.extend((!is_sound(&file) && is_sound(&files[number])).then_some(number));
        after[number] = file;
    }
    let locator = Locator::of(&after, known);
    let written = rewordings.iter().zip(&*outcomes).filter(|(_, outcome)| outcome.is_ok());
    let replaced: HashSet<_> = written.map(|(one, _)| (&*one.tool, &*one.old)).collect();
    let reworded: HashSet<_> = replaced.iter().map(|(tool, _)| *tool).collect();
    let all =
        imported.iter().filter(|tool| reworded.contains(&*tool.name)).flat_map(|tool| edits::unchanged(tool));
    let is_lost = |one: &Rewording| {
        !replaced.contains(&(&*one.tool, &*one.old)) && before.has(one) && !locator.has(one)
    };
    let damaged: HashSet<_> = all.filter(is_lost).map(|one| one.tool).collect();
    for (rewording, outcome) in rewordings.iter().zip(outcomes) {
        let Ok((location, _)) = *outcome else { continue };
        let reads_back = files[location.0].is_compiled() || locator.has(rewording);
        let why = match reads_back && !broken.contains(&location.0) {
            false => "The text would not read back as it was written",
            true if damaged.contains(&rewording.tool) => {
                "Another description of the tool would no longer read as it does"
            }
            true => continue,
        };
        *outcome = Err(Obstacle { why: why.to_owned(), location: Some(location) });
    }
}

/// The files that the outcomes change, by their numbers. Of splices that overlap, only the first is made.
fn spliced(files: &[SourceFile], outcomes: &[Outcome]) -> Vec<(usize, SourceFile)> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for ((number, _), splices) in outcomes.iter().flatten() {
        by_file.entry(*number).or_default().extend(splices);
    }
    let splice = |(number, mut splices): (usize, Vec<&Splice>)| {
        let (SourceFile { path, text: old }, mut text, mut passed) = (&files[number], String::new(), 0);
        splices.sort_by_key(|splice| splice.range.start);
        for splice in splices {
            if let Some(between) = old.get(passed..splice.range.start) {
                text.extend([between, &splice.text]);
                passed = splice.range.end;
            }
        }
        (number, SourceFile { path: path.clone(), text: text + &old[passed..] })
    };
    by_file.into_iter().map(splice).collect()
}

impl SourceFile {
    fn is_compiled(&self) -> bool {
        self.path.ends_with(".go") || self.path.ends_with(".rs")
    }
}
