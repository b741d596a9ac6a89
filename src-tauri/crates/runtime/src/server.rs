//! An MCP server in the user's settings. Its text holds no secret, only `${secret:LABEL}` for one in the
//! keychain and `${env:NAME}` for one in the environment.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use toolroom_json::{Error, bail, names};
use toolroom_model::secret::{self, may_be_secret};

use crate::{files, keys};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(\w+):([^}]+)\}").expect("the pattern is valid"));

/// The values of secrets, by their labels.
pub type Secrets = BTreeMap<String, String>;

/// How to reach one server, and what the user allows it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Server {
    /// Projects and the keychain know it by this, which outlasts a rename.
    pub id: String,
    /// What the user calls it. If this is empty, that is its id.
    #[serde(default)]
    pub name: String,
    /// A command, split like shell words, or an address.
    pub target: String,
    /// `NAME=value` for a command's environment, or `Name: value` for headers, one on each line.
    pub variables: String,
    /// The folder that a command runs in. If this is empty, that is Toolroom's own.
    #[serde(default)]
    pub directory: String,
    pub timeout_seconds: u32,
    /// What the user has seen and allowed.
    pub allowed: Option<String>,
    /// The tools that “Run on” may call without a press.
    pub trusted: Vec<String>,
    /// Whether the keychain holds OAuth tokens for it.
    #[serde(default)]
    pub signed_in: bool,
    /// As it gave them when its tools were last loaded.
    #[serde(default)]
    pub instructions: Option<Instructions>,
}

/// What a server asks clients to tell the model.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Instructions {
    pub text: String,
    /// An estimate, for `model`.
    pub(crate) tokens: usize,
    pub(crate) model: String,
}

/// A server with its placeholders filled in.
pub(crate) struct Resolved {
    pub(crate) words: Vec<String>,
    pub(crate) variables: Vec<(String, String)>,
    pub(crate) directory: Option<PathBuf>,
    /// The values that must be hidden wherever the server repeats them.
    pub(crate) secrets: Vec<String>,
}

impl Resolved {
    pub(crate) fn address(&self) -> Result<Url, Error> {
        Url::parse(&self.words[0]).map_err(|error| Error::new(format!("The address cannot be read: {error}")))
    }
}

/// Checks the folder that a command is to run in. A leading `~` is the user's home, as in a shell.
fn existing_folder(written: &str) -> Result<PathBuf, Error> {
    let path = PathBuf::from(written);
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = in_home.unwrap_or(path);
    if !path.is_absolute() {
        bail!("Give the whole path of the folder `{written}`");
    }
    if !path.is_dir() {
        bail!("There is no folder `{written}` for the server to run in");
    }
    Ok(path)
}

/// Whether a word is an address with a password or a query.
fn is_secret_address(word: &str) -> bool {
    Url::parse(word).is_ok_and(|url| url.has_host() && (url.password().is_some() || url.query().is_some()))
}

impl Server {
    pub(crate) fn typed(target: &str, variables: &str) -> Self {
        Self {
            id: String::new(),
            name: String::new(),
            target: target.trim().to_owned(),
            variables: variables.to_owned(),
            directory: String::new(),
            timeout_seconds: 60,
            allowed: None,
            trusted: Vec::new(),
            signed_in: false,
            instructions: None,
        }
    }

    pub fn name(&self) -> &str {
        if self.name.is_empty() { &self.id } else { &self.name }
    }

    /// Whether `name` is this server's name, ignoring case and punctuation.
    pub fn is_named(&self, name: &str) -> bool {
        files::slug(self.name()) == files::slug(name)
    }

    pub fn is_remote(&self) -> bool {
        ["http://", "https://"].iter().any(|scheme| self.target.starts_with(scheme))
    }

    fn directory(&self) -> Option<&str> {
        Some(self.directory.trim()).filter(|directory| !directory.is_empty() && !self.is_remote())
    }

    /// Everything that decides what runs, as the user sees it before allowing it.
    pub fn shown(&self) -> String {
        let place =
            self.directory().map(|directory| format!("\nin the folder {directory}")).unwrap_or_default();
        format!("{}{place}\n{}", self.target, self.variables).trim().to_owned()
    }

    pub fn is_allowed(&self) -> bool {
        self.allowed.as_ref() == Some(&self.shown())
    }

    fn words(&self) -> Result<Vec<String>, Error> {
        match shlex::split(&self.target) {
            _ if self.is_remote() => Ok(vec![self.target.clone()]),
            Some(words) if !words.is_empty() => Ok(words),
            Some(_) => bail!("Give a command or an address"),
            None => bail!("The command has a quote that is never closed"),
        }
    }

    /// The words of a command, and the folder that it runs in. An address has neither.
    pub(crate) fn command(&self) -> Option<(Vec<String>, PathBuf)> {
        let folder =
            self.directory().map_or_else(|| std::env::current_dir().ok(), |own| existing_folder(own).ok());
        self.words().ok().filter(|_| !self.is_remote()).zip(folder)
    }

    fn pairs(&self) -> Result<Vec<(String, String)>, Error> {
        let (sign, form) = if self.is_remote() { (':', "Name: value") } else { ('=', "NAME=value") };
        let pair = |(line, number): (&str, usize)| match line.split_once(sign) {
            Some((name, value)) if !name.trim().is_empty() && !name.trim().contains(' ') => {
                Ok((name.trim().to_owned(), value.trim().to_owned()))
            }
            _ => bail!("Write line {number} as {form}"),
        };
        self.variables.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(pair).collect()
    }

