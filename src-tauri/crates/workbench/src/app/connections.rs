//! The user's connections, and their own rows of the model table.

use serde::Deserialize;
use toolroom_dialect::{Failure, HttpParameter};
use toolroom_json::{Error, bail, names};
use toolroom_model::catalog::Model;
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::Project;
use toolroom_runtime::connection::{Connection, KeySource};
use toolroom_runtime::{files, http, keys};

use super::deleted::HeldSecrets;
use super::{App, Status};

/// It has no `Debug`, since one variant carries a key.
#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ConnectionIntent {
    Save {
        connection: Connection,
        key: Option<String>,
        /// Also tries the connection, once the key is stored.
        test: bool,
    },
    /// Asks a saved connection for its models again.
    Test {
        id: String,
    },
    Delete {
        id: String,
    },
    /// Brings back the connection that was deleted last, with its key.
    UndoDelete,
    /// No id means that the user plays the model.
    SetRepliesFrom {
        id: Option<String>,
    },
    OverrideModel {
        model: Model,
    },
    ResetModel {
        id: String,
    },
}

/// Values for the keychain, each after the name of its entry.
type Secrets = Vec<(String, String)>;

pub(crate) struct DeletedConnection {
    pub(crate) connection: Connection,
    position: usize,
    was_replier: bool,
    secrets: HeldSecrets,
}

/// Gives the id of a connection that was saved or brought back. A test asks for `project`'s model if the connection names none.
pub(crate) fn handle(
    app: &mut App,
    project: &Project,
    intent: ConnectionIntent,
) -> Result<Option<String>, Error> {
    match intent {
        ConnectionIntent::Save { connection, key, test } => {
            let (connection, mut secrets) = save(app, connection)?;
            let id = connection.id.clone();
            let key = key.filter(|key| !key.trim().is_empty() && connection.key == KeySource::Keychain);
            secrets.extend(key.map(|key| (id.clone(), key)));
            if !secrets.is_empty() || test {
                let test = test.then(|| test_setup(app, &connection, project));
                store_secrets_and_test(app, connection, secrets, test);
            }
            return Ok(Some(id));
        }
        ConnectionIntent::Test { id } => {
            let connection = app.preferences().connection(&id)?.clone();
            let setup = test_setup(app, &connection, project);
            store_secrets_and_test(app, connection, Vec::new(), Some(setup));
        }
        ConnectionIntent::Delete { id } => delete(app, &id)?,
        ConnectionIntent::UndoDelete => return undo_delete(app).map(Some),
        ConnectionIntent::SetRepliesFrom { id } => app.change_preferences(|preferences| {
            preferences.replies_from = id;
            Ok(())
        })?,
        ConnectionIntent::OverrideModel { model } => override_model(app, &model.id.clone(), Some(model))?,
        ConnectionIntent::ResetModel { id } => override_model(app, &id, None)?,
    }
    Ok(None)
}

pub(crate) fn set_model(app: &mut App, id: &str, model: &str) -> Result<(), Error> {
    app.change_preferences(|preferences| {
        if let Some(connection) = preferences.connections.iter_mut().find(|known| known.id == id) {
            connection.model = Some(model.to_owned());
        }
        Ok(())
    })
}

fn override_model(app: &mut App, id: &str, row: Option<Model>) -> Result<(), Error> {
    app.change_preferences(|preferences| {
        preferences.models.retain(|known| known.id != id);
        preferences.models.extend(row);
        Ok(())
    })
}

/// Gives the connection as it was saved, with its id, and the secrets that were taken out of its parameters.
fn save(app: &mut App, mut connection: Connection) -> Result<(Connection, Secrets), Error> {
    connection.name = connection.name.trim().to_owned();
    connection.base_url = connection.base_url.trim().to_owned();
    connection.model =
        connection.model.map(|model| model.trim().to_owned()).filter(|model| !model.is_empty());
    for parameter in &mut connection.parameters {
        (parameter.name, parameter.value) =
            (parameter.name.trim().to_owned(), parameter.value.trim().to_owned());
    }
    connection.parameters.retain(|parameter| !parameter.name.is_empty() || !parameter.value.is_empty());
    connection.check()?;
    let mut unused =
        app.preferences().connection(&connection.id).map(Connection::entries).unwrap_or_default();
    let is_missing =
        |one: &&HttpParameter| one.secret && one.value.is_empty() && !unused.contains(&connection.entry(one));
    if let Some(parameter) = connection.parameters.iter().find(is_missing) {
        bail!("Give the value of `{}`", parameter.name);
    }
    let typed: Vec<_> =
        connection.parameters.iter().filter(|one| one.secret && !one.value.is_empty()).cloned().collect();
    connection.parameters.iter_mut().filter(|one| one.secret).for_each(|one| one.value.clear());
    // A deleted connection may come back, and its id names its key.
    let reserved: Vec<_> = app.deleted_connections.iter().map(|old| old.connection.id.clone()).collect();
    app.change_preferences(|preferences| {
        let all = &mut preferences.connections;
        if all.iter().any(|other| other.name == connection.name && other.id != connection.id) {
            bail!("There is already a connection named “{}”", connection.name);
        }
        match all.iter().position(|known| known.id == connection.id) {
            Some(index) => all[index] = connection.clone(),
            None => {
                connection.id = names::free(&files::slug(&connection.name), |id| {
                    all.iter().map(|known| &known.id).chain(&reserved).any(|taken| taken == id)
                });
                all.push(connection.clone());
            }
        }
        Ok(())
    })?;
    app.connection_statuses.remove(&connection.id);
    unused.retain(|entry| !connection.entries().contains(entry));
    drop(HeldSecrets::take(app, &connection.name, unused));
    let secrets =
        typed.into_iter().map(|parameter| (connection.entry(&parameter), parameter.value)).collect();
    Ok((connection, secrets))
}

