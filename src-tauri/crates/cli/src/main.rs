//! Toolroom's command line: arguments, terminal output and exit codes. The logic is the engine's.

mod apply;
mod check;
mod decode;
mod diff;
mod draft;
mod export;
mod import;
mod improve;
mod interrupt;
mod lint;
mod open;
mod record;
mod run;
mod server;
mod source;
mod terminal;
mod tokens;
mod validate;
mod verdict;
mod writer;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use toolroom_runtime::home::Home;
use toolroom_runtime::{log, mcp};

use crate::source::Source;
use crate::verdict::Verdict;

/// Design LLM tools: count their tokens, see the exact request, and run the tool cycle.
#[derive(Parser)]
#[command(name = "toolroom", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_CODES: &str = "Exit 0: fine. Exit 1: it ran, and found errors, a budget passed or a check failed. Exit 2: it could not run.";

#[derive(Subcommand)]
enum Command {
    /// Open the window
    Open {
        /// A project folder, or a file or a repository to import
        input: Option<PathBuf>,
    },
    /// Make a project, or add tools to one
    Import(import::Arguments),
    /// Say who will refuse the tools, what is risky and what could be better
    Lint(lint::Arguments),
    /// Say what changed between two sets of tools
    Diff(diff::Arguments),
    /// Write your edits into the code or the document that the tools came from
    Apply(apply::Arguments),
    /// Print the tools or the next request as a provider gets them, or code that runs the cycle
    Export(export::Arguments),
    /// Count the next request, by component
    Tokens(tokens::Arguments),
    /// Check arguments against a tool's schema
    Validate(validate::Arguments),
    /// Read a saved reply: a JSON body or a raw event stream
    Decode(decode::Arguments),
    /// Run the tool cycle against a model, asking for the results it lacks
    Run(run::Arguments),
    /// Run the project's checks against a model
    Check(check::Arguments),
    /// Have a model write checks for each tool
    Draft(draft::Arguments),
    /// Rewrite descriptions for accuracy or for tokens, and judge them on held-out checks
    Improve(improve::Arguments),
    /// Record an agent's conversations through a proxy, or answer it from them offline
    Record(record::Arguments),
    /// Serve the tools over MCP on standard input and output, answering from saved results
    Serve {
        #[command(flatten)]
        source: Source,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    async fn run(self) -> Result<Verdict> {
        match self {
            Self::Open { input } => open::window(input.as_deref()).await,
            Self::Import(arguments) => import::run(&arguments).await,
            Self::Lint(arguments) => lint::run(&arguments),
            Self::Diff(arguments) => diff::run(&arguments),
            Self::Apply(arguments) => apply::run(&arguments).await,
            Self::Export(arguments) => export::run(&arguments),
            Self::Tokens(arguments) => tokens::run(&arguments).await,
            Self::Validate(arguments) => validate::run(&arguments),
            Self::Decode(arguments) => decode::run(&arguments),
            Self::Run(arguments) => run::run(&arguments).await,
            Self::Check(arguments) => check::run(&arguments).await,
            Self::Draft(arguments) => draft::run(&arguments).await,
            Self::Improve(arguments) => improve::run(&arguments).await,
            Self::Record(arguments) => record::run(arguments).await,
            Self::Serve { source } => {
                if source.input() == Path::new("-") {
                    bail!("Standard input is for the agent, so the tools must come from a file");
                }
                mcp::serve(Home::find()?, source.input(), source.read()?.project).await?;
                Ok(Verdict::Fine)
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "toolroom", &mut script);
                terminal::document(&String::from_utf8(script)?)?;
                Ok(Verdict::Fine)
            }
        }
    }
}

fn main() -> ExitCode {
    let matches = Cli::command().get_matches();
    let Cli { command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Ok(home) = Home::find() {
        log::start(&home, "command line");
    }
    tracing::info!(command = matches.subcommand_name(), "A command began");
    let outcome = toolroom_runtime::runtime().map_err(anyhow::Error::from).and_then(|runtime| {
        // The runtime's threads have the stack that the deepest schema needs.
        let outcome = runtime.block_on(runtime.spawn(command.run()));
        // A read of standard input cannot be cancelled, so it is not waited for.
        runtime.shutdown_background();
        outcome?
    });
    let exit_code = match outcome {
        Ok(Verdict::Fine) => 0,
        Ok(Verdict::Faulty) => 1,
        Ok(Verdict::Exited(code)) => code,
        Err(error) => {
            terminal::note(format!("error: {error:#}"));
            2
        }
    };
    tracing::info!(exit_code, "The command ended");
    ExitCode::from(exit_code)
}
