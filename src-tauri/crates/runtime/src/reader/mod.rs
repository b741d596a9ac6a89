//! Reads tools by running code, since only a run gives a function's or a zod schema's true JSON Schema.

pub(crate) mod advice;

use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toolroom_capture::agent::offline_variables;
use toolroom_formats::import::{Imported, import};
use toolroom_json::{Error, bail, limits};
use toolroom_model::catalog;

use crate::child::{Command, Limits, Unfinished};
use crate::files::at;
use crate::server::Server;
use crate::{child, files, server};

const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: limits::FILE_BYTES };
/// How many of the last lines of a program's errors a message quotes.
const QUOTED_LINES: usize = 25;

/// A command that prints tools. The user's settings hold those that are allowed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCommand {
    pub(crate) words: Vec<String>,
    pub(crate) directory: PathBuf,
    /// Which of Toolroom's own scripts the command gets on standard input.
    pub(crate) script: Option<Script>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Script {
    Python,
    Node,
}

impl Script {
    /// The one that can read this file.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "py" => Some(Self::Python),
            "js" | "mjs" | "cjs" => Some(Self::Node),
            _ => is_typescript(path).then_some(Self::Node),
        }
    }
}

pub fn is_code(path: &Path) -> bool {
    Script::of(path).is_some()
}

pub(crate) fn is_typescript(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["ts", "mts", "cts", "tsx"].iter().any(|known| own == *known))
}

/// The first of `places` that there is in `folder`, or else in the nearest folder above it.
pub(crate) fn nearest(folder: &Path, places: &[&str]) -> Option<PathBuf> {
    folder
        .ancestors()
        .flat_map(|folder| places.iter().map(|place| folder.join(place)))
        .find(|found| found.exists())
}

/// The interpreter of the nearest virtual environment.
pub(crate) fn own_python(folder: &Path) -> Option<PathBuf> {
    nearest(
        folder,
        &[".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe", "venv/Scripts/python.exe"],
    )
}

pub(crate) fn python(folder: &Path) -> String {
    let on_path = if cfg!(windows) { "python" } else { "python3" };
    own_python(folder).map_or_else(|| on_path.to_owned(), |own| own.display().to_string())
}

impl ToolCommand {
    /// There is none unless the file is Python, TypeScript or JavaScript.
    pub fn of_file(path: &Path) -> Option<Self> {
        let path = dunce::canonicalize(path).ok().filter(|path| path.is_file())?;
        Self::of_files(path.parent()?, std::slice::from_ref(&path))
    }

    /// The files are in or under `directory`, and in one language.
    pub(crate) fn of_files(directory: &Path, paths: &[PathBuf]) -> Option<Self> {
        let script = Script::of(paths.first()?)?;
        let has_tsx = || nearest(directory, &["node_modules/tsx"]).is_some();
        let mut words = match script {
            Script::Python => vec![python(directory)],
            Script::Node if paths.iter().any(|path| is_typescript(path)) && has_tsx() => {
                ["node", "--import", "tsx", "--input-type=module"].map(str::to_owned).into()
            }
            Script::Node => ["node", "--input-type=module"].map(str::to_owned).into(),
        };
        words.push("-".to_owned());
        for path in paths {
            words.push(format!("./{}", files::with_slashes(path.strip_prefix(directory).ok()?)));
        }
        Some(Self { words, directory: directory.to_owned(), script: Some(script) })
    }

    /// It runs in the current folder, and with no shell.
    pub fn typed(command: &str) -> Result<Self, Error> {
        let Some(words) = shlex::split(command).filter(|words| !words.is_empty()) else {
            bail!("The command is empty, or has a quote that is not closed")
        };
        Ok(Self { words, directory: std::env::current_dir().map_err(at(Path::new(".")))?, script: None })
    }

    pub fn command(&self) -> String {
        server::join(&self.words).unwrap_or_default()
    }

    pub(crate) fn holds_secret(&self) -> bool {
        self.script.is_none()
            && !Server::typed(&self.command(), "").take_secrets().is_ok_and(|secrets| secrets.is_empty())
    }