fn delete(app: &mut App, id: &str) -> Result<(), Error> {
    let connection = app.preferences().connection(id)?.clone();
    let position = app.preferences().connections.iter().take_while(|known| known.id != id).count();
    let was_replier = app.preferences().replies_from.as_deref() == Some(id);
    app.change_preferences(|preferences| {
        preferences.connections.retain(|known| known.id != id);
        preferences.replies_from.take_if(|chosen| chosen == id);
        Ok(())
    })?;
    app.connection_statuses.remove(id);
    let secrets = HeldSecrets::take(app, &connection.name, connection.entries());
    app.deleted_connections.push(DeletedConnection { connection, position, was_replier, secrets });
    Ok(())
}

fn undo_delete(app: &mut App) -> Result<String, Error> {
    let Some(deleted) = app.deleted_connections.pop() else { bail!("No connection was deleted") };
    let Connection { id, name, .. } = deleted.connection.clone();
    let restored = app.change_preferences(|preferences| {
        let all = &mut preferences.connections;
        if let Some(other) = all.iter().find(|other| other.name == name || other.id == id) {
            bail!("The connection “{}” has taken its name. Rename that one first", other.name);
        }
        all.insert(deleted.position.min(all.len()), deleted.connection.clone());
        if deleted.was_replier {
            preferences.replies_from.get_or_insert_with(|| id.clone());
        }
        Ok(())
    });
    match restored {
        Ok(()) => deleted.secrets.put_back(app, &name),
        Err(_) => app.deleted_connections.push(deleted),
    }
    restored.map(|()| id)
}

/// A request with no tools and a reply of a few tokens, which costs next to nothing.
fn test_setup(app: &App, connection: &Connection, project: &Project) -> Setup {
    let mut tiny = Project::default();
    (tiny.model, tiny.settings.output_limit) = (project.model.clone(), Some(16));
    connection.setup(&tiny, app.models(), None)
}

/// Secrets go to the keychain and nowhere else. That can wait for an unlock prompt, so it runs in the background.
fn store_secrets_and_test(app: &mut App, connection: Connection, secrets: Secrets, test: Option<Setup>) {
    let id = connection.id.clone();
    let message = if test.is_some() { "Testing…" } else { "Waiting for the keychain…" };
    app.connection_statuses.insert(id.clone(), Status::Busy { message });
    let work = async move {
        for (entry, secret) in secrets {
            keys::store(&entry, secret).await?;
        }
        let Some(setup) = test else {
            return Ok((
                Status::Worked { message: "The key is in the keychain.".to_owned(), models: Vec::new() },
                None,
            ));
        };
        try_out(&connection, &setup).await.map_err(|failure| Error::new(failure.advised()))
    };
    let task = app.tasks.spawn(work, move |app, outcome| {
        let status = outcome.flatten().and_then(|(status, chosen)| {
            // The user may have typed a model while the test ran.
            let is_unset =
                app.preferences().connection(&id).is_ok_and(|connection| connection.model.is_none());
            chosen.filter(|_| is_unset).map_or(Ok(()), |model| set_model(app, &id, &model)).map(|()| status)
        });
        app.connection_statuses.insert(id, status.unwrap_or_else(Status::from));
    });
    task.detach();
}

/// Lists the server's models, or asks for a few tokens if it has no list. It also returns the model to start on,
/// if the connection needs one.
async fn try_out(connection: &Connection, setup: &Setup) -> Result<(Status, Option<String>), Failure> {
    let (mut message, models) = match http::list_models(connection).await? {
        Some(models) => (format!("It works, and lists {}.", names::counted(models.len(), "model")), models),
        None => {
            let steps = [Step::question("Hi").into()];
            http::send(connection, Request { setup, steps: &steps }, &http::RequestProgress::new(|| ()))
                .await?;
            ("It works: it replied to a short question. It lists no models.".to_owned(), Vec::new())
        }
    };
    let mut chosen = None;
    if connection.needs_model() {
        // Ollama lists embedding models among the others, and those cannot reply.
        let first = models.iter().find(|id| !id.contains("embed"));
        chosen = models.iter().find(|id| **id == setup.model).or(first).cloned();
        message += &match &chosen {
            Some(model) => format!(" It starts on {model}, which you can change under Model."),
            None => " Type the name of its model under Model.".to_owned(),
        };
    }
    Ok((Status::Worked { message, models }, chosen))
}
