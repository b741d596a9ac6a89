//! The files and commands that the tools came from, and the dialogs that read from and write to them.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use toolroom_project::Source;
use toolroom_runtime::reader::is_code;

use crate::session::OpenProject;
use crate::session::sources::{Run, SourceRunView};
use crate::session::write_back::WriteView;

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(super) struct SourcesView {
    all: Vec<SourceItem>,
    run: Option<SourceRunView>,
    write: Option<Arc<WriteView>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct SourceItem {
    name: String,
    /// Where its edits are written: a document itself, or the folder of code, which may import its tools.
    write_to: Option<PathBuf>,
    has_changed: bool,
}

pub(super) fn build(OpenProject { document, sources, .. }: &OpenProject) -> SourcesView {
    let item = |Source { name, path, .. }: &Source| SourceItem {
        name: name.clone(),
        write_to: path
            .as_deref()
            .and_then(|path| if is_code(path) { path.parent() } else { Some(path) })
            .map(PathBuf::from),
        has_changed: path.as_ref().is_some_and(|path| sources.changed.contains(path)),
    };
    SourcesView {
        all: document.sources.iter().map(item).collect(),
        run: sources.run.as_ref().map(Run::view),
        write: sources.write_back.as_ref().map(|shown| shown.view.clone()),
    }
}
