//! Starts other programs in the same way on every system.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use toolroom_json::Error;

#[cfg(windows)]
pub(crate) const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub struct Program {
    pub file: PathBuf,
    /// The PATH on which it was found. It must run with this one, since a script such as `npx` looks for `node` there.
    pub search_path: OsString,
}

/// Finds the program that a shell in `directory` would run, on `search_path` if one is given and else on Toolroom's
/// own PATH. `Command` cannot be left to do this: on Windows it finds only an `.exe`, and `npx` is a `.cmd` file.
pub async fn find(
    name: impl AsRef<OsStr>,
    directory: &Path,
    search_path: Option<OsString>,
) -> Result<Program, Error> {
    let (name, directory) = (name.as_ref(), std::path::absolute(directory).unwrap_or_default());
    let search = |search_path: OsString| {
        Some(Program { file: which::which_in(name, Some(&search_path), &directory).ok()?, search_path })
    };
    let found = match search(search_path.or_else(|| std::env::var_os("PATH")).unwrap_or_default()) {
        None => shell_path().await.and_then(search),
        found => found,
    };
    found.ok_or_else(|| {
        Error::new(format!(
            "There is no program `{}`. Check that it is installed, executable and on your PATH",
            name.display()
        ))
    })
}

/// Asks the user's shell for its PATH, since a program that is started from the desktop lacks what that adds.
async fn shell_path() -> Option<OsString> {
    let mut shell = Command::new(std::env::var_os("SHELL").filter(|_| cfg!(unix))?);
    let asking = shell.args(["-ilc", "printenv PATH"]).stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(Duration::from_secs(5), asking).await.ok()?.ok()?;
    Some(String::from_utf8(output.stdout).ok()?.lines().last()?.into())
}

/// A command that opens no console window of its own.
#[cfg(windows)]
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.creation_flags(CREATE_NO_WINDOW);
    command
}

#[cfg(not(windows))]
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    Command::new(program)
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_cmd_file_is_started_by_its_name_alone() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tools.cmd"), "@echo listed").unwrap();
        let program = find("./tools", folder.path(), None).await.unwrap();
        let output = command(program.file).output().await.unwrap();
        assert_eq!(output.stdout.trim_ascii(), b"listed");
    }
}
