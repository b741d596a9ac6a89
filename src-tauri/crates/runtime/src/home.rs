//! The user's own folders, for everything that belongs to no project.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use toolroom_json::Error;

use crate::files::{at, names_in, path_id};
use crate::store::PROJECT_FILE;

/// Where Toolroom keeps what is the user's.
#[derive(Clone)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

impl Home {
    /// `TOOLROOM_HOME`, or else the system's usual folders.
    pub fn find() -> Result<Self, Error> {
        if let Some(folder) = std::env::var_os("TOOLROOM_HOME") {
            return Ok(Self::within(Path::new(&folder)));
        }
        let folders = directories::ProjectDirs::from("", "", "Toolroom");
        let folders =
            folders.ok_or_else(|| Error::new("There is no home folder. Set TOOLROOM_HOME".to_owned()))?;
        Ok(Self { config: folders.config_dir().to_owned(), data: folders.data_dir().to_owned() })
    }

    /// Keeps both the settings and the data in `folder`.
    pub fn within(folder: &Path) -> Self {
        Self { config: folder.to_owned(), data: folder.to_owned() }
    }

    /// Where a project lives until the user saves it somewhere else.
    pub fn projects(&self) -> PathBuf {
        self.data.join("projects")
    }

    /// The projects that are there, with when each was last changed, the latest first.
    pub fn unfiled_projects(&self) -> Vec<(PathBuf, SystemTime)> {
        let dated = |name: &String| {
            let folder = self.projects().join(name);
            let changed = |file: &str| folder.join(file).metadata().and_then(|found| found.modified()).ok();
            let latest = changed(PROJECT_FILE)?.max(changed("").unwrap_or(SystemTime::UNIX_EPOCH));
            Some((folder, latest))
        };
        let mut all: Vec<_> = names_in(&self.projects()).iter().filter_map(dated).collect();
        all.sort_by_key(|(_, changed)| Reverse(*changed));
        all
    }

    /// Where the programs that have `project` open meet. Only this user can enter it.
    pub(crate) fn meeting_place(&self, project: &Path) -> Result<PathBuf, Error> {
        let folder = self.data.join("open").join(path_id(project));
        let mut builder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).map_err(at(&folder)).map(|()| folder.clone())
    }

    /// Where each running `toolroom serve` says which project it offers.
    pub(crate) fn agents(&self) -> PathBuf {
        self.data.join("agents")
    }

    /// Where the scripts are that Toolroom has other programs load.
    pub(crate) fn scripts(&self) -> PathBuf {
        self.data.join("scripts")
    }

    /// The folder of the log files.
    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    /// What providers have counted today.
    pub(crate) fn counts(&self) -> PathBuf {
        self.data.join("counts.json")
    }

    pub(crate) fn config(&self) -> &Path {
        &self.config
    }
}
