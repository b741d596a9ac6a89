//! Reads the servers in the config of an MCP client, such as Claude Code, Codex, Cursor, Gemini CLI or VS Code.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use toolroom_formats::import;
use toolroom_json::Error;

use crate::files;
use crate::server::{Server, join};

/// Gives the servers, and a note for each thing that is left out. `path` is where the text came from, which says
/// what `${workspaceFolder}` is.
pub fn from_config(text: &str, path: Option<&Path>) -> Result<(Vec<Server>, Vec<String>), Error> {
    // Claude Code and Gemini CLI write a variable of the environment without `env:`.
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$\{([A-Z_][A-Z0-9_]*)\}|^\$([A-Z_][A-Z0-9_]*)$").expect("the pattern is valid")
    });
    let listed = import::client_servers(text)?;
    let folders = [
        ("${userHome}", std::env::home_dir()),
        ("${workspaceFolder}", path.and_then(|path| Some(path.parent()?.parent()?.to_owned()))),
    ];
    let text = |value: &Value| {
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let known = folders.iter().filter_map(|(name, folder)| Some((name, folder.as_ref()?)));
        let written = VARIABLE.replace_all(&written, "$${env:$1$2}").into_owned();
        known.fold(written, |text, (name, folder)| text.replace(name, &folder.to_string_lossy()))
    };
    let (mut servers, mut notes) = (Vec::new(), Vec::new());
    for (name, entry) in &listed {
        let pairs = |key: &str| {
            entry[key].as_object().into_iter().flatten().map(|(name, value)| (name.clone(), text(value)))
        };
        // Codex names the variables that hold a header's value.
        let from_variables =
            pairs("env_http_headers").map(|(name, variable)| (name, format!("${{env:{variable}}}")));
        let bearer = entry["bearer_token_env_var"].as_str();
        let bearer =
            bearer.map(|variable| ("Authorization".to_owned(), format!("Bearer ${{env:{variable}}}")));
        let headers: Vec<_> =
            pairs("headers").chain(pairs("http_headers")).chain(from_variables).chain(bearer).collect();
        let variables: Vec<_> = pairs("env").collect();
        let lines = |pairs: &[(String, String)], sign| {
            pairs.iter().map(|(name, value)| format!("{name}{sign}{value}\n")).collect::<String>()
        };
        let address = ["httpUrl", "serverUrl", "url"].iter().find_map(|key| entry.get(key));
        let server = match (entry.get("command"), address) {
            _ if entry["type"] == "sse" => Err("Toolroom does not speak the old HTTP+SSE transport"),
            _ if entry["type"] == "ws" => Err("Toolroom does not speak MCP over WebSocket"),
            _ if variables.iter().chain(&headers).any(|(_, value)| value.contains('\n')) => {
                Err("a variable of it has several lines")
            }
            (Some(command), _) => {
                let words: Vec<_> = [command]
                    .into_iter()
                    .chain(entry["args"].as_array().into_iter().flatten())
                    .map(text)
                    .collect();
                let directory = entry.get("cwd").filter(|cwd| cwd.is_string()).map(text).unwrap_or_default();
                Ok(Server { directory, ..Server::typed(&join(&words)?, &lines(&variables, "=")) })
            }
            (_, Some(url)) => Ok(Server::typed(&text(url), &lines(&headers, ": "))),
            _ => Err("it has neither `command` nor `url`"),
        };
        notes.extend(entry.get("envFile").map(|_| format!("`envFile` of `{name}` is left out.")));
        match server {
            Ok(server) => servers.push(Server { id: files::slug(name), ..server }),
            Err(why) => notes.push(format!("`{name}` is left out: {why}.")),
        }
    }
    Ok((servers, notes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_clients_spelling_gives_the_same_server() {
        for config in [
            r#"{"mcpServers": {"tides": {"type": "http", "url": "https://a.test", "headers": {"Authorization": "Bearer ${KEY}"}}}}"#,
            r#"{"servers": {"tides": {"url": "https://a.test", "headers": {"Authorization": "Bearer ${env:KEY}"}}}}"#,
            r#"{"mcpServers": {"tides": {"httpUrl": "https://a.test", "headers": {"Authorization": "Bearer ${KEY}"}}}}"#,
            r#"{"mcpServers": {"tides": {"serverUrl": "https://a.test", "headers": {"Authorization": "Bearer ${env:KEY}"}}}}"#,
            "[mcp_servers.tides]\r\nurl = 'https://a.test'\r\nbearer_token_env_var = 'KEY'",
        ] {
            let (servers, notes) = from_config(config, None).unwrap();
            let shown: Vec<_> =
                servers.iter().map(|server| format!("{} {}", server.id, server.shown())).collect();
            assert_eq!(
                (shown, notes),
                (vec!["tides https://a.test\nAuthorization: Bearer ${env:KEY}".to_owned()], vec![])
            );
        }
    }
}
