//! The servers in a config of Claude Desktop, Cursor or VS Code.

use std::path::Path;

use serde_json::Value;
use toolroom_core::{Refusal, import, refuse};

use super::server::{Server, join};
use crate::files;

/// `path` is where the text came from, which says what `${workspaceFolder}` is. Gives the servers and notes.
pub(crate) fn from_config(text: &str, path: Option<&Path>) -> Result<(Vec<Server>, Vec<String>), Refusal> {
    let config = import::lenient_value(text)?;
    let Some(listed) =
        ["/mcpServers", "/servers", "/mcp/servers"].iter().find_map(|at| config.pointer(at)?.as_object())
    else {
        refuse!("It has neither `mcpServers` nor `servers`");
    };
    let folders = [
        ("${userHome}", std::env::home_dir()),
        ("${workspaceFolder}", path.and_then(|path| Some(path.parent()?.parent()?.to_owned()))),
    ];
    let text = |value: &Value| {
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        folders
            .iter()
            .filter_map(|(name, folder)| Some((name, folder.as_ref()?)))
            .fold(written, |text, (name, folder)| text.replace(name, &folder.to_string_lossy()))
    };
    let (mut servers, mut notes) = (Vec::new(), Vec::new());
    for (name, entry) in listed {
        let pairs =
            |key: &str| entry[key].as_object().into_iter().flatten().map(|(name, value)| (name, text(value)));
        let lines =
            |key, sign| pairs(key).map(|(name, value)| format!("{name}{sign}{value}\n")).collect::<String>();
        let server = match (entry.get("command"), entry.get("url")) {
            _ if entry["type"] == "sse" => Err("Toolroom does not speak the old HTTP+SSE transport"),
            _ if pairs("env").chain(pairs("headers")).any(|(_, value)| value.contains('\n')) => {
                Err("a variable of it has several lines")
            }
            (Some(command), _) => {
                let words: Vec<_> = [command]
                    .into_iter()
                    .chain(entry["args"].as_array().into_iter().flatten())
                    .map(text)
                    .collect();
                Ok(Server::typed(&join(&words)?, &lines("env", "=")))
            }
            (_, Some(url)) => Ok(Server::typed(&text(url), &lines("headers", ": "))),
            _ => Err("it has neither `command` nor `url`"),
        };
        notes.extend(
            ["envFile", "cwd"]
                .iter()
                .filter(|key| entry.get(key).is_some())
                .map(|key| format!("`{key}` of `{name}` is left out.")),
        );
        match server {
            Ok(server) => servers.push(Server { id: files::slug(name), ..server }),
            Err(why) => notes.push(format!("`{name}` is left out: {why}.")),
        }
    }
    Ok((servers, notes))
}
