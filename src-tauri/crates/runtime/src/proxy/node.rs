//! Keeps npm's `AzureOpenAI` working under the proxy's variables. The script says how.

use toolroom_capture::agent::Changes;
use toolroom_json::Error;

use crate::child;
use crate::files::{self, at};
use crate::home::Home;

const SCRIPT: &str = include_str!("azure_client.cjs");
const VARIABLE: &str = "OPENAI_BASE_URL";

/// The variable that makes Node load the script, if it is needed. The file stays, since a program that the agent
/// leaves running would not start Node without it.
pub fn node_options(home: &Home, changes: &Changes) -> Result<Option<(String, String)>, Error> {
    let earlier = child::variables();
    if earlier.contains_key(VARIABLE) || changes.set.iter().all(|(name, _)| name != VARIABLE) {
        return Ok(None);
    }
    let folder = std::path::absolute(home.scripts()).map_err(at(&home.scripts()))?;
    let file = folder.join("azure_client.cjs");
    if std::fs::read_to_string(&file).ok().as_deref() != Some(SCRIPT) {
        std::fs::create_dir_all(&folder).map_err(at(&folder))?;
        files::replace(&file, SCRIPT)?;
    }
    let quoted = file.display().to_string().replace('\\', "\\\\").replace('"', "\\\"");
    let others = earlier.get("NODE_OPTIONS").map(|options| format!(" {options}")).unwrap_or_default();
    Ok(Some(("NODE_OPTIONS".to_owned(), format!("--require \"{quoted}\"{others}"))))
}
