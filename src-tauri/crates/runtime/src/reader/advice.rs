//! What to try next when a user's code does not run.

use std::path::Path;

use toolroom_json::{Error, bail};

use super::{is_code, nearest, own_python};
use crate::files;

/// For a server's command that fails in a way of its own.
pub(crate) const FOR_SERVERS: &str =
    "Check that the command serves MCP on standard input, and has the arguments and variables that it needs";

/// `errors` is what the code printed, and `directory` is where it ran. There is no advice for a failure of its own.
pub(crate) fn for_errors(errors: &str, directory: &Path) -> Option<String> {
    let has = |signs: &[&str]| signs.iter().any(|sign| errors.contains(sign));
    Some(if has(&["ModuleNotFoundError"]) {
        let install = match () {
            () if nearest(directory, &["uv.lock"]).is_some() => ", as with `uv sync`",
            () if own_python(directory).is_none() => ", which there is not yet",
            () => "",
        };
        format!(
            "Install that package in a `.venv` beside or above the file{install}, or activate the environment that has it"
        )
    } else if has(&["ERR_UNKNOWN_FILE_EXTENSION", "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX"]) {
        "To run TypeScript, install the project's packages, with `typescript` or `tsx` among them".to_owned()
    } else if has(&["MODULE_NOT_FOUND"]) {
        match (nearest(directory, &["node_modules"]), build_command(directory)) {
            (None, None) => "Install the project's packages, as with `npm install`".to_owned(),
            (None, Some(build)) => {
                format!("Install the project's packages and build it, as with `npm install && {build}`")
            }
            (Some(_), build) => format!(
                "If that is a package, install it. If it is the project's own file, {}add `tsx`, which follows the aliases in tsconfig.json",
                build.map(|build| format!("build the project with `{build}`, or ")).unwrap_or_default()
            ),
        }
    } else {
        return None;
    })
}

/// The refusal for a command such as `node build/index.js` whose file is still to be built.
pub(crate) fn check_built(words: &[String], directory: &Path) -> Result<(), Error> {
    let [program, file, ..] = words else { return Ok(()) };
    let is_missing = program == "node" && is_code(Path::new(file)) && !directory.join(file).exists();
    let Some(build) = is_missing.then(|| build_command(directory)).flatten() else { return Ok(()) };
    let install = if nearest(directory, &["node_modules"]).is_none() { "npm install && " } else { "" };
    bail!("There is no {file} yet. Run `{install}{build}` in {}, and try again", directory.display())
}

/// The command that builds the package which `folder` is in.
pub(crate) fn build_command(folder: &Path) -> Option<&'static str> {
    let manifest =
        nearest(folder, &["package.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt"])?;
    match manifest.file_name()?.to_str()? {
        "go.mod" => Some("go build ./..."),
        "Cargo.toml" => Some("cargo build"),
        "package.json" => {
            let package: serde_json::Value = files::read_json(&manifest).ok()?;
            package["scripts"]["build"].is_string().then_some("npm run build")
        }
        _ => None,
    }
}
