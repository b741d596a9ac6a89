//! How a source's tools can be had on this computer. A project holds only the source; the command comes from the user's
//! settings, or from a file that the user has yet to allow.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use toolroom_formats::import::Imported;
use toolroom_json::{Error, bail, names};
use toolroom_model::secret;
use toolroom_project::Source;

use super::{Reading, place, repository};
use crate::input::Opened;
use crate::mcp::{Listing, Session};
use crate::reader::{ToolCommand, advice};
use crate::server::Server;
use crate::settings::Preferences;
use crate::tasks::blocking;
use crate::{child, files, input};

/// What a variable holds that must be set for the tools to be listed, and is not.
const STAND_IN: &str = "toolroom-offline";
/// How many variables get one.
const MOST_RETRIES: usize = 3;

/// A source with the means to read it.
#[derive(Clone)]
pub struct Way {
    pub source: Source,
    /// Why it is offered, in a few words.
    pub about: String,
    pub(super) reader: Reader,
    is_allowed: bool,
    /// The variables that hold a placeholder while it runs.
    stand_ins: Vec<String>,
}

#[derive(Clone)]
pub(super) enum Reader {
    Document(PathBuf),
    Command(ToolCommand),
    /// One that is not from the settings may still hold its secrets.
    Server(Box<Server>),
}

impl Way {
    /// For one of a project's sources.
    pub fn to(source: &Source, preferences: &Preferences) -> Result<Self, Error> {
        let way = match (&source.path, &source.server) {
            (Some(path), _) if !path.exists() => return Err(place::missing(path)),
            (Some(path), _) => Self::of_path(path, preferences)?,
            (_, Some(link)) => Self::of_server(preferences.server(link)?.clone()),
            _ => match preferences.readers.get(&source.name) {
                Some(command) => Self::new(Source::default(), Reader::Command(command.clone()), true),
                None => bail!(
                    "`{}` is a command that your settings do not have. Give it again with --refresh --command",
                    source.name
                ),
            },
        };
        Ok(Self {
            source: Source { code: source.code.clone().or(way.source.code.clone()), ..source.clone() },
            ..way
        })
    }

    /// For a file, or for the files in a folder that define tools.
    pub fn of_path(path: &Path, preferences: &Preferences) -> Result<Self, Error> {
        if path.is_dir() {
            let files = repository::tool_files(path);
            let way = ToolCommand::of_files(path, &files)
                .and_then(|command| Self::of_code(path, command, preferences));
            return way.ok_or("No file in it defines tools").map_err(files::at(path));
        }
        // A file that holds only a literal can be read as it is, unless the user chose to run it.
        match Self::running(path, preferences) {
            Some(way) if way.is_allowed || matches!(input::open_file(path, None), Ok(Opened::Code(_))) => {
                Ok(way)
            }
            _ => Self::of_document(path).ok_or("It is not a file").map_err(files::at(path)),
        }
    }

    /// There is none unless the file is Python, TypeScript or JavaScript.
    pub fn running(file: &Path, preferences: &Preferences) -> Option<Self> {
        Self::of_code(file, ToolCommand::of_file(file)?, preferences)
    }

    pub(super) fn of_code(path: &Path, command: ToolCommand, preferences: &Preferences) -> Option<Self> {
        let source = input::source_at(path)?;
        let is_allowed = preferences.readers.get(&permission_key(&source)) == Some(&command);
        Some(Self::new(source, Reader::Command(command), is_allowed))
    }

    pub(super) fn of_document(path: &Path) -> Option<Self> {
        let source = input::source_at(path)?;
        Some(Self::new(source.clone(), Reader::Document(source.path?), true))
    }

    /// The user has typed it, which allows it.
    pub fn of_command(typed: &str, preferences: &Preferences) -> Result<Self, Error> {
        let command = ToolCommand::typed(typed)?;
        let is_taken = |name: &str| preferences.readers.get(name).is_some_and(|other| *other != command);
        let (name, code) =
            (names::free(&command.name(), is_taken), place::code_of(&command.words, &command.directory));
        Ok(Self::new(Source { name, code, ..Source::default() }, Reader::Command(command), true))
    }

