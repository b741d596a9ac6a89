//! Works out what writing a project's edits would change, in each place where its tools are defined.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_json::{Error, bail};
use toolroom_model::tool::Tool;
use toolroom_project::Source;
use toolroom_sync::links::{self, Pair};
use toolroom_sync::write_back;
use toolroom_sync::write_back::WritePlan;

use super::{Way, place, scan};
use crate::document::Document;
use crate::files::at;
use crate::home::Home;
use crate::reader::advice;
use crate::settings::Preferences;
use crate::store::Store;
use crate::{files, input, server, store};

const NO_PLACE: &str = "The project does not know where its code is";

/// A write that is planned and not yet made.
#[derive(Clone, Default)]
pub struct Writing {
    pub(super) parts: Vec<Part>,
}

/// The share of one folder or document.
#[derive(Clone, Default)]
pub(super) struct Part {
    /// Absent for the tools whose code is not known.
    pub(super) place: Option<PathBuf>,
    /// Each with the way to read it, or why there is none.
    pub(super) sources: Vec<(Source, Result<Way, Error>)>,
    /// These two run in parallel, under the names that the sources have.
    pub(super) imported: Vec<Arc<Tool>>,
    pub(super) tools: Vec<Arc<Tool>>,
    pub(super) plan: WritePlan,
}

/// What `toolroom apply` did, or would do.
pub struct Applied {
    /// An edit that was put back is among those that are left.
    pub plan: WritePlan,
    /// How the check went.
    pub notes: Vec<String>,
    /// The edits that are left, as Markdown.
    pub task: String,
}

/// `toolroom apply`. What is written becomes the project's imported version.
pub async fn apply(
    home: &Home,
    project: &Path,
    source: Option<&Path>,
    is_dry_run: bool,
) -> Result<Applied, Error> {
    let Some(folder) = store::folder_of(project) else {
        bail!("{} is not a project's folder", project.display())
    };
    let (mut document, preferences) = (Store::open(&folder)?.document, home.preferences()?);
    let in_source = source.filter(|path| document.imported.is_empty() && path.is_file());
    let in_source =
        in_source.and_then(|path| input::import_file(path, None).ok()).unwrap_or_default().project.tools;
    document.recover_import(&in_source);
    if document.imported.is_empty() {
        bail!(
            "{0} has no imported tools, so there is nothing to find its edits by. To link it to its code and keep \
             its edits, run `toolroom import FILE --refresh -o {0}`",
            project.display()
        );
    }
    let writing = Writing::of(&document, source, &preferences)?;
    let (mut plan, mut notes) = (writing.plan(), Vec::new());
    if !is_dry_run && !plan.written.is_empty() {
        let written = writing.carry_out(&preferences).await?;
        let recorded = store::change_folder(&folder, |document, _| {
            document.recover_import(&in_source);
            written.record_in(document);
            Ok(())
        });
        recorded.or_else(|why| written.files.reversed().make().and(Err(why)))?;
        (plan, notes) = (written.plan, written.notes);
    }
    if !writing.has_place() && !plan.left.is_empty() {
        notes.push(format!("{NO_PLACE}. Give its folder with --source."));
    }
    Ok(Applied {
        task: write_back::task(&plan.left, &done_when(&folder, &document, &preferences)),
        plan,
        notes,
    })
}

/// The command that succeeds once the code has all of the project's edits.
pub fn done_when(folder: &Path, document: &Document, preferences: &Preferences) -> String {
    let quoted = |words: &[String]| server::join(words).unwrap_or_default();
    let project = quoted(&[folder.display().to_string()]);
    // Only a project that holds just one source's tools, under that source's names, can be compared with it directly.
    let is_whole = |source: &Source| {
        let is_own = |base: &Arc<Tool>| source.name_for(base) == Some(&base.name);
        links::untaken(source, &document.project).is_empty()
            && document.imported.iter().all(is_own)
            && document.project.tools.iter().all(|tool| tool.link.is_some())
    };
    let ways = Vec::from_iter(document.sources.iter().filter_map(|source| Way::to(source, preferences).ok()));
    let builds = ways
        .iter()
        .filter(|way| way.entries().iter().any(|entry| entry.ancestors().any(place::is_build_folder)));
    let build = |way: &Way| {
        let folder = place::of(&way.source, Some(way))?;
        Some(format!(
            "(cd {} && {}) && ",
            quoted(&[folder.display().to_string()]),
            advice::build_command(&folder)?
        ))
    };
    let compare = match ways.first().filter(|way| is_whole(&way.source)).and_then(Way::arguments) {
        Some(source) => format!("toolroom diff {project} {} --exit-code", quoted(&source)),
        None if document.sources.is_empty() => {
            format!("toolroom diff {project} FILE_WITH_THE_TOOLS --run --exit-code")
        }
        None => format!("toolroom import --refresh -o {project} && toolroom diff {project} --exit-code"),
    };
    builds.filter_map(build).chain([compare]).collect()
}

