//! Makes a write, and holds it to what the sources then give. What fails that check is put back.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use toolroom_json::{Error, names};
use toolroom_model::tool::{Link, Tool};
use toolroom_project::Source;
use toolroom_sync::read_back::{Mismatch, ReadBack, Versions};
use toolroom_sync::write_back::WritePlan;

use super::changes::{FileChanges, Tentative};
use super::writing::Part;
use super::{Way, Writing};
use crate::document::Document;
use crate::reader::{advice, is_code};
use crate::settings::Preferences;
use crate::tasks::blocking;

/// A write that has been made, as far as it passed its check.
#[derive(Default)]
pub struct Written {
    pub plan: WritePlan,
    pub files: FileChanges,
    /// How the check went, in sentences.
    pub notes: Vec<String>,
    /// Whether everything that was planned was written, and read back.
    pub is_confirmed: bool,
    pub has_put_back: bool,
    /// Each imported version that has changed, as it was and is, and whether its source was seen to give it.
    versions: Vec<(Arc<Tool>, Arc<Tool>, bool)>,
    /// The folders that turned out to hold the code of sources which knew none.
    code: Vec<(String, PathBuf)>,
}

/// A source that can be read, and what it gave before the write.
struct Witness {
    source: Source,
    way: Way,
    before: Vec<Arc<Tool>>,
}

enum Failure {
    /// Only these tools, which were edited, came out wrong.
    Of(Vec<Mismatch>),
    Whole(String),
}

/// The tools that their sources have given as they were written, and notes on the other sources.
#[derive(Default)]
struct Passed {
    confirmed: HashSet<Link>,
    notes: Vec<String>,
}

impl Writing {
    /// Dropping the future puts the files back.
    pub async fn carry_out(&self, preferences: &Preferences) -> Result<Written, Error> {
        let (mut written, mut made, mut parts) = (Written::default(), Vec::new(), Vec::new());
        for part in self.parts.iter().cloned() {
            let has_work = !part.plan.written.is_empty();
            parts.push(if has_work { written.write(part, preferences, &mut made).await? } else { part });
        }
        (written.plan, written.files) = (Self { parts }.plan(), Tentative::keep(made));
        let confirmed = written.versions.iter().filter(|(.., is_confirmed)| *is_confirmed).count();
        written.is_confirmed = confirmed == written.versions.len() && !written.has_put_back;
        written.notes.extend((confirmed > 0).then(|| {
            match written.is_confirmed && written.plan.left.is_empty() {
                true => "The tools were read again, and now match the project's edits.".to_owned(),
                false => {
                    format!("Read again, {} changed just as was written.", names::counted(confirmed, "tool"))
                }
            }
        }));
        Ok(written)
    }
}

impl Written {
    pub fn record_in(&self, document: &mut Document) {
        for (was, is, is_confirmed) in &self.versions {
            document.links().record_written(was, is, *is_confirmed);
        }
        for (name, folder) in &self.code {
            document
                .sources
                .iter_mut()
                .filter(|source| source.name == *name)
                .for_each(|source| source.code = Some(folder.clone()));
        }
    }

    /// Gives the part with the plan that was made in the end.
    async fn write(
        &mut self,
        mut part: Part,
        preferences: &Preferences,
        made: &mut Vec<Tentative>,
    ) -> Result<Part, Error> {
        let (witnesses, unread) = part.witnesses(preferences).await;
        let (mut left, mut is_first_try) = (Vec::new(), true);
        while !part.plan.written.is_empty() {
            let files = FileChanges::of(&part.root(), &part.plan.files).make_tentatively()?;
            let failure = match part.check(&witnesses, preferences).await {
                Ok(Passed { confirmed, notes }) => {
                    made.push(files);
                    self.notes.extend(unread.iter().cloned().chain(notes));
                    self.keep(&part, &confirmed);
                    break;
                }
                Err(failure) => failure,
            };
            files.put_back()?;
            self.has_put_back = true;
            match failure {
                Failure::Of(mismatches) if std::mem::take(&mut is_first_try) => {
                    for Mismatch { tool, how } in &mismatches {
                        let why = format!(
                            "It was put back, because the tool did not read back as it was written: {how}"
                        );
                        let all = part.plan.put_back(&part.imported, &part.tools, &why);
                        left.extend(all.into_iter().filter(|edit| edit.tool == *tool));
                    }
                    let is_wrong =
                        |base: &Arc<Tool>| mismatches.iter().any(|mismatch| mismatch.tool == base.name);
                    for (base, own) in
                        part.imported.iter().zip(&mut part.tools).filter(|(base, _)| is_wrong(base))
                    {
                        own.clone_from(base);
                    }
                    self.notes.push(format!("Some edits were put back. {}.", described(&mismatches)));
                    part = blocking(move || part.planned()).await??;
                }
                Failure::Of(mismatches) => self.give_up(&mut part, &described(&mismatches)),
                Failure::Whole(why) => self.give_up(&mut part, &why),
            }
        }
        part.plan.left.extend(left);
        Ok(part)
    }

