//! The MCP servers that a repository makes or names, from its manifests and its clients' configs.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Way;
use super::repository::{read_code, relative};
use crate::reader::{nearest, own_python, python};
use crate::server::{Server, join};
use crate::settings::Preferences;
use crate::{files, mcp};

const CONFIGS: [&str; 7] = [
    ".mcp.json",
    "mcp.json",
    ".vscode/mcp.json",
    ".cursor/mcp.json",
    ".gemini/settings.json",
    "gemini-extension.json",
    ".codex/config.toml",
];
/// The time-out of a server that is compiled or installed as it starts.
const SLOW_SECONDS: u32 = 600;

/// A name for a server, and the words that start it in its package's folder.
type Start = (String, Vec<String>);

/// The servers of the packages whose manifests are among `files`.
pub(super) fn in_packages(folder: &Path, files: &[PathBuf], preferences: &Preferences) -> Vec<Way> {
    let mut ways = Vec::new();
    for (manifest, package) in files.iter().filter_map(|file| Some((file, file.parent()?))) {
        let text = || read_code(manifest).unwrap_or_default();
        let mut starts = match manifest.file_name().and_then(|name| name.to_str()) {
            Some("package.json") => of_node(&serde_json::from_str(&text()).unwrap_or_default(), package),
            Some("pyproject.toml") => of_python(&toml::from_str(&text()).unwrap_or_default(), package),
            Some("go.mod") => of_go(&text(), package, files),
            Some("Cargo.toml") => of_rust(&toml::from_str(&text()).unwrap_or_default()),
            _ => continue,
        };
        // Beside its server, a package may have programs that do other things when they are run.
        if starts.iter().any(|(name, _)| is_named_like_server(name)) {
            starts.retain(|(name, _)| is_named_like_server(name));
        }
        for (name, mut words) in starts {
            let arguments = registered_arguments(package);
            if !words.ends_with(&arguments) {
                words.extend(arguments);
            }
            let Ok(target) = join(&words) else { continue };
            let mut server =
                Server { directory: package.display().to_string(), ..Server::typed(&target, "") };
            if ["go", "cargo", "uv"].contains(&&*words[0]) {
                server.timeout_seconds = SLOW_SECONDS;
            }
            let about = format!("The MCP server `{name}`, from {}", relative(manifest, folder));
            let mut way = way_to(server, &name, preferences).because(about);
            way.source.code = Some(package.to_owned());
            ways.push(way);
        }
    }
    ways
}

/// The servers that the configs in `folder` name: those that run its own code, and the others.
pub(super) fn in_configs(folder: &Path, preferences: &Preferences) -> (Vec<Way>, Vec<Way>) {
    let mut ways = Vec::new();
    for name in CONFIGS {
        let Some(text) = read_code(&folder.join(name)) else { continue };
        let text =
            text.replace("${/}", "/").replace("${extensionPath}", ".").replace("${workspaceFolder}", ".");
        for mut server in mcp::from_config(&text, None).map(|(servers, _)| servers).unwrap_or_default() {
            if !server.is_remote() {
                server.directory =
                    folder.join(&server.directory).components().as_path().display().to_string();
            }
            let id = server.id.clone();
            let mut way =
                way_to(server, &id, preferences).because(format!("The MCP server `{id}`, from {name}"));
            let is_own = way.entries().first().is_some_and(|entry| entry.starts_with(folder));
            way.source.code.take_if(|_| !is_own);
            ways.push(way);
        }
    }
    ways.into_iter().partition(|way| way.source.code.is_some())
}

/// To the same server in the settings, if they have it.
fn way_to(server: Server, name: &str, preferences: &Preferences) -> Way {
    let known = preferences.servers.iter().find(|known| known.shown() == server.shown()).cloned();
    Way::of_server(known.unwrap_or_else(|| Server { id: preferences.free_server_id(name), ..server }))
}

fn is_named_like_server(name: &str) -> bool {
    name.contains("mcp") || name.contains("server")
}

fn is_mcp_package(name: &str) -> bool {
    name.contains("modelcontextprotocol") || name.contains("mcp")
}