    /// Puts a placeholder for whatever may be a secret: every variable but a path or a short word, and
    /// any argument that is named like one.
    pub fn take_secrets(&mut self) -> Result<Secrets, Error> {
        let (mut secrets, mut words, mut pairs, used) =
            (Secrets::new(), self.words()?, self.pairs()?, self.labels());
        let mut take = |name: &str, value: &str| {
            if value.is_empty() || PLACEHOLDER.is_match(value) {
                return value.to_owned();
            }
            let label = names::free(name.trim_start_matches('-'), |label| {
                secrets.contains_key(label) || used.iter().any(|known| known == label)
            });
            secrets.insert(label.clone(), value.to_owned());
            format!("${{secret:{label}}}")
        };
        let is_path = |value: &str| std::path::Path::new(value).has_root() || value.starts_with("./");
        for (name, value) in pairs
            .iter_mut()
            .filter(|(name, value)| may_be_secret(name) || value.len() >= secret::SHORTEST && !is_path(value))
        {
            *value = take(name, value);
        }
        let before = words.clone();
        for (index, word) in words.iter_mut().enumerate() {
            let flag = index
                .checked_sub(1)
                .map(|at| &before[at])
                .filter(|flag| flag.starts_with('-') && !flag.contains('=') && may_be_secret(flag));
            *word = match (word.split_once('?').filter(|_| self.is_remote()), word.split_once('='), flag) {
                (Some((address, query)), ..) if !is_secret_address(address) => {
                    format!("{address}?{}", take("query", query))
                }
                _ if is_secret_address(word) && self.is_remote() => {
                    bail!("Put the password in a header, and not in the address")
                }
                _ if is_secret_address(word) => take("address", word),
                _ if secret::issuer(word).is_some() => take("key", word),
                (.., Some(flag)) if !word.starts_with('-') => take(flag, word),
                (_, Some((name, value)), _)
                    if may_be_secret(name) || is_secret_address(value) || secret::issuer(value).is_some() =>
                {
                    format!("{name}={}", take(name, value))
                }
                _ => continue,
            };
        }
        if words != before {
            self.target = if self.is_remote() { words.concat() } else { join(&words)? };
        }
        let sign = if self.is_remote() { ": " } else { "=" };
        self.variables =
            pairs.iter().map(|(name, value)| format!("{name}{sign}{value}")).collect::<Vec<_>>().join("\n");
        Ok(secrets)
    }

    /// The labels of the secrets that it refers to.
    pub fn labels(&self) -> Vec<String> {
        PLACEHOLDER
            .captures_iter(&self.shown())
            .filter(|found| &found[1] == "secret")
            .map(|found| found[2].to_owned())
            .collect()
    }

    /// The name in the keychain of one of its secrets.
    pub fn entry(&self, label: &str) -> String {
        format!("mcp/{}/{label}", self.id)
    }

    /// The name in the keychain of its OAuth tokens.
    pub fn token_entry(&self) -> String {
        format!("mcp-oauth/{}", self.id)
    }

    /// Fills in the placeholders. Secrets that are not in `typed` come from the keychain.
    pub(crate) async fn resolve(&self, typed: &Secrets) -> Result<Resolved, Error> {
        let (mut values, shown) = (BTreeMap::new(), self.shown());
        let places: Vec<_> = PLACEHOLDER.captures_iter(&shown).map(|found| found.extract()).collect();
        for (whole, [kind, name]) in places {
            let value = match kind {
                "secret" if typed.contains_key(name) => typed.get(name).cloned(),
                "secret" => keys::fetch(&self.entry(name)).await?,
                "env" => std::env::var(name).ok(),
                _ => None,
            };
            values.insert(
                whole,
                value.ok_or_else(|| {
                    Error::new(format!("`{whole}` has no value. Type the value in its place"))
                })?,
            );
        }
        let fill = |text: &str| {
            PLACEHOLDER
                .replace_all(text, |found: &regex::Captures| {
                    values.get(&found[0]).map_or(&found[0], String::as_str).to_owned()
                })
                .into_owned()
        };
        let secrets = values
            .iter()
            .filter(|(whole, _)| whole.starts_with("${secret") || may_be_secret(whole))
            .map(|(_, value)| value.clone());
        Ok(Resolved {
            words: self.words()?.iter().map(|word| fill(word)).collect(),
            variables: self.pairs()?.into_iter().map(|(name, value)| (name, fill(&value))).collect(),
            directory: self.directory().map(|written| existing_folder(&fill(written))).transpose()?,
            secrets: secrets.collect(),
        })
    }
}

pub(crate) fn join(words: &[String]) -> Result<String, Error> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| Error::new(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn secrets_leave_the_text_and_come_back_as_they_were() {
        for (target, variables, count) in [
            (
                "run --api-key hunter2 --token=hunter2 pg://me:hunter2@db/x 'a b'",
                "GH=hunter2hunter2\nDIR=/srv/a/long/path\nDEBUG=1",
                4,
            ),
            ("https://example.com/mcp?k=hunter2", "Authorization: Bearer hunter2", 2),
        ] {
            let typed = Server::typed(target, variables);
            let mut server = typed.clone();
            let secrets = server.take_secrets().unwrap();
            assert!(secrets.len() == count && !server.shown().contains("hunter2"), "{}", server.shown());
            let resolved = server.resolve(&secrets).await.unwrap();
            assert_eq!(
                (resolved.words, resolved.variables),
                (typed.words().unwrap(), typed.pairs().unwrap())
            );
            assert!(server.clone().take_secrets().unwrap().is_empty());
        }
    }
}