    fn give_up(&mut self, part: &mut Part, why: &str) {
        self.notes.push(format!("The files were put back. {}.", why.trim_end_matches('.')));
        let cause = format!(
            "It was put back. {}",
            why.lines().next().unwrap_or_default().trim_end_matches(['.', ':'])
        );
        let left = part.plan.put_back(&part.imported, &part.tools, &cause);
        part.plan = WritePlan { left, ..WritePlan::default() };
    }

    fn keep(&mut self, part: &Part, confirmed: &HashSet<Link>) {
        for (was, is) in
            part.imported.iter().zip(part.plan.applied_to(&part.imported)).filter(|(was, is)| *was != is)
        {
            let source =
                part.sources.iter().map(|(source, _)| source).find(|source| source.name_for(was).is_some());
            if let Some(source) = source.filter(|source| source.path.is_none() && source.code.is_none()) {
                self.code.extend(part.place.clone().map(|place| (source.name.clone(), place)));
            }
            self.versions.push((
                was.clone(),
                is,
                was.link.as_ref().is_some_and(|link| confirmed.contains(link)),
            ));
        }
    }
}

impl Part {
    /// Reads the sources that may be read, and says of the others that their write is not checked.
    async fn witnesses(&self, preferences: &Preferences) -> (Vec<Witness>, Vec<String>) {
        let (mut witnesses, mut notes) = (Vec::new(), Vec::new());
        for (source, way) in &self.sources {
            let outcome = match way {
                Ok(way) if way.is_allowed() => way.read(preferences).await,
                Ok(_) => Err(Error::new("Toolroom is not allowed to run this code")),
                Err(why) => Err(why.clone()),
            };
            match outcome {
                Ok(read) => witnesses.push(Witness {
                    source: source.clone(),
                    way: read.way,
                    before: read.imported.project.tools,
                }),
                Err(why) => notes.push(format!(
                    "The write is not checked, since {} could not be read before it. {}.",
                    source.name,
                    why.to_string().trim_end_matches('.')
                )),
            }
        }
        notes.extend(
            self.sources
                .is_empty()
                .then(|| "The write is not checked, since these tools have no source.".to_owned()),
        );
        (witnesses, notes)
    }

    async fn check(&self, witnesses: &[Witness], preferences: &Preferences) -> Result<Passed, Failure> {
        let (applied, mut passed, mut mismatches) =
            (self.plan.applied_to(&self.imported), Passed::default(), Vec::new());
        for Witness { source, way, before } in witnesses {
            let no_longer_loads =
                |why| Failure::Whole(format!("With them, {} no longer loads.\n{why}", source.name));
            let after = way.read(preferences).await.map_err(no_longer_loads)?.imported.project.tools;
            let own = |tools: &[Arc<Tool>]| -> Vec<_> {
                tools.iter().filter(|tool| source.name_for(tool).is_some()).cloned().collect()
            };
            let (imported, written) = (own(&self.imported), own(&applied));
            let versions = Versions { imported: &imported, written: &written, before, after: &after };
            match versions.judge().map_err(|why| Failure::Whole(why.to_string()))? {
                ReadBack::AsWritten => {
                    passed.confirmed.extend(after.iter().map(|tool| source.link(&tool.name)))
                }
                ReadBack::Unchanged => passed.notes.push(self.why_unchanged(source, way)?),
                ReadBack::Wrong(found) => {
                    let is_edited = |name: &str| {
                        imported.iter().zip(&written).any(|(was, is)| was.name == name && was != is)
                    };
                    if found.iter().any(|mismatch| !is_edited(&mismatch.tool)) {
                        return Err(Failure::Whole(described(&found)));
                    }
                    mismatches.extend(found);
                }
            }
        }
        if mismatches.is_empty() { Ok(passed) } else { Err(Failure::Of(mismatches)) }
    }

    /// A source that runs a build shows nothing until it is built again. One that runs the very code that was searched
    /// should have shown the change, so that went into a place which does not count.
    fn why_unchanged(&self, source: &Source, way: &Way) -> Result<String, Failure> {
        let (name, root, entries) = (&source.name, self.root(), way.entries());
        let is_direct = |entry: &PathBuf| {
            let is_built = entry
                .strip_prefix(&root)
                .map_or(true, |own| own.ancestors().any(super::place::is_build_folder));
            !is_built && (is_code(entry) || !way.runs_something())
        };
        let step = match advice::build_command(&root).filter(|_| !entries.is_empty()) {
            Some(command) => format!("Run `{command}` in {}", root.display()),
            None if entries.first().is_some_and(is_direct) => {
                return Err(Failure::Whole(format!(
                    "{name} does not take its tools from the places that were written"
                )));
            }
            None => "Build, install or deploy it".to_owned(),
        };
        Ok(format!(
            "A build is needed before {name} gives the change, so the write is not checked yet. {step}, and then refresh. Your edits stay meanwhile."
        ))
    }
}

fn described(mismatches: &[Mismatch]) -> String {
    const SHOWN: usize = 3;
    let each = mismatches.iter().take(SHOWN).map(|Mismatch { tool, how }| format!("`{tool}`: {how}"));
    let more = (mismatches.len() > SHOWN).then(|| format!("and {} more", mismatches.len() - SHOWN));
    format!(
        "Read again, the tools differed in ways that were not asked for. {}",
        each.chain(more).collect::<Vec<_>>().join("; ")
    )
}
