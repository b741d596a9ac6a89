//! The loop between a project and wherever its tools live: finding a way to read them, importing, refreshing, watching
//! and writing back. A file, a folder, a command and an MCP server differ only in their [`Way`].

mod changes;
mod check;
mod place;
mod reading;
mod repository;
mod scan;
mod servers;
mod typed;
mod watch;
mod way;
mod writing;

use std::path::Path;

use toolroom_json::{Error, bail};
use toolroom_project::Clash;
use toolroom_sync::links::Report;

use crate::home::Home;
use crate::store;

pub use changes::FileChanges;
pub use check::Written;
pub use place::ways_to;
pub use reading::Reading;
pub use repository::{is_repository, read_repository, ways_into};
pub use typed::TypedServer;
pub use watch::Watched;
pub use way::Way;
pub use writing::{Applied, Writing, apply, done_when};

/// Makes a project in `folder`, or adds to the one there. With `only_changes`, a source that the project knows is
/// refreshed instead. It gives how many tools came in, and notes.
pub fn import_into(
    home: &Home,
    mut reading: Reading,
    clash: Clash,
    only_changes: bool,
    folder: &Path,
) -> Result<(usize, Vec<String>), Error> {
    let preferences = home.preferences()?;
    let (count, mut notes) = store::change_or_create(folder, |document, trees| {
        reading.recognise(&document.sources, &preferences, false);
        reading.count_instructions(&document.project.setup(&preferences.models(), None, None));
        if only_changes && reading.is_known(&document.sources) {
            let Report { source, tools, notes, .. } = reading.refresh(document)?;
            let changes = tools.iter().flat_map(|tool| tool.describe(&source));
            return Ok((reading.imported.project.tools.len(), notes.into_iter().chain(changes).collect()));
        }
        reading.add(document, trees, clash)
    })?;
    notes.extend(reading.note_on_instructions());
    notes.extend(remember(home, &reading));
    Ok((count, notes))
}

/// Merges in the changes of every source, or of the one that is `given`. All are read first, so that a failure changes
/// nothing. Each of `renamed` is a tool that its source no longer has, with the new tool that it has become.
pub async fn refresh(
    home: &Home,
    folder: &Path,
    given: Option<Reading>,
    may_run: bool,
    renamed: &[(String, String)],
) -> Result<Vec<Report>, Error> {
    let preferences = home.preferences()?;
    let mut readings = Vec::from_iter(given);
    if readings.is_empty() {
        for source in store::read_sources(folder)? {
            let way = Way::to(&source, &preferences)?;
            let way = if may_run && source.server.is_none() { way.allowed() } else { way };
            readings.push(way.read(&preferences).await.map_err(|why| why.within(&source.name))?);
        }
    }
    if readings.is_empty() {
        bail!(
            "The project does not know where its tools came from. Name the file too, as in `import FILE --refresh`"
        );
    }
    let mut reports = store::change_folder(folder, |document, _| {
        let mut reports = Vec::new();
        // A tool that has moved from one source to another must be missed before it is found.
        readings.sort_by_key(|reading| {
            reading.way.source.tools.iter().all(|name| reading.imported.project.tool_named(name).is_some())
        });
        for reading in &mut readings {
            reading.recognise(&document.sources, &preferences, true);
            reading.count_instructions(&document.project.setup(&preferences.models(), None, None));
            reports.push(reading.refresh(document)?);
        }
        for (old, new) in renamed {
            let Report { source, tools, .. } = document.links().relink(old, new)?;
            for report in reports.iter_mut().filter(|report| report.source == source) {
                report.tools.retain(|tool| tool.name != *old && tool.name != *new);
                report.tools.extend_from_slice(&tools);
            }
        }
        Ok(reports)
    })?;
    for (report, reading) in reports.iter_mut().zip(&readings) {
        report.notes.extend(remember(home, reading));
    }
    Ok(reports)
}

/// Keeps in the settings what was allowed, or gives a note on why not.
fn remember(home: &Home, reading: &Reading) -> Option<String> {
    let remembered =
        reading.way.runs_something().then(|| home.update(|preferences| reading.way.remember_in(preferences)));
    remembered?.err().map(|why| format!("{why}."))
}
