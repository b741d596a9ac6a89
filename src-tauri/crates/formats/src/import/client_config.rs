//! The config of an MCP client. It holds servers and their secrets, and never tools.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use toolroom_json::{Error, ErrorKind, Json, bail, names};

use super::text::{self, pattern};

/// Each server in a client's config, as its name and its entry.
pub fn client_servers(text: &str) -> Result<Vec<(String, Value)>, Error> {
    let config = text::read(text, &mut Vec::new())?.json;
    let Some(servers) = servers_in(&config) else { bail!("It has neither `mcpServers` nor `servers`") };
    Ok(servers.into_iter().map(|(name, entry)| (name.to_owned(), entry.to_value())).collect())
}

/// Refuses a client's config, and names its servers. Nothing else of it is shown.
pub(super) fn refuse_if_config(document: &Json) -> Result<(), Error> {
    let Some(servers) = servers_in(document) else { return Ok(()) };
    let listed: Vec<_> = servers.iter().map(|(name, _)| name).collect();
    if listed.is_empty() {
        bail!("This is an MCP client's config. It holds no tools, and names no servers");
    }
    let message = format!(
        "This is an MCP client's config. It holds no tools, but names {}: {}. Import it in the window to add them, \
         or give a server's command or address to `toolroom import --mcp`",
        names::counted(listed.len(), "server"),
        names::listed(&listed)
    );
    Err(Error::of(ErrorKind::ClientConfig, message))
}

/// There is no list, not even an empty one, in a document that is not a config.
fn servers_in(config: &Json) -> Option<Vec<(&str, &Json)>> {
    let is_server = |entry: &Json| !entry.any(&["command", "url"]).is_null();
    // Other formats have a `servers` too, and describe an API in `info`.
    let has_servers =
        !config.has("info") && config["servers"].members().iter().any(|(_, entry)| is_server(entry));
    let of_projects = config["projects"].members().iter().map(|(_, project)| &project["mcpServers"]);
    let maps = [&config["mcpServers"], &config["mcp_servers"], &config["mcp"]["servers"]]
        .into_iter()
        .chain(of_projects);
    let maps: Vec<_> =
        maps.chain(has_servers.then(|| &config["servers"])).filter(|map| map.is_object()).collect();
    // A list under `mcpServers` is otherwise one of Google's own tools, whose entries have another shape.
    let listed = config["mcpServers"].items().iter().filter(|entry| entry.has("name") && is_server(entry));
    let named = maps.iter().flat_map(|map| map.members()).map(|(name, entry)| (name.as_str(), entry));
    let servers: Vec<_> = named.chain(listed.map(|entry| (entry["name"].text(), entry))).collect();
    (!maps.is_empty() || !servers.is_empty()).then_some(servers)
}

/// Codex's config, which is the only TOML that is read.
pub(super) fn from_toml(text: &str) -> Option<Result<Json, Error>> {
    static SERVERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\[mcp_servers[.\]]"));
    // The parser's own message would quote the line, which may hold a key.
    let refusal = |error: toml::de::Error| {
        let before = &text[..error.span().map_or(0, |span| text.floor_char_boundary(span.start))];
        Error::new(format!("It is not TOML: {}", error.message())).at(before.matches('\n').count() + 1, None)
    };
    SERVERS
        .is_match(text)
        .then(|| toml::from_str(text).map(|value: Value| Json::from(&value)).map_err(refusal))
}
