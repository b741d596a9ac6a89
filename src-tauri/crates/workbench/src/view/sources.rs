//! The files, commands and servers that the tools came from, and the dialogs that read from and write to them.

use std::sync::Arc;

use serde::Serialize;
use toolroom_project::Source;

use super::Context;
use crate::session::sources::{Run, SourceRunView, label};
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
    /// What the user calls it.
    label: String,
    /// What the project's tools call its MCP server.
    server: Option<String>,
    /// Its files have changed since it was read.
    has_changed: bool,
    /// Its server says that its tools have changed.
    has_announced: bool,
    /// Edits are written to its code, and it has not yet been seen to give them.
    is_unconfirmed: bool,
}

pub(super) fn build(Context { app, project, .. }: Context) -> SourcesView {
    let sources = &project.sources;
    let item = |source: &Source| {
        let server = source.server.as_ref().and_then(|link| app.preferences().server(link).ok());
        let session = server.and_then(|server| app.servers.sessions.get(&server.id));
        SourceItem {
            name: source.name.clone(),
            label: label(source, app),
            server: source.server.clone(),
            has_changed: sources.watching.changed.contains(&source.name),
            has_announced: session.is_some_and(|session| session.traffic.tools_changed()),
            is_unconfirmed: !source.unconfirmed.is_empty(),
        }
    };
    SourcesView {
        all: project.document.sources.iter().map(item).collect(),
        run: sources.run.as_ref().and_then(Run::view),
        write: sources.write_back.as_ref().map(|shown| shown.view.clone()),
    }
}