    /// A server without an id gets one from the name that it gives.
    pub fn of_server(server: Server) -> Self {
        let code = server.command().and_then(|(words, directory)| place::code_of(&words, &directory));
        let source =
            Source { name: server.id.clone(), server: Some(server.id.clone()), code, ..Source::default() };
        let is_allowed = server.is_allowed();
        Self::new(source, Reader::Server(Box::new(server)), is_allowed)
    }

    fn new(source: Source, reader: Reader, is_allowed: bool) -> Self {
        Self { source, about: String::new(), reader, is_allowed, stand_ins: Vec::new() }
    }

    pub(super) fn because(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }

    /// Call this only once the user has seen or typed what runs.
    pub fn allowed(self) -> Self {
        Self { is_allowed: true, ..self }
    }

    /// The code gets no key from these variables.
    pub fn withholding(self, variables: &[String]) -> Self {
        Self { stand_ins: variables.to_vec(), ..self }
    }

    pub fn is_allowed(&self) -> bool {
        self.is_allowed
    }

    pub fn runs_something(&self) -> bool {
        !matches!(self.reader, Reader::Document(_))
    }

    pub fn server(&self) -> Option<&Server> {
        if let Reader::Server(server) = &self.reader { Some(server) } else { None }
    }

    /// All that decides what runs, with a placeholder for each secret.
    pub fn shown(&self) -> String {
        match &self.reader {
            Reader::Document(path) => path.display().to_string(),
            Reader::Command(command) => {
                format!("{}\nin the folder {}", command.command(), command.directory.display())
            }
            Reader::Server(server) => {
                let mut server = Server::clone(server);
                server.take_secrets().map_or_else(|why| why.to_string(), |_| server.shown())
            }
        }
    }

    /// The arguments with which a command of Toolroom's reads it. There are none for a command, or a server with secrets.
    pub(super) fn arguments(&self) -> Option<Vec<String>> {
        let Reader::Server(server) = &self.reader else {
            let path = self.source.path.as_ref()?.display().to_string();
            return Some(
                [path].into_iter().chain(self.runs_something().then(|| "--run".to_owned())).collect(),
            );
        };
        let is_plain =
            server.variables.trim().is_empty() && server.labels().is_empty() && !holds_secret(server);
        let folder = ["--cwd", &server.directory].into_iter().filter(|_| !server.directory.is_empty());
        is_plain.then(|| ["--mcp", &server.target].into_iter().chain(folder).map(str::to_owned).collect())
    }

    /// The files that it reads or starts.
    pub(super) fn entries(&self) -> Vec<PathBuf> {
        match &self.reader {
            Reader::Document(path) => vec![path.clone()],
            Reader::Command(command) => place::entries(&command.words, &command.directory),
            Reader::Server(server) => server
                .command()
                .map(|(words, directory)| place::entries(&words, &directory))
                .unwrap_or_default(),
        }
    }

    /// Keeps it in the settings as allowed, so that a refresh need not ask.
    pub fn remember_in(&self, preferences: &mut Preferences) -> Result<(), Error> {
        match &self.reader {
            Reader::Document(_) => {}
            Reader::Command(command) if command.holds_secret() => {
                bail!(
                    "The command is not remembered for a refresh. It holds a secret, which the settings may not"
                )
            }
            Reader::Command(command) => {
                drop(preferences.readers.insert(permission_key(&self.source), command.clone()))
            }
            Reader::Server(server) if holds_secret(server) => bail!(
                "To refresh it or run calls from the window, add the server under MCP servers as `{}`: its secrets are not kept from here",
                server.id
            ),
            Reader::Server(server) => {
                let Server { signed_in, instructions, .. } = Server::clone(server);
                let allowed = Some(server.shown());
                match preferences.servers.iter_mut().find(|known| known.id == server.id) {
                    Some(known) if known.shown() == server.shown() => {
                        *known = Server { allowed, signed_in, instructions, ..known.clone() }
                    }
                    Some(_) => {}
                    None => preferences.servers.push(Server { allowed, ..Server::clone(server) }),
                }
            }
        }
        Ok(())
    }

    /// Dropping the future ends whatever it has started.
    pub async fn read(&self, preferences: &Preferences) -> Result<Reading, Error> {
        self.read_through(Arc::new(Session::new(|| ())), preferences).await
    }

