//! Toolroom's own two programs.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::PathBuf;

use super::Command;
use super::environment::{Environment, appimage_folder};

/// An AppImage starts only the window. With this as its first argument, the window becomes the command line.
const COMMAND_LINE_ARGUMENT: &str = "--command-line";

/// The one beside this program, or else its name, to be found on the PATH.
fn path_of(name: &str) -> PathBuf {
    let name = format!("{name}{EXE_SUFFIX}");
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name(&name));
    beside.filter(|path| path.exists()).unwrap_or_else(|| name.into())
}

/// It keeps what an AppImage has added to the environment, since it needs the same libraries.
pub fn own_program(name: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    Command { environment: Environment::of_toolroom(), ..Command::new(path_of(name), arguments) }
}

/// The program and the first arguments with which something else can start the command line, also after Toolroom has
/// ended. An AppImage's files are there only while it runs.
pub fn command_line() -> (PathBuf, Vec<&'static str>) {
    match appimage_folder().and(std::env::var_os("APPIMAGE")) {
        Some(image) => (image.into(), vec![COMMAND_LINE_ARGUMENT]),
        None => (path_of("toolroom"), Vec::new()),
    }
}

/// If the window was started as [`command_line`] says, this replaces it with the command line, or fails.
pub fn run_command_line_if_asked() -> std::io::Result<()> {
    #[cfg(unix)]
    if std::env::args_os().nth(1).is_some_and(|first| first == COMMAND_LINE_ARGUMENT) {
        let mut command = std::process::Command::new(path_of("toolroom"));
        return Err(std::os::unix::process::CommandExt::exec(command.args(std::env::args_os().skip(2))));
    }
    Ok(())
}
