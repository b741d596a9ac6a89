//! `toolroom import --mcp`: brings a server's tools into a project on disk, with no window.

use std::path::Path;

use toolroom_json::{Error, names};

use super::{Session, SignIn, count_instructions};
use crate::home::Home;
use crate::server::Server;
use crate::{files, keys, store};

/// A server as the user typed it at the command line, which also allows it.
pub struct TypedServer<'a> {
    /// A command or an address.
    pub target: &'a str,
    pub headers: &'a [String],
    pub directory: Option<&'a Path>,
    /// If this is given, the user signs in first, and it is called with the page to open.
    pub sign_in: Option<fn(&str)>,
}

/// Takes the server's tools into the project in `folder`, or refreshes them. It returns how many tools the server
/// lists, and notes for the user.
pub async fn import_from(
    home: &Home,
    typed: TypedServer<'_>,
    folder: &Path,
) -> Result<(usize, Vec<String>), Error> {
    let (mut server, preferences) =
        (Server::typed(typed.target, &typed.headers.join("\n")), home.preferences()?);
    if let Some(directory) = typed.directory {
        server.directory =
            std::path::absolute(directory).map_err(files::at(directory))?.display().to_string();
    }
    let secrets = server.take_secrets()?;
    let known = preferences.servers.iter().find(|known| known.shown() == server.shown());
    let mut server = known.cloned().unwrap_or(server);
    server.allowed = Some(server.shown());
    let free_id = |name: &str| names::free(&files::slug(name), |id| preferences.server(id).is_ok());
    let session = Session::new(|| ());
    if let Some(show_page) = typed.sign_in {
        // The tokens are kept under the server's id, and it will not say its name before it has one.
        if known.is_none() {
            server.id = free_id(server.resolve(&secrets).await?.address()?.host_str().unwrap_or_default());
        }
        // Its refusal names the scopes that it needs.
        drop(session.load(&server, &secrets, &preferences).await);
        let sign_in = SignIn::begin(&server, &secrets, &session.traffic).await?;
        show_page(sign_in.page());
        sign_in.finish().await?;
        server.signed_in = true;
    }
    let listing = session.load(&server, &secrets, &preferences).await.map_err(|why| {
        let hint = if session.traffic.asks_for_sign_in() && typed.headers.is_empty() {
            " Add --sign-in."
        } else {
            ""
        };
        Error::new(format!("{why}{hint}"))
    })?;
    if server.id.is_empty() {
        server.id = free_id(&listing.name);
    }
    let (changes, mut notes) = store::change_or_create(folder, |document, _| {
        let setup = document.project.setup(&preferences.models(), None, None);
        server.instructions = count_instructions(&listing.instructions, &setup);
        document.refresh(&preferences.link_name(&server, &document.project), &listing.tools)
    })?;
    notes.extend(
        listing.notes.into_iter().chain(changes.iter().flat_map(|tool| tool.describe("On the server"))),
    );
    notes.extend(server.instructions.iter().map(|instructions| {
        let (tokens, text) = (names::counted(instructions.tokens, "token"), &instructions.text);
        format!(
            "Its instructions, which clients add to the system prompt, take an estimated {tokens}:\n{text}"
        )
    }));
    if secrets.is_empty() {
        notes.extend(
            remember(home, server).err().map(|why| format!("The window will not know this server. {why}.")),
        );
    } else {
        if server.signed_in && known.is_none() {
            keys::forget(&server.token_entry()).await?;
        }
        notes.push(format!(
            "To run calls from the window, add the server there as `{}`: its secrets are not kept from here.",
            server.id
        ));
    }
    Ok((listing.tools.len(), notes))
}

/// Adds the server to the settings, so that the window can run calls on it.
fn remember(home: &Home, server: Server) -> Result<(), Error> {
    let updated = home.update(|preferences| {
        match preferences.servers.iter_mut().find(|known| known.id == server.id) {
            Some(known) => (known.signed_in, known.instructions) = (server.signed_in, server.instructions),
            None => preferences.servers.push(server),
        }
        Ok(())
    });
    updated.map(drop)
}
