//! The names of fields, headers and variables that hold a secret.

use percent_encoding::percent_decode_str;
use toolroom_json::Json;

use super::keys::issuer;

/// A name that ends in one of these, or in its plural, is a secret's.
const SECRET_ENDINGS: &str = "authorization cookie passphrase passwd password secret accesskey apikey privatekey \
    secretkey subscriptionkey accesstoken apitoken authorizationtoken authtoken bearertoken refreshtoken \
    securitytoken sessiontoken";
/// A name with one of these may be a secret's, as `GITHUB_TOKEN` is, or may not, as `issue_key` is not.
const DOUBTFUL_WORDS: &str = "auth cookie credential header key passphrase passw secret token";
/// These look as random as a secret, and are none.
const HARMLESS_WORDS: &str = "cache continuation idempotency page websocket";
/// What stands before the secret in a header such as `Authorization`.
const SCHEMES: &str = "basic bearer token";

/// A secret that an HTTP request carries.
#[derive(Clone)]
pub struct Credential {
    /// Of its header or query parameter, in lower case.
    pub name: String,
    /// Without a scheme such as `Bearer`.
    pub value: String,
}

/// In lower case and without separators, so that `api_key`, `API-Key` and `apiKey` are one name.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

fn has_word(name: &str, words: &str) -> bool {
    let name = plain(name);
    words.split_whitespace().any(|word| name.contains(word))
}

/// Whether the name alone says that the value is a secret, wherever it stands.
pub fn names_a_secret(name: &str) -> bool {
    let name = plain(name);
    let singular = name.strip_suffix('s').unwrap_or(&name);
    SECRET_ENDINGS.split_whitespace().any(|ending| singular.ends_with(ending))
}

/// The same for a header, a query parameter or a request's own field, where a bare `key` has no other meaning.
pub fn carries_secret(name: &str) -> bool {
    names_a_secret(name) || ["key", "sig", "token"].contains(&&*plain(name))
}

/// Whether the value could be a secret. This is for where a mistake only puts a harmless value in the keychain.
pub fn may_be_secret(name: &str) -> bool {
    has_word(name, DOUBTFUL_WORDS)
}

pub(super) fn without_scheme(value: &str) -> &str {
    let (first, rest) = value.trim().split_once(' ').unwrap_or((value.trim(), ""));
    if SCHEMES.split(' ').any(|scheme| first.eq_ignore_ascii_case(scheme)) {
        rest.trim()
    } else {
        value.trim()
    }
}

/// Whether it has a long run of letters and digits, as a generated secret has and an order's number has not.
fn looks_random(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 12 && run.contains(char::is_alphabetic) && run.contains(|c: char| c.is_ascii_digit())
    })
}

/// The credentials in a request's headers, and in the query of its address.
pub fn credentials<'a>(headers: impl IntoIterator<Item = (&'a str, &'a str)>, url: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    let mut consider = |name: &str, value: &str| {
        let (name, value) = (name.to_ascii_lowercase(), without_scheme(value));
        let is_likely = may_be_secret(&name) && !has_word(&name, HARMLESS_WORDS) && looks_random(value);
        if name == "cookie" {
            let values = value.split(';').filter_map(|cookie| Some(cookie.split_once('=')?.1));
            let secrets = values.filter(|value| looks_random(value));
            found.extend(secrets.map(|value| Credential { name: name.clone(), value: value.to_owned() }));
        } else if !value.is_empty() && (carries_secret(&name) || is_likely || issuer(value).is_some()) {
            found.push(Credential { name, value: value.to_owned() });
        }
    };
    for (name, value) in headers {
        consider(name, value);
    }
    for (name, value) in url.split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('=')) {
        consider(name, &percent_decode_str(value).decode_utf8_lossy());
    }
    found
}

/// Takes the secrets out of a request's or a tool's fields at any depth, and names them.
pub fn remove_secrets(fields: &mut Json) -> Vec<String> {
    // A schema may well have a property with a secret's name.
    if fields["type"].text().eq_ignore_ascii_case("object") {
        return Vec::new();
    }
    let is_secret = |(name, value): &mut (String, Json)| match value {
        Json::Null | Json::Bool(_) => false,
        _ => carries_secret(name) || plain(name).ends_with("headers") || issuer(value.text()).is_some(),
    };
    match fields {
        Json::Object(members) => {
            let mut removed: Vec<_> = members.extract_if(.., is_secret).map(|(name, _)| name).collect();
            let nested = members.iter_mut().filter(|(name, _)| name != "properties");
            removed.extend(nested.flat_map(|(_, value)| remove_secrets(value)));
            removed
        }
        Json::Array(items) => items.iter_mut().flat_map(remove_secrets).collect(),
        _ => Vec::new(),
    }
}
