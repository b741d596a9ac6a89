//! The variables that a child gets.
//!
//! An AppImage's launcher points variables such as `PYTHONHOME` and `LD_LIBRARY_PATH` into the folder where the image
//! is mounted. The user's programs fail with those, so they get the environment as it was before.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use toolroom_capture::agent::Variables;
use toolroom_model::secret;

/// What an AppImage sets that is not a path into it.
const SET_BY_APPIMAGE: [&str; 6] =
    ["APPIMAGE", "ARGV0", "OWD", "GDK_BACKEND", "GTK_THEME", "PYTHONDONTWRITEBYTECODE"];

/// Of two variables with one name, the later counts.
#[derive(Default)]
pub(super) struct Environment(Vec<(OsString, OsString)>);

impl Environment {
    pub(super) fn of_toolroom() -> Self {
        Self(std::env::vars_os().collect())
    }

    pub(super) fn of_user() -> Self {
        match appimage_folder() {
            Some(folder) => Self::of_toolroom().outside(&folder),
            None => Self::of_toolroom(),
        }
    }

    fn outside(self, folder: &Path) -> Self {
        let restored = |(name, value): (OsString, OsString)| {
            if !std::env::split_paths(&value).any(|path| path.starts_with(folder)) {
                return Some((name, value));
            }
            // The launcher leaves an empty entry where the variable had no value, and that means the current folder.
            let is_users = |path: &PathBuf| !path.starts_with(folder) && !path.as_os_str().is_empty();
            let rest = std::env::join_paths(std::env::split_paths(&value).filter(is_users)).ok()?;
            (!rest.is_empty()).then_some((name, rest))
        };
        let is_users = |(name, _): &(OsString, OsString)| SET_BY_APPIMAGE.iter().all(|own| name != own);
        Self(self.0.into_iter().filter(is_users).filter_map(restored).collect())
    }

    pub(super) fn set(&mut self, name: OsString, value: OsString) {
        self.0.push((name, value));
    }

    pub(super) fn remove(&mut self, names: &[String]) {
        self.0.retain(|(name, _)| !names.iter().any(|other| name.eq_ignore_ascii_case(other)));
    }

    pub(super) fn remove_keys(&mut self, others: &[String]) {
        self.remove(others);
        self.0.retain(|(name, value)| !secret::holds_key(&name.to_string_lossy(), &value.to_string_lossy()));
    }

    pub(super) fn search_path(&self) -> Option<&OsStr> {
        let is_path = |name: &OsStr| name == "PATH" || cfg!(windows) && name.eq_ignore_ascii_case("PATH");
        self.0.iter().rfind(|(name, _)| is_path(name)).map(|(_, value)| &**value)
    }

    pub(super) fn apply_to(&self, command: &mut tokio::process::Command) {
        command.env_clear().envs(self.0.iter().cloned());
    }
}

/// The user's variables, as a child gets them unless it is told otherwise.
pub fn variables() -> Variables {
    let as_text = |(name, value): (OsString, OsString)| {
        let name = name.into_string().ok()?;
        // Names have no case on Windows.
        Some((if cfg!(windows) { name.to_uppercase() } else { name }, value.into_string().ok()?))
    };
    Environment::of_user().0.into_iter().filter(|(_, value)| !value.is_empty()).filter_map(as_text).collect()
}

/// Where the AppImage is mounted, if this program runs from one. The variable alone may be a terminal's own.
pub(super) fn appimage_folder() -> Option<PathBuf> {
    let folder = PathBuf::from(std::env::var_os("APPDIR")?);
    std::env::current_exe().ok()?.starts_with(dunce::canonicalize(&folder).ok()?).then_some(folder)
}

/// The folder that the user started Toolroom in, if an AppImage's launcher has left it.
pub(super) fn users_directory() -> Option<PathBuf> {
    let folder = appimage_folder()?;
    std::env::current_dir().ok().filter(|current| current.starts_with(folder))?;
    std::env::var_os("OWD").map(PathBuf::from).or_else(std::env::home_dir)
}
