//! The user's MCP servers: their settings, their secrets, and the sessions that are open with them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use toolroom_json::{Error, bail, names};
use toolroom_model::tool::Remote;
use toolroom_runtime::mcp::Session;
use toolroom_runtime::server::Server;
use toolroom_runtime::{files, keys};

use super::{App, Status};

/// Both maps are by the server's id.
#[derive(Default)]
pub(crate) struct Servers {
    pub(crate) sessions: HashMap<String, Arc<Session>>,
    /// The last thing that was tried with each.
    pub(crate) statuses: HashMap<String, Status>,
}

impl Servers {
    /// Ends the server's session, and forgets how it went.
    pub(crate) fn disconnect(&mut self, id: &str) {
        self.sessions.remove(id);
        self.statuses.remove(id);
    }
}

/// The session with a server, which starts nothing until it is asked for something.
pub(crate) fn session(app: &mut App, id: &str) -> Arc<Session> {
    let window = app.tasks.window.clone();
    let new = || Arc::new(Session::new(move || window.request_sync()));
    app.servers.sessions.entry(id.to_owned()).or_insert_with(new).clone()
}

/// Whether the user lets this tool run without a press.
pub(crate) fn trusts(app: &App, remote: &Remote) -> bool {
    let server = app.preferences().server(&remote.server);
    server.is_ok_and(|server| server.is_allowed() && server.trusted.contains(&remote.name))
}

pub(crate) fn change(app: &mut App, id: &str, change: impl FnOnce(&mut Server)) -> Result<(), Error> {
    app.change_preferences(|preferences| {
        let id = preferences.server(id)?.id.clone();
        preferences.servers.iter_mut().find(|server| server.id == id).map(change);
        Ok(())
    })
}

/// Saves the servers of a client's config. Gives the id of the first.
pub(crate) fn add_all(app: &mut App, (servers, mut notes): (Vec<Server>, Vec<String>)) -> Option<String> {
    let mut added = Vec::new();
    for server in servers {
        let name = server.id.clone();
        match save(app, server, None) {
            Ok(id) => added.push(id),
            Err(why) => notes.push(format!("`{name}` is left out. {why}.")),
        }
    }
    app.notify_of(&notes);
    added.into_iter().next()
}

/// `was` is the server's id, unless it is new. It returns the id, which a rename does not change.
pub(crate) fn save(app: &mut App, mut server: Server, was: Option<&str>) -> Result<String, Error> {
    (server.name, server.target) = (server.name().trim().to_owned(), server.target.trim().to_owned());
    if server.name.is_empty() || server.timeout_seconds == 0 {
        bail!("A server needs a name, and a time-out of at least a second");
    }
    let all = &app.preferences().servers;
    if all.iter().any(|other| other.is_named(&server.name) && Some(&*other.id) != was) {
        bail!("There is already a server named `{}`", server.name);
    }
    let new_id = || names::free(&files::slug(&server.name), |id| all.iter().any(|other| other.id == id));
    server.id = was.map_or_else(new_id, str::to_owned);
    let secrets = server.take_secrets()?;
    let old = all.iter().find(|old| old.id == server.id && old.target == server.target);
    (server.signed_in, server.instructions) =
        old.map(|old| (old.signed_in, old.instructions.clone())).unwrap_or_default();
    // What was allowed stands only for the same text with the same secrets.
    let same = old.filter(|old| old.shown() == server.shown() && secrets.is_empty());
    (server.allowed, server.trusted) =
        same.map(|old| (old.allowed.clone(), old.trusted.clone())).unwrap_or_default();
    replace(app, was, Some(server.clone()))?;
    let id = server.id.clone();
    if !secrets.is_empty() {
        store_secrets(app, server, secrets);
    }
    Ok(id)
}

fn store_secrets(app: &mut App, server: Server, secrets: BTreeMap<String, String>) {
    let id = server.id.clone();
    app.servers.statuses.insert(id.clone(), Status::Busy { message: "Waiting for the keychain…" });
    let message = format!("The keychain holds {}.", names::counted(secrets.len(), "secret"));
    let work = async move {
        for (label, secret) in secrets {
            keys::store(&server.entry(&label), secret).await?;
        }
        Ok(Status::Worked { message, models: Vec::new() })
    };
    let task = app.tasks.spawn(work, move |app, outcome| {
        let failed = |why| Status::Failed { message: format!("{why}, and write ${{env:NAME}} here.") };
        app.servers.statuses.insert(id, outcome.flatten().unwrap_or_else(failed));
    });
    task.detach();
}

pub(crate) fn sign_out(app: &mut App, id: &str) -> Result<(), Error> {
    let server = Server { signed_in: false, ..app.preferences().server(id)?.clone() };
    replace(app, Some(id), Some(server))
}

/// Stops the old server, and forgets the secrets that only it had.
pub(crate) fn replace(app: &mut App, was: Option<&str>, new: Option<Server>) -> Result<(), Error> {
    let entries = |server: &Server| -> Vec<_> {
        let tokens = server.signed_in.then(|| server.token_entry());
        server.labels().iter().map(|label| server.entry(label)).chain(tokens).collect()
    };
    let mut unused = was.and_then(|id| app.preferences().server(id).ok()).map(entries).unwrap_or_default();
    unused.retain(|entry| new.as_ref().is_none_or(|new| !entries(new).contains(entry)));
    app.change_preferences(|preferences| {
        let all = &mut preferences.servers;
        let position = all.iter().position(|server| Some(&*server.id) == was);
        all.splice(position.map_or(all.len()..all.len(), |at| at..at + 1), new);
        Ok(())
    })?;
    app.servers.disconnect(was.unwrap_or_default());
    for entry in unused {
        let task = app.tasks.spawn(async move { keys::forget(&entry).await }, |app, outcome| {
            app.notices
                .extend(outcome.flatten().err().map(|why| format!("A secret could not be removed. {why}.")));
        });
        task.detach();
    }
    Ok(())
}
