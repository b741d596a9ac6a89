//! The arguments that most commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{Arg, ArgMatches, Args, FromArgMatches};
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use toolroom_dialect::Encoded;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::target::Target;
use toolroom_runtime::home::Home;
use toolroom_runtime::input::Input;
use toolroom_runtime::sources::{self, Reading, TypedServer, Way};

use crate::terminal;

#[derive(Args, Clone)]
pub(crate) struct Source {
    /// A project folder, a file of tools, a source file, a repository, a request body, or - for standard input
    #[arg(required = true)]
    input: Option<PathBuf>,
    /// The dialect of a request body that could be in several
    #[arg(long, value_name = "DIALECT")]
    pub(crate) from: Option<Dialect>,
    /// Allow a source file or a repository to be run, to read its tools
    #[arg(long)]
    pub(crate) run: bool,
    #[command(flatten)]
    key_flags: KeyFlags,
}

/// The variables that the command's other flags name as holding keys. Code that is run for its tools gets none of them.
#[derive(Clone)]
struct KeyFlags(Vec<String>);

impl FromArgMatches for KeyFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let named = |id| matches.try_get_one::<String>(id).ok()?.cloned();
        Ok(Self(["key_env", "writer_key_env"].into_iter().filter_map(named).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl Args for KeyFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

impl Source {
    pub(crate) fn at(input: Option<&Path>, run: bool) -> Self {
        Self { input: input.map(Path::to_owned), from: None, run, key_flags: KeyFlags(Vec::new()) }
    }

    /// It is empty where `--mcp` stands for the input.
    pub(crate) fn input(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new(""))
    }

    pub(crate) fn read(&self) -> Result<Input> {
        noted(match wait_for(read_code(self.input(), self.run, &self.key_flags.0))? {
            Some(reading) => Input::of(reading.imported),
            None => Input::read(self.input(), self.from)?,
        })
    }

    /// Reads it, and puts the tools of a server or of another input in place of its own if one is given.
    pub(crate) fn read_with(&self, mcp: &Mcp, tools: Option<&Path>) -> Result<Input> {
        let own = self.input.is_some().then(|| self.read()).transpose()?;
        let other = match (mcp.server(), tools) {
            (Some(server), _) => {
                let preferences = Home::find()?.preferences()?;
                Some(noted(Input::of(wait_for(server.read(&preferences, &self.key_flags.0))?.imported))?)
            }
            (None, Some(path)) => Some(Self { input: Some(path.to_owned()), ..self.clone() }.read()?),
            (None, None) => None,
        };
        match (own, other) {
            (Some(mut own), Some(other)) => {
                own.project.replace_tools(&other.project.tools);
                Ok(own)
            }
            (own, other) => own.or(other).context("Give an input, or --mcp"),
        }
    }
}

fn noted(input: Input) -> Result<Input> {
    input.notes.iter().for_each(terminal::note);
    Ok(input)
}

fn wait_for<T>(work: impl Future<Output = T>) -> T {
    block_in_place(|| Handle::current().block_on(work))
}

/// Reads a repository, or a source file that `may_run`. For any other input it gives nothing.
pub(crate) async fn read_code(path: &Path, may_run: bool, withheld: &[String]) -> Result<Option<Reading>> {
    let is_repository = sources::is_repository(path);
    if !is_repository && !may_run {
        return Ok(None);
    }
    let preferences = Home::find()?.preferences()?;
    if is_repository {
        return Ok(Some(
            sources::read_repository(path, &preferences, may_run, withheld, |line| terminal::note(line))
                .await?,
        ));
    }
    let Some(way) = Way::running(path, &preferences) else { return Ok(None) };
    Ok(Some(way.allowed().withholding(withheld).read(&preferences).await?.with_tools()?))
}

/// A live MCP server to take the tools from.
#[derive(Args)]
pub(crate) struct Mcp {
    /// Take the tools from this live MCP server. Typing the command here allows it
    #[arg(long, value_name = "COMMAND_OR_URL")]
    mcp: Option<String>,
    /// For an MCP address. In the value, ${env:NAME} stands for a variable
    #[arg(long, value_name = "NAME: VALUE", requires = "mcp")]
    header: Vec<String>,
    /// For an MCP command: the folder to run it in
    #[arg(long, value_name = "DIR", requires = "mcp")]
    cwd: Option<PathBuf>,
}

impl Mcp {
    pub(crate) fn server(&self) -> Option<TypedServer<'_>> {
        Some(TypedServer {
            target: self.mcp.as_ref()?,
            headers: &self.header,
            directory: self.cwd.as_deref(),
            sign_in: None,
        })
    }

    /// For the `INPUT` of a command where the server can stand for it.
    pub(crate) fn or_input(input: Arg) -> Arg {
        input.required(false).required_unless_present("mcp")
    }
}

/// The form in which the tools are sent.
#[derive(Args)]
pub(crate) struct SendAs {
    /// Send the tools as this MCP client would pass them on, such as codex. Overrides the project's setting
    #[arg(long = "as", value_name = "CLIENT")]
    client: Option<Target>,
}

impl SendAs {
    pub(crate) fn applied_to(&self, mut input: Input) -> Result<Input> {
        if self.client.is_some() {
            input.project.send_as(self.client)?;
        }
        Ok(input)
    }
}

/// What the next request is made from.
#[derive(Args)]
pub(crate) struct NextRequest {
    #[command(flatten)]
    pub(crate) source: Source,
    /// Overrides the input's model
    #[arg(long)]
    pub(crate) model: Option<String>,
    /// A question to add. For a project it starts a new conversation
    #[arg(long, value_name = "TEXT")]
    pub(crate) prompt: Option<String>,
}

impl NextRequest {
    pub(crate) fn of(&self, input: &Input, dialect: Option<Dialect>) -> Result<(Arc<Setup>, Vec<Arc<Step>>)> {
        let models = Home::find()?.preferences()?.models();
        let setup = Arc::new(input.setup(&models, dialect.map(Provider::speaking), self.model.as_deref()));
        let steps = input.history(&setup, self.prompt.as_deref())?;
        Ok((setup, steps))
    }
}

/// Says how the request differs from what was written, or will fail.
pub(crate) fn report(encoded: &Encoded) {
    encoded.notes.iter().for_each(terminal::note);
}