impl Writing {
    /// With `chosen`, all is written there, wherever the project knows its sources to be. This runs nothing.
    pub fn of(document: &Document, chosen: Option<&Path>, preferences: &Preferences) -> Result<Self, Error> {
        let chosen = chosen.map(|path| dunce::canonicalize(path).map_err(at(path))).transpose()?;
        let mut pairs = links::pairs(&document.imported, &document.project.tools);
        // The engine must know who else uses a text, also among the tools that the user has deleted.
        let present: HashSet<_> = document.project.tools.iter().map(|tool| &tool.link).collect();
        let deleted: Vec<_> = document
            .imported
            .iter()
            .filter(|base| base.link.is_some() && !present.contains(&base.link))
            .cloned()
            .collect();
        pairs.extend(links::pairs(&deleted, &deleted));

        let mut parts = BTreeMap::<_, Part>::new();
        for source in &document.sources {
            let way = Way::to(source, preferences);
            let place = chosen
                .clone()
                .or_else(|| place::of(source, way.as_ref().ok()).map(|place| files::real_path(&place)));
            let part = parts.entry(place).or_default();
            part.add(pairs.extract_if(.., |pair| source.name_for(&pair.imported).is_some()));
            part.sources.push((source.clone(), way));
        }
        parts.entry(chosen).or_default().add(pairs);
        let planned = |(place, part): (_, Part)| Part { place, ..part }.planned();
        let edited = parts.into_iter().filter(|(_, part)| write_back::has_edits(&part.imported, &part.tools));
        Ok(Self { parts: edited.map(planned).collect::<Result<_, _>>()? })
    }

    pub fn places(&self) -> impl Iterator<Item = &PathBuf> {
        self.parts.iter().filter_map(|part| part.place.as_ref())
    }

    pub fn has_place(&self) -> bool {
        self.places().next().is_some()
    }

    /// That of all the places together.
    pub fn plan(&self) -> WritePlan {
        let mut whole = WritePlan::default();
        for WritePlan { written, left, files } in self.parts.iter().map(|part| part.plan.clone()) {
            whole.written.extend(written);
            whole.left.extend(left);
            whole.files.extend(files);
        }
        whole
    }
}

impl Part {
    fn add(&mut self, pairs: impl IntoIterator<Item = Pair>) {
        for Pair { imported, tool } in pairs {
            self.imported.push(imported);
            self.tools.push(tool);
        }
    }

    /// The folder that the plan's paths start at.
    pub(super) fn root(&self) -> PathBuf {
        let place = self.place.clone().unwrap_or_default();
        place.parent().filter(|_| place.is_file()).unwrap_or(&place).to_owned()
    }

    pub(super) fn planned(mut self) -> Result<Self, Error> {
        let all_left = |why: &str| WritePlan {
            left: WritePlan::leave_all(&self.imported, &self.tools, why),
            ..WritePlan::default()
        };
        self.plan = match &self.place {
            None => all_left(NO_PLACE),
            Some(place) if !place.exists() => all_left(&place::missing(place).to_string()),
            Some(place) => {
                let entries: Vec<_> =
                    self.sources.iter().flat_map(|(_, way)| way.iter().flat_map(Way::entries)).collect();
                write_back::plan(
                    &self.imported,
                    &self.tools,
                    &scan::read_code(place, &self.root(), &entries, &self.imported)?,
                )
            }
        };
        Ok(self)
    }
}
