//! Keys. They live in the system's keychain or an environment variable, are read only to send a
//! request, and are never shown, logged or stored anywhere else.

use std::time::Duration;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use dbus_secret_service_keyring_store::Store;
use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error as KeyringError};
use toolroom_dialect::HttpParameter;
use toolroom_json::{Error, bail};
use toolroom_model::secret::Secrets;
#[cfg(windows)]
use windows_native_keyring_store::Store;

use crate::connection::{Connection, KeySource};

const SERVICE: &str = "Toolroom";
/// A locked keychain waits for its owner's password. This is long enough to type one.
const PATIENCE: Duration = Duration::from_secs(45);
/// Windows holds at most 1,280 characters in an entry, and many tokens are longer, so there a secret is kept in parts.
const LONGEST_ENTRY: usize = if cfg!(windows) { 1200 } else { usize::MAX };

/// A connection's key, and its parameters with their secrets. It has neither `Debug` nor `Serialize`, so it cannot
/// be printed by accident.
pub(crate) struct Key {
    key: Option<String>,
    pub(crate) parameters: Vec<HttpParameter>,
    secrets: Secrets,
}

impl Default for Key {
    fn default() -> Self {
        Self { key: None, parameters: Vec::new(), secrets: Secrets::OF_CONNECTION }
    }
}

impl Key {
    pub(crate) async fn of(connection: &Connection) -> Result<Self, Error> {
        let key = match &connection.key {
            KeySource::None => None,
            KeySource::Keychain => Some(required(&connection.id, "key").await?),
            KeySource::Environment { variable } => match std::env::var(variable).unwrap_or_default().trim() {
                "" => bail!("The environment variable {variable} is not set for Toolroom"),
                key => Some(key.to_owned()),
            },
        };
        let mut parameters = connection.parameters.clone();
        for parameter in parameters.iter_mut().filter(|parameter| parameter.secret) {
            parameter.value =
                required(&connection.entry(parameter), &format!("`{}`", parameter.name)).await?;
        }
        let others = parameters.iter().filter(|parameter| parameter.secret).map(|parameter| &parameter.value);
        Ok(Self { secrets: Secrets::OF_CONNECTION.with(key.iter().chain(others)), key, parameters })
    }

    pub(crate) fn reveal(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Some servers quote the key in an error.
    pub(crate) fn hide_in(&self, text: String) -> String {
        self.secrets.blank(text).into_owned()
    }
}

async fn required(entry: &str, what: &str) -> Result<String, Error> {
    match fetch(entry).await? {
        Some(secret) => Ok(secret.trim().to_owned()),
        None => bail!("The keychain has no {what} for this connection. Enter one under Connections"),
    }
}

pub async fn fetch(id: &str) -> Result<Option<String>, Error> {
    in_keychain(id, |id| join(LONGEST_ENTRY, |number| if_present(part(id, number)?.get_password()))).await
}

pub async fn store(id: &str, key: String) -> Result<(), Error> {
    in_keychain(id, move |id| {
        let parts = split(key.trim(), LONGEST_ENTRY);
        parts.iter().enumerate().try_for_each(|(number, text)| part(id, number)?.set_password(text))?;
        delete_parts(id, parts.len())
    })
    .await
}

pub async fn forget(id: &str) -> Result<(), Error> {
    in_keychain(id, |id| delete_parts(id, 0)).await
}

/// The first part of a secret has the plain id, so a secret that fits is a single entry.
fn part(id: &str, number: usize) -> Result<Entry, KeyringError> {
    let user = if number == 0 { id.to_owned() } else { format!("{id} part {}", number + 1) };
    Store::new().map_err(|_| KeyringError::NoDefaultStore)?.build(SERVICE, &user, None)
}

fn delete_parts(id: &str, mut number: usize) -> Result<(), KeyringError> {
    while if_present(part(id, number)?.delete_credential())?.is_some() {
        number += 1;
    }
    Ok(())
}

fn if_present<T>(outcome: Result<T, KeyringError>) -> Result<Option<T>, KeyringError> {
    outcome
        .map(Some)
        .or_else(|error| if matches!(error, KeyringError::NoEntry) { Ok(None) } else { Err(error) })
}

/// Every part but the last has at least `longest` bytes, which is how [`join`] knows to look for another.
fn split(mut secret: &str, longest: usize) -> Vec<&str> {
    let mut parts = Vec::new();
    while secret.len() > longest {
        let (first, rest) = secret.split_at(secret.ceil_char_boundary(longest));
        parts.push(first);
        secret = rest;
    }
    parts.push(secret);
    parts
}

fn join(
    longest: usize,
    read: impl Fn(usize) -> Result<Option<String>, KeyringError>,
) -> Result<Option<String>, KeyringError> {
    let mut parts = Vec::<String>::new();
    while parts.last().is_none_or(|last| last.len() >= longest)
        && let Some(next) = read(parts.len())?
    {
        parts.push(next);
    }
    Ok((!parts.is_empty()).then(|| parts.concat()))
}

/// On a thread of its own, which nothing waits for at exit: an unlock prompt can block for ever.
async fn in_keychain<T: Send + 'static>(
    id: &str,
    work: impl FnOnce(&str) -> Result<T, KeyringError> + Send + 'static,
) -> Result<T, Error> {
    let (done, outcome) = tokio::sync::oneshot::channel();
    let id = id.to_owned();
    std::thread::spawn(move || done.send(work(&id)).is_ok());
    match tokio::time::timeout(PATIENCE, outcome).await {
        Ok(Ok(Ok(value))) => Ok(value),
        Ok(Ok(Err(KeyringError::NoDefaultStore))) => {
            bail!("This system has no keychain. Keep the key in an environment variable instead")
        }
        Ok(Ok(Err(error))) => bail!(
            "The keychain cannot be used: {error}. Unlock it, or keep the key in an environment variable"
        ),
        _ => bail!("The keychain did not answer. Unlock it, or keep the key in an environment variable"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_of_any_length_comes_back_from_its_parts() {
        for (secret, count) in [("abc", 1), ("abcd", 1), ("abcdefgh", 2), ("abcdefghi", 3), ("abc€€", 2)]
        {
            let parts = split(secret, 4);
            let joined = join(4, |number| Ok(parts.get(number).map(|part| (*part).to_owned()))).unwrap();
            assert_eq!((joined.as_deref(), parts.len()), (Some(secret), count));
        }
        assert_eq!(join(4, |_| Ok(None)).unwrap(), None);
    }
}
