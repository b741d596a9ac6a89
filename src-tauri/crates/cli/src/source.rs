//! The arguments that most commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use clap::{ArgMatches, Args, FromArgMatches};
use tokio::runtime::Handle;
use tokio::task::block_in_place;
use toolroom_dialect::Encoded;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Step;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::target::Target;
use toolroom_runtime::home::Home;
use toolroom_runtime::input::Input;
use toolroom_runtime::reader::ToolCommand;

use crate::terminal;

#[derive(Args, Clone)]
pub(crate) struct Source {
    /// A project folder, a file of tools, a source file, a request body, or - for standard input
    pub(crate) input: PathBuf,
    /// The dialect of a request body that could be in several
    #[arg(long, value_name = "DIALECT")]
    pub(crate) from: Option<Dialect>,
    /// Allow a source file to be run, to read its tools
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
    pub(crate) fn at(input: &Path, run: bool) -> Self {
        Self { input: input.to_owned(), from: None, run, key_flags: KeyFlags(Vec::new()) }
    }

    pub(crate) fn read(&self) -> Result<Input> {
        let input = match ToolCommand::of_file(&self.input).filter(|_| self.run) {
            Some(reader) => {
                let own_keys =
                    [Home::find()?.preferences()?.key_variables(), self.key_flags.0.clone()].concat();
                Input::of(block_in_place(|| Handle::current().block_on(reader.run(&own_keys)))?)
            }
            None => Input::read(&self.input, self.from)?,
        };
        input.notes.iter().for_each(terminal::note);
        Ok(input)
    }

    /// Reads it, and puts the tools of another input in place of its own if one is given.
    pub(crate) fn read_with_tools(&self, tools: Option<&Path>) -> Result<Input> {
        let mut input = self.read()?;
        if let Some(path) = tools {
            input
                .project
                .replace_tools(&Self { input: path.to_owned(), ..self.clone() }.read()?.project.tools);
        }
        Ok(input)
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