    /// A server stays running in `session`.
    pub async fn read_through(
        &self,
        session: Arc<Session>,
        preferences: &Preferences,
    ) -> Result<Reading, Error> {
        let (mut way, mut outcome) = (self.clone(), self.try_reading(&session, preferences).await);
        for _ in 0..MOST_RETRIES {
            let Some(lacking) = outcome.as_ref().err().and_then(|why| way.lacking(&why.to_string())) else {
                break;
            };
            way.stand_ins.push(lacking);
            // No call may reach a server that has a stand-in for its key.
            outcome = way.try_reading(&Session::new(|| ()), preferences).await;
        }
        let (mut imported, listing) = outcome?;
        let added = way.stand_ins.split_off(self.stand_ins.len());
        imported.notes.extend((!added.is_empty()).then(|| {
            format!(
                "It does not start without {}, so its tools were read with a placeholder there.",
                names::listed(&added)
            )
        }));
        if let (Reader::Server(server), Some(listing)) = (&mut way.reader, &listing)
            && server.id.is_empty()
        {
            server.id = preferences.free_server_id(&listing.name);
            (way.source.name, way.source.server) = (server.id.clone(), Some(server.id.clone()));
        }
        Ok(Reading { imported: imported.coming_from(way.source.clone()), way, listing, succeeds: None })
    }

    async fn try_reading(
        &self,
        session: &Session,
        preferences: &Preferences,
    ) -> Result<(Imported, Option<Listing>), Error> {
        match &self.reader {
            Reader::Document(path) => {
                let path = path.clone();
                Ok((blocking(move || input::import_file(&path, None)).await??, None))
            }
            Reader::Command(command) if !self.is_allowed => Err(command.needs_permission()),
            Reader::Command(command) => Ok((
                command.run(&[preferences.key_variables(), self.stand_ins.clone()].concat()).await?,
                None,
            )),
            Reader::Server(server) => {
                let mut server = Server::clone(server);
                server.command().map_or(Ok(()), |(words, folder)| advice::check_built(&words, &folder))?;
                let secrets = server.take_secrets()?;
                let unset: Vec<_> = self
                    .stand_ins
                    .iter()
                    .filter(|name| !server.is_remote() && !sets(&server, name))
                    .collect();
                server.variables.extend(unset.iter().map(|name| format!("\n{name}={STAND_IN}")));
                server.allowed = self.is_allowed.then(|| server.shown());
                let mut listing = session.load(&server, &secrets, preferences).await.map_err(|why| {
                    let Some((_, folder)) = server.command().filter(|_| self.is_allowed) else { return why };
                    let advice = advice::for_errors(&why.to_string(), &folder);
                    Error::new(format!("{why}\n{}", advice.as_deref().unwrap_or(advice::FOR_SERVERS)))
                })?;
                let mut imported =
                    Imported { notes: std::mem::take(&mut listing.notes), ..Imported::default() };
                imported.project.tools = std::mem::take(&mut listing.tools);
                Ok((imported, Some(listing)))
            }
        }
    }

    /// A variable for a key that a failure names, and that the code did not get. Listing tools seldom uses a key.
    fn lacking(&self, failure: &str) -> Option<String> {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b|--[a-z]+(?:-[a-z]+)+")
                .expect("the pattern is valid")
        });
        let variables = child::variables();
        let is_lacking = |name: &String| {
            let is_passed_on = variables.get(name).is_some_and(|value| !secret::holds_key(name, value));
            let is_ours_to_set = match &self.reader {
                Reader::Document(_) => false,
                Reader::Command(command) => command.script.is_some(),
                Reader::Server(server) => self.is_allowed && !server.is_remote() && !sets(server, name),
            };
            is_ours_to_set
                && secret::may_be_secret(name)
                && !is_passed_on
                && self.stand_ins.iter().all(|own| own != name)
        };
        // A flag such as `--brave-api-key` mostly has a variable of the same name.
        let as_variable =
            |found: regex::Match| found.as_str().trim_start_matches('-').replace('-', "_").to_uppercase();
        VARIABLE.find_iter(failure).map(as_variable).find(is_lacking)
    }
}

fn permission_key(source: &Source) -> String {
    source.path.as_ref().map_or_else(|| source.name.clone(), |path| path.display().to_string())
}

pub(super) fn holds_secret(server: &Server) -> bool {
    !server.clone().take_secrets().is_ok_and(|secrets| secrets.is_empty())
}

fn sets(server: &Server, variable: &str) -> bool {
    server.variables.lines().any(|line| line.split('=').next().is_some_and(|name| name.trim() == variable))
}
