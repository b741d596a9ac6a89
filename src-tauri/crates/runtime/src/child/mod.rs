//! The one way to run another program: finding it, its environment, its limits, and ending all that it started.

mod attached;
mod environment;
mod find;
mod group;
mod output;
mod own;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use toolroom_json::Error;

pub use attached::StopSignals;
pub use environment::variables;
pub(crate) use group::Group;
pub(crate) use output::{Limits, Unfinished};
pub use own::{command_line, own_program, run_command_line_if_asked};

use environment::Environment;

/// How long a browser's launcher is watched for a failure.
const LAUNCH_TIME: Duration = Duration::from_millis(500);

/// A program to run. It gets the user's environment, and runs in Toolroom's folder.
pub struct Command {
    program: OsString,
    arguments: Vec<OsString>,
    directory: Option<PathBuf>,
    environment: Environment,
}

pub(crate) struct Pipes {
    pub(crate) input: ChildStdin,
    pub(crate) output: ChildStdout,
    pub(crate) errors: ChildStderr,
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        Self {
            program: program.as_ref().to_owned(),
            arguments: arguments.into_iter().map(|word| word.as_ref().to_owned()).collect(),
            directory: environment::users_directory(),
            environment: Environment::of_user(),
        }
    }

    pub(crate) fn in_directory(self, directory: Option<&Path>) -> Self {
        Self { directory: directory.map(Path::to_owned).or(self.directory), ..self }
    }

    pub fn with_variables(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        variables.into_iter().for_each(|(name, value)| self.environment.set(name.into(), value.into()));
        self
    }

    pub fn unsetting(mut self, names: &[String]) -> Self {
        self.environment.remove(names);
        self
    }

    /// Withholds every provider's key, and the variables in `others`.
    pub(crate) fn without_keys(mut self, others: &[String]) -> Self {
        self.environment.remove_keys(others);
        self
    }

    pub(crate) fn without_variables(self) -> Self {
        Self { environment: Environment::default(), ..self }
    }

    /// Starts it with pipes for its input and outputs.
    pub(crate) async fn spawn(&self) -> Result<(Group, Pipes), Error> {
        let mut command = self.prepare().await?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = Group::spawn(command).map_err(|error| self.not_started(&error))?;
        let pipes = group.take_pipes().ok_or_else(|| self.not_started(&io::ErrorKind::BrokenPipe.into()))?;
        Ok((group, pipes))
    }

    async fn prepare(&self) -> Result<tokio::process::Command, Error> {
        let directory = self.directory.as_deref().unwrap_or(Path::new("."));
        let found = find::find(&self.program, directory, self.environment.search_path()).await?;
        let mut command = tokio::process::Command::new(found.file);
        self.environment.apply_to(&mut command);
        command.args(&self.arguments);
        if let Some(search_path) = found.search_path {
            command.env("PATH", search_path);
        }
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        Ok(command)
    }

    fn not_started(&self, error: &io::Error) -> Error {
        Error::new(format!("`{}` cannot be started: {error}", self.program.display()))
    }
}

/// Opens an address in the user's browser, or a folder in the file manager. That program outlives Toolroom.
pub async fn open(target: impl AsRef<OsStr>) -> io::Result<()> {
    // There the launchers' exit codes do not say whether they worked, and the library knows which to believe.
    if cfg!(windows) {
        return open::that_detached(target);
    }
    let (mut environment, mut failure) = (Environment::of_user(), io::ErrorKind::NotFound.into());
    environment.remove_keys(&[]);
    for launcher in open::commands(target) {
        let mut launcher = tokio::process::Command::from(launcher);
        environment.apply_to(&mut launcher);
        #[cfg(unix)]
        launcher.process_group(0);
        let Ok(mut running) =
            launcher.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        else {
            continue;
        };
        match tokio::time::timeout(LAUNCH_TIME, running.wait()).await {
            Ok(Ok(status)) if !status.success() => {
                failure = io::Error::other(format!("it ended with {status}"))
            }
            _ => return Ok(()),
        }
    }
    Err(failure)
}
