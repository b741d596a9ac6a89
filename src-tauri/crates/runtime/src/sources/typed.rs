//! An MCP server that is given on the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolroom_json::Error;

use super::way::holds_secret;
use super::{Reading, Way, place};
use crate::mcp::{Session, SignIn};
use crate::server::Server;
use crate::settings::Preferences;
use crate::{files, keys};

/// A server as the user typed it, which also allows it.
pub struct TypedServer<'a> {
    /// A command or an address.
    pub target: &'a str,
    pub headers: &'a [String],
    pub directory: Option<&'a Path>,
    /// If this is given, the user signs in first, and it is called with the page to open.
    pub sign_in: Option<fn(&str)>,
}

impl TypedServer<'_> {
    /// A command gets no key from the variables in `withheld`.
    pub async fn read(&self, preferences: &Preferences, withheld: &[String]) -> Result<Reading, Error> {
        let (mut server, session) = (self.server(preferences)?, Arc::new(Session::new(|| ())));
        if let Some(show_page) = self.sign_in {
            let mut hidden = server.clone();
            let secrets = hidden.take_secrets()?;
            // The tokens are kept under the server's id, and it will not say its name before it has one.
            if server.id.is_empty() {
                let address = hidden.resolve(&secrets).await?.address()?;
                server.id = preferences.free_server_id(address.host_str().unwrap_or_default());
            }
            (hidden.id, hidden.allowed) = (server.id.clone(), Some(hidden.shown()));
            // Its refusal names the scopes that it needs.
            drop(session.load(&hidden, &secrets, preferences).await);
            let sign_in = SignIn::begin(&hidden, &secrets, &session.traffic).await?;
            show_page(sign_in.page());
            sign_in.finish().await?;
            server.signed_in = true;
        }
        let way = Way::of_server(server.clone()).allowed().withholding(withheld);
        let outcome = way.read_through(session.clone(), preferences).await;
        if self.sign_in.is_some() && holds_secret(&server) && preferences.server(&server.id).is_err() {
            keys::forget(&server.token_entry()).await?;
        }
        outcome.map_err(|why| match session.traffic.asks_for_sign_in() && self.headers.is_empty() {
            true => Error::new(format!("{why} Add --sign-in to `toolroom import --mcp`.")),
            false => why,
        })
    }

    /// With the id and the sign-in of the same server in the settings, if they have it.
    fn server(&self, preferences: &Preferences) -> Result<Server, Error> {
        let typed = Server::typed(self.target, &self.headers.join("\n"));
        // A command that starts the code in this folder must find it again from any other.
        let is_local = |(words, folder): (Vec<String>, PathBuf)| place::depends_on_folder(&words, &folder);
        let here = typed.command().is_some_and(is_local).then_some(Path::new("."));
        let mut server = typed.clone();
        if let Some(directory) = self.directory.or(here) {
            let whole = std::path::absolute(directory).map_err(files::at(directory))?;
            server.directory = whole.components().as_path().display().to_string();
        }
        for form in [&server, &typed].into_iter().take(if self.directory.is_some() { 1 } else { 2 }) {
            let mut hidden = form.clone();
            hidden.take_secrets()?;
            if let Some(known) = preferences.servers.iter().find(|known| known.shown() == hidden.shown()) {
                return Ok(Server {
                    target: typed.target.clone(),
                    variables: typed.variables.clone(),
                    ..known.clone()
                });
            }
        }
        Ok(server)
    }
}
