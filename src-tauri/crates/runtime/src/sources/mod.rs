//! The loop between a project and the code that its tools live in: importing by a run, refreshing and writing back.

mod writing;

use std::path::Path;
use std::sync::Arc;

use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, names};
use toolroom_model::tool::Tool;
use toolroom_project::Source;
use toolroom_sync::refresh::Refreshed;

use crate::home::Home;
use crate::input::Opened;
use crate::reader::ToolCommand;
use crate::settings::Preferences;
use crate::store::Store;
use crate::{input, mcp, store};

pub use writing::{apply, plan, replace_files};

/// How a source's tools can be had now.
pub enum Access {
    Read(Box<Imported>),
    Run { reader: ToolCommand, is_allowed: bool },
}

pub fn access(source: &Source, preferences: &Preferences) -> Result<Access, Error> {
    let allowed = preferences.readers.get(&permission_key(source));
    let Some(path) = &source.path else {
        let Some(reader) = allowed.cloned() else {
            bail!(
                "`{}` is a command that your settings do not have. Give it again with --refresh --command",
                source.name
            )
        };
        return Ok(Access::Run { reader, is_allowed: true });
    };
    // A file that holds only a literal can be read as it is, unless the user chose to run it.
    if let Some(reader) = ToolCommand::of_file(path).filter(|reader| allowed == Some(reader)) {
        return Ok(Access::Run { reader, is_allowed: true });
    }
    match input::open_file(path, None)? {
        Opened::Tools(imported) => Ok(Access::Read(imported)),
        Opened::Code(reader) => Ok(Access::Run { reader, is_allowed: false }),
        Opened::Log(log) => {
            bail!("{}: This is now {}, and not a list of tools", path.display(), log.format_name())
        }
    }
}

fn permission_key(source: &Source) -> String {
    source.path.as_ref().map_or_else(|| source.name.clone(), |path| path.display().to_string())
}

impl Preferences {
    pub fn allow(&mut self, source: &Source, reader: &ToolCommand) {
        self.readers.insert(permission_key(source), reader.clone());
    }
}

/// Runs a source file or, without one, a command. The user typed it, so it is remembered as allowed.
pub async fn run(home: &Home, reader: &ToolCommand, file: Option<&Path>) -> Result<Imported, Error> {
    let source = match file {
        Some(file) => input::source_at(file).unwrap_or_default(),
        None => {
            let known = home.preferences()?.readers;
            let name =
                names::free(&reader.name(), |name| known.get(name).is_some_and(|other| other != reader));
            Source { name, ..Source::default() }
        }
    };
    let mut imported = reader.run(&home.preferences()?.key_variables()).await?;
    let remembered = home.update(|preferences| {
        if reader.holds_secret() {
            bail!("It holds a secret, which the settings may not");
        }
        preferences.allow(&source, reader);
        Ok(())
    });
    imported
        .notes
        .extend(remembered.err().map(|why| format!("The command is not remembered for a refresh. {why}.")));
    Ok(imported.coming_from(source))
}

/// What one refresh brought.
pub struct Report {
    /// The source's or the server's.
    pub name: String,
    pub tools: Vec<Refreshed>,
    pub notes: Vec<String>,
}

/// Merges in the changes of every source and server, or of the one that `given` came from. All are read first, so
/// that a failure changes nothing.
pub async fn refresh(
    home: &Home,
    folder: &Path,
    given: Option<Imported>,
    may_run: bool,
) -> Result<Vec<Report>, Error> {
    let (document, preferences) = (Store::open(folder)?.document, home.preferences()?);
    let (mut sources, mut servers) = (Vec::new(), Vec::<(String, Vec<Arc<Tool>>)>::new());
    if let Some(imported) = given {
        let Some(source) = imported.source.clone() else {
            bail!("Only a file of tools or a command can be refreshed from")
        };
        sources.push((source, imported));
    } else {
        for source in store::read_sources(folder)? {
            let imported = match access(&source, &preferences)? {
                Access::Read(imported) => *imported,
                Access::Run { reader, is_allowed: true } => reader.run(&preferences.key_variables()).await?,
                Access::Run { reader, .. } if may_run => run(home, &reader, source.path.as_deref()).await?,
                Access::Run { reader, .. } => return Err(reader.needs_permission().within(&source.name)),
            };
            sources.push((source, imported));
        }
        for link in document.project.tools.iter().filter_map(|tool| Some(&tool.remote.as_ref()?.server)) {
            if servers.iter().all(|(listed, _)| listed != link) {
                let load = async {
                    mcp::Session::new(|| ())
                        .load(preferences.server(link)?, &Default::default(), &preferences)
                        .await
                };
                servers.push((link.clone(), load.await.map_err(|why| why.within(link))?.tools));
            }
        }
    }
    if sources.is_empty() && servers.is_empty() {
        bail!(
            "The project does not know where its tools came from. Name the file too, as in `import FILE --refresh`"
        );
    }
    store::change_folder(folder, |document, _| {
        let mut reports = Vec::new();
        for (source, imported) in sources {
            let (tools, notes) = document.refresh_from(&source, &imported.project.tools)?;
            reports.push(Report { name: source.name, tools, notes });
        }
        for (name, listed) in servers {
            let (tools, notes) = document.refresh(&name, &listed)?;
            reports.push(Report { name, tools, notes });
        }
        Ok(reports)
    })
}
