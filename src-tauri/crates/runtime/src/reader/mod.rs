//! Reads tools by running code, since only a run gives a function's or a zod schema's true JSON Schema.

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
    words: Vec<String>,
    pub directory: PathBuf,
    /// Which of Toolroom's own scripts the command gets on standard input.
    script: Option<Script>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Script {
    Python,
    Node,
}

pub fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|own| {
        ["py", "ts", "mts", "cts", "tsx", "js", "mjs", "cjs"].iter().any(|known| own == *known)
    })
}

impl ToolCommand {
    /// There is none unless the file is Python, TypeScript or JavaScript.
    pub fn of_file(path: &Path) -> Option<Self> {
        let path = dunce::canonicalize(path).ok().filter(|path| path.is_file() && is_code(path))?;
        let (directory, name) = (path.parent()?.to_owned(), path.file_name()?.to_str()?);
        let nearest = |places: &[&str]| {
            let mut all =
                directory.ancestors().flat_map(|folder| places.iter().map(|place| folder.join(place)));
            all.find(|found| found.exists()).map(|found| found.display().to_string())
        };
        let python = || {
            let own = nearest(&[
                ".venv/bin/python",
                "venv/bin/python",
                ".venv/Scripts/python.exe",
                "venv/Scripts/python.exe",
            ]);
            own.unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.to_owned())
        };
        let node = |flags: &[&str]| {
            ["node"]
                .iter()
                .chain(flags)
                .chain(&["--input-type=module"])
                .map(|&word| word.to_owned())
                .collect()
        };
        let (mut words, script): (Vec<_>, _) = match path.extension()?.to_str()? {
            "py" => (vec![python()], Script::Python),
            "ts" | "mts" | "cts" | "tsx" if nearest(&["node_modules/tsx"]).is_some() => {
                (node(&["--import", "tsx"]), Script::Node)
            }
            _ => (node(&[]), Script::Node),
        };
        words.extend(["-".to_owned(), format!("./{name}")]);
        Some(Self { words, directory, script: Some(script) })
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

    /// `own_keys` names the user's own variables for keys. Dropping the future ends the program.
    pub async fn run(&self, own_keys: &[String]) -> Result<Imported, Error> {
        let command = self.command();
        let Output { status, stdout: output, stderr: errors } = match self.output(own_keys).await {
            Ok(output) => output,
            Err(Unfinished::Failed(why)) => return Err(why),
            Err(Unfinished::OutOfTime) => bail!(
                "`{command}` did not end within two minutes. Code that starts a server or an agent must do so only when it is the main program"
            ),
        };
        if !status.success() {
            let errors = String::from_utf8_lossy(&errors);
            // In a traceback, these are the frames of Toolroom's reader and of Python's importer.
            let is_users = |line: &&str| !line.starts_with("  File \"<");
            let lines: Vec<_> = errors.trim_end().lines().filter(is_users).collect();
            bail!(
                "`{command}` failed:\n{}\n{}",
                lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n"),
                advice(&errors)
            );
        }
        if self.script.is_some() && output == b"[]" {
            bail!(
                "The file ran, and has no tools at its top level. In JavaScript they must be exported. If a function makes them, import the running server with --mcp, or print them for --command"
            );
        }
        files::decode(&output)
            .and_then(|text| import(&text, None))
            .map_err(|why| why.within(format!("What `{command}` printed")))
    }

    async fn output(&self, own_keys: &[String]) -> Result<Output, Unfinished> {
        let command = Command::new(&self.words[0], &self.words[1..]).in_directory(Some(&self.directory));
        let script = match self.script {
            Some(Script::Python) => include_str!("read_tools.py"),
            Some(Script::Node) => include_str!("read_tools.mjs"),
            None => return command.output(b"", LIMITS).await,
        };
        // Many agents make a client when they are imported. With these it starts, and can bill nothing.
        let of_hosts = catalog::hosts().iter().filter_map(|host| host.key_variable.as_deref());
        let earlier = child::variables();
        let variables = offline_variables(of_hosts.chain(own_keys.iter().map(String::as_str)), &earlier);
        command.with_variables(variables).output(script.as_bytes(), LIMITS).await
    }
}

fn advice(errors: &str) -> &'static str {
    let has = |signs: &[&str]| signs.iter().any(|sign| errors.contains(sign));
    if has(&["ModuleNotFoundError"]) {
        "Install that package in a `.venv` beside or above the file, or activate the environment that has it"
    } else if has(&["ERR_UNKNOWN_FILE_EXTENSION", "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX"]) {
        "To run TypeScript, add `tsx` to the project with `npm install --save-dev tsx`"
    } else if has(&["MODULE_NOT_FOUND"]) {
        "Install the project's packages, as with `npm install`. TypeScript that imports other files needs `tsx` among them"
    } else {
        "Fix the error above, and try again"
    }
}