fn words(all: &[&str]) -> Vec<String> {
    all.iter().map(|&word| word.to_owned()).collect()
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn of_node(manifest: &Value, package: &Path) -> Vec<Start> {
    let mut dependencies = members(&manifest["dependencies"]).chain(members(&manifest["devDependencies"]));
    if !dependencies.any(|(name, _)| is_mcp_package(name) && !name.starts_with("@ai-sdk/")) {
        return Vec::new();
    }
    let name = manifest["name"].as_str().and_then(|name| name.rsplit('/').next()).unwrap_or("server");
    let mut entries: Vec<_> =
        members(&manifest["bin"]).filter_map(|(name, file)| Some((&**name, file.as_str()?))).collect();
    if entries.is_empty() {
        let started = manifest["scripts"]["start"]
            .as_str()
            .and_then(|script| script.split(' ').find(|word| word.ends_with("js")));
        let unnamed = started.or(manifest["main"].as_str()).filter(|_| is_named_like_server(name));
        entries.extend(manifest["bin"].as_str().or(unnamed).map(|file| (name, file)));
    }
    let start = |(name, file): (&str, &str)| {
        let file = file.trim_start_matches("./");
        let source = nearest(package, &["node_modules/tsx"]).and_then(|_| typescript_of(package, file));
        // Its source needs no build, and so can be read back as soon as it is written.
        let direct = source.map(|source| words(&["node", "--import", "tsx", &source]));
        let name = name.to_owned();
        direct.into_iter().chain([words(&["node", file])]).map(move |words| (name.clone(), words))
    };
    entries.into_iter().flat_map(start).collect()
}

/// The file that `built` is compiled from, as `src/index.ts` is that of `dist/index.js`.
fn typescript_of(package: &Path, built: &str) -> Option<String> {
    let stem = built.rsplit_once('.')?.0;
    let inner = stem.split_once('/').map_or(stem, |(_, inner)| inner);
    [format!("{stem}.ts"), format!("src/{inner}.ts"), format!("{inner}.ts")]
        .into_iter()
        .find(|file| package.join(file).is_file())
}

fn of_python(manifest: &Value, package: &Path) -> Vec<Start> {
    let (project, poetry) = (&manifest["project"], &manifest["tool"]["poetry"]);
    let listed = project["dependencies"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut dependencies = listed.chain(members(&poetry["dependencies"]).map(|(name, _)| &**name));
    if !dependencies.any(|name| name.starts_with("mcp") || name.starts_with("fastmcp")) {
        return Vec::new();
    }
    let start = |(name, function): (&String, &Value)| {
        let script =
            own_python(package).map(|python| python.with_file_name(name)).filter(|script| script.exists());
        let (module, function) = function.as_str()?.split_once(':')?;
        let mut words = match script {
            Some(script) => vec![
                script
                    .strip_prefix(package)
                    .map_or_else(|_| script.display().to_string(), files::with_slashes),
            ],
            None if own_python(package).is_none() && package.join("uv.lock").exists() => {
                words(&["uv", "run", name])
            }
            None => {
                let call =
                    "import sys, pkgutil; sys.path.append('src'); pkgutil.resolve_name(sys.argv.pop(1))()";
                words(&[&python(package), "-c", call, &format!("{module}:{function}")])
            }
        };
        let file = format!("{}.py", module.replace('.', "/"));
        let text = read_code(&package.join(&file)).or_else(|| read_code(&package.join("src").join(&file)));
        words.extend(text.as_deref().and_then(stdio_command));
        Some((name.clone(), words))
    };
    members(&project["scripts"]).chain(members(&poetry["scripts"])).filter_map(start).collect()
}

fn of_go(manifest: &str, package: &Path, files: &[PathBuf]) -> Vec<Start> {
    if !manifest.lines().any(|line| is_mcp_package(line) && !line.starts_with("module ")) {
        return Vec::new();
    }
    let start = |file: &PathBuf| {
        let (folder, text) = (file.parent()?, read_code(file).filter(|text| text.contains("\nfunc main()"))?);
        let own = files::with_slashes(folder.strip_prefix(package).ok()?);
        let mut words = words(&["go", "run", format!("./{own}").trim_end_matches('/')]);
        words.extend(stdio_command(&text));
        Some((folder.file_name()?.to_str()?.to_owned(), words))
    };
    let is_near = |file: &&PathBuf| {
        file.parent() == Some(package) || file.ancestors().nth(2) == Some(&package.join("cmd"))
    };
    files
        .iter()
        .filter(|file| file.extension().is_some_and(|own| own == "go"))
        .filter(is_near)
        .filter_map(start)
        .collect()
}

/// A program that has several commands, in Typer, Click or Cobra, serves under this one.
fn stdio_command(main_file: &str) -> Option<String> {
    static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\.command\(.*\)\s+(async )?def stdio\(|\bUse:\s+"stdio""#)
            .expect("the pattern is valid")
    });
    DECLARED.is_match(main_file).then(|| "stdio".to_owned())
}

fn of_rust(manifest: &Value) -> Vec<Start> {
    let name = manifest["package"]["name"].as_str();
    let name = name.filter(|_| members(&manifest["dependencies"]).any(|(name, _)| is_mcp_package(name)));
    name.map(|name| (name.to_owned(), words(&["cargo", "run", "--quiet", "--"]))).into_iter().collect()
}

/// The fixed arguments for standard input and output in `server.json`, which describes a server to the MCP registry.
fn registered_arguments(package: &Path) -> Vec<String> {
    let registered: Value = files::read_json(&package.join("server.json")).unwrap_or_default();
    let mut packages = registered["packages"].as_array().into_iter().flatten();
    let own = packages.find(|own| own["transport"]["type"] == "stdio" && own["registryType"] != "oci");
    let fixed = |argument: &Value| {
        let value = argument["value"].as_str().filter(|value| !value.contains('{'))?;
        let name = argument["name"].as_str().filter(|_| argument["type"] == "named");
        Some(name.into_iter().chain([value]).map(str::to_owned).collect::<Vec<_>>())
    };
    own.and_then(|own| own["packageArguments"].as_array())
        .into_iter()
        .flatten()
        .filter_map(fixed)
        .flatten()
        .collect()
}