    /// A name for its source. Only the program's and its script's are used, since an argument may be a secret.
    pub(crate) fn name(&self) -> String {
        let files = self
            .words
            .iter()
            .enumerate()
            .filter(|(index, word)| *index == 0 || self.directory.join(word).is_file());
        let names: Vec<_> = files.filter_map(|(_, word)| Path::new(word).file_stem()?.to_str()).collect();
        files::slug(&names.join(" "))
    }

    /// The refusal for a source that has not been allowed to run.
    pub fn needs_permission(&self) -> Error {
        Error::new(format!(
            "Its tools can be read only by running it. Add --run to allow this command, which runs in {} and gets Toolroom's reader on standard input:\n  {}",
            self.directory.display(),
            self.command()
        ))
    }

    /// Under Toolroom's reader, the variables in `stand_ins` hold a placeholder. Dropping the future ends the program.
    pub(crate) async fn run(&self, stand_ins: &[String]) -> Result<Imported, Error> {
        let command = self.command();
        let Output { status, stdout: output, stderr: errors } = match self.output(stand_ins).await {
            Ok(output) => output,
            Err(Unfinished::Failed(why)) => return Err(why),
            Err(Unfinished::OutOfTime) => bail!(
                "`{command}` did not end within two minutes. Code that starts a server or an agent must do so only when it is the main program. To ask a server as a client does, use --mcp"
            ),
        };
        if !status.success() || self.script.is_some() && output.is_empty() {
            let errors = String::from_utf8_lossy(&errors);
            // In a traceback, these are the frames of Toolroom's reader and of the importers.
            let is_users = |line: &&str| !line.starts_with("  File \"<") && !line.contains("node:internal/");
            let lines: Vec<_> = errors.trim_end().lines().filter(is_users).collect();
            let otherwise = match self.script {
                Some(_) => "Fix that, or import the file's folder to see the other ways to read it",
                None => "Fix the error above, and try again",
            };
            bail!(
                "`{command}` failed:\n{}\n{}",
                lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n"),
                advice::for_errors(&errors, &self.directory).as_deref().unwrap_or(otherwise)
            );
        }
        files::decode(&output)
            .and_then(|text| if self.script.is_some() { from_script(&text) } else { import(&text, None) })
            .map_err(|why| why.within(format!("What `{command}` printed")))
    }

    async fn output(&self, stand_ins: &[String]) -> Result<Output, Unfinished> {
        let command = Command::new(&self.words[0], &self.words[1..]).in_directory(Some(&self.directory));
        let script = match self.script {
            Some(Script::Python) => include_str!("read_tools.py"),
            Some(Script::Node) => include_str!("read_tools.mjs"),
            None => return command.output(b"", LIMITS).await,
        };
        // Many agents make a client when they are imported. With these it starts, and can bill nothing.
        let of_hosts = catalog::hosts().iter().filter_map(|host| host.key_variable.as_deref());
        let earlier = child::variables();
        let variables = offline_variables(of_hosts.chain(stand_ins.iter().map(String::as_str)), &earlier);
        let defaults = [
            // `tsx` looks for the aliases of imports only in the folder that it runs in.
            (
                "TSX_TSCONFIG_PATH",
                nearest(&self.directory, &["tsconfig.json"]).map(|path| path.display().to_string()),
            ),
            // A text that is joined from a set would otherwise differ on every run.
            ("PYTHONHASHSEED", Some("0".to_owned())),
        ];
        let unset = defaults.into_iter().filter(|(name, _)| !earlier.contains_key(*name));
        let defaults: Vec<_> = unset.filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        command.with_variables(variables).with_variables(defaults).output(script.as_bytes(), LIMITS).await
    }
}

/// Toolroom's readers print a line of notes, and then the tools, of which there may be none.
fn from_script(text: &str) -> Result<Imported, Error> {
    let (notes, tools) = text.trim_end().split_once('\n').unwrap_or(("[]", text));
    let notes: Vec<String> = serde_json::from_str(notes).map_err(|why| Error::new(why.to_string()))?;
    let imported = if tools == "[]" { Imported::default() } else { import(tools, None)? };
    Ok(Imported { notes: [notes, imported.notes].concat(), ..imported })
}
