//! MCP both ways: tools from a live server, and a project's tools for a real agent.

mod child;
mod client;
mod config;
pub(crate) mod live;
mod serve;
mod server;

use std::path::Path;

pub(crate) use client::{Client, Session};
pub(crate) use config::from_config;
pub use serve::serve;
pub use server::Server;
use toolroom_core::{Refusal, names};

use crate::store::PROJECT_FILE;
use crate::{Home, files, input};

/// Brings a server's tools into the project in `folder`, or refreshes them. `target` is a command or an address,
/// and `variables` its environment or headers, one on each line. Gives how many tools it lists, and notes.
pub async fn import_from(
    home: &Home,
    target: &str,
    variables: &str,
    folder: &Path,
) -> Result<(usize, Vec<String>), Refusal> {
    let (mut server, preferences) = (Server::typed(target, variables), home.preferences()?);
    let secrets = server.take_secrets()?;
    server.allowed = Some(server.shown());
    let client = Client::connect(&server, &secrets, &preferences).await?;
    let known = preferences.servers.iter().find(|known| known.shown() == server.shown());
    let free = || names::free(&files::slug(&client.name), |id| preferences.server(id).is_ok());
    server.id = known.map_or_else(free, |known| known.id.clone());
    if !folder.join(PROJECT_FILE).exists() {
        input::import_into(Default::default(), Default::default(), folder)?;
    }
    let (changes, mut notes) =
        input::change_folder(folder, |document, _| document.refresh(&server.id, &client.tools))?;
    notes.extend(client.notes.iter().cloned().chain(client.noise()));
    for tool in changes {
        notes.extend(
            tool.theirs.iter().map(|change| format!("On the server, `{}`: {}.", tool.name, change.message)),
        );
        notes.extend(
            tool.conflicts
                .iter()
                .map(|at| format!("Both sides changed `{at}` of `{}`. Your version stays.", tool.name)),
        );
    }
    if !secrets.is_empty() {
        notes.push(format!(
            "To run calls from the window, add the server there as `{}`: its secrets are not kept from here.",
            server.id
        ));
    } else if known.is_none() {
        let remembered = home.update(|preferences| {
            preferences.servers.push(server);
            Ok(())
        });
        notes.extend(remembered.err().map(|why| format!("The window will not know this server. {why}.")));
    }
    Ok((client.tools.len(), notes))
}
