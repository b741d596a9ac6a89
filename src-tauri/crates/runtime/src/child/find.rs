//! Finds the program that a shell would run. The standard library cannot be left to do this: on Windows it finds only
//! an `.exe`, and `npx` is a `.cmd` file.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use toolroom_json::{Error, bail};

use super::environment::Environment;

const SHELL_TIME: Duration = Duration::from_secs(5);

pub(super) struct Program {
    pub(super) file: PathBuf,
    /// The login shell's PATH, if it was found there. It must run with that one, since a script such as `npx` looks
    /// for `node` on it.
    pub(super) search_path: Option<OsString>,
}

pub(super) async fn find(
    name: &OsStr,
    directory: &Path,
    search_path: Option<&OsStr>,
) -> Result<Program, Error> {
    let directory = std::path::absolute(directory).unwrap_or_default();
    let search = |search_path: Option<&OsStr>| which::which_in(name, search_path, &directory).ok();
    if let Some(file) = search(search_path) {
        return Ok(Program { file, search_path: None });
    }
    let search_path = shell_path().await;
    let Some(file) = search(search_path.as_deref()) else {
        bail!(
            "There is no program `{}`. Check that it is installed, executable and on your PATH",
            name.display()
        )
    };
    Ok(Program { file, search_path })
}

/// Asks the user's shell for its PATH, since a program that is started from the desktop lacks what that adds.
///
/// The shell gets no group of its own. An interactive shell stops when it is not in its terminal's foreground, and what
/// its profile starts, such as an SSH agent, is meant to stay.
async fn shell_path() -> Option<OsString> {
    let mut shell = tokio::process::Command::new(std::env::var_os("SHELL").filter(|_| cfg!(unix))?);
    Environment::of_user().apply_to(&mut shell);
    let asking = shell.args(["-ilc", "printenv PATH"]).stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(SHELL_TIME, asking).await.ok()?.ok()?;
    Some(String::from_utf8(output.stdout).ok()?.lines().last()?.into())
}

#[cfg(all(test, windows))]
mod tests {
    use super::super::{Command, Limits};
    use super::*;

    #[tokio::test]
    async fn a_cmd_file_is_started_by_its_name_alone() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tools.cmd"), "@echo listed").unwrap();
        let command = Command::new("./tools", ["list"]).in_directory(Some(folder.path()));
        let output = command.output(b"", Limits { time: SHELL_TIME, bytes: 100 }).await.unwrap();
        assert_eq!(output.stdout.trim_ascii(), b"listed");
    }
}
