//! Blanks secrets in a copy that is stored or shown, and keeps that copy's marks out of what is sent.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toolroom_json::{Error, bail};

use super::SHORTEST;
use super::keys::find_keys;
use super::names::without_scheme;

/// The secrets to blank in whatever quotes them.
#[derive(Clone)]
pub struct Secrets {
    values: Vec<String>,
    /// What stands in a secret's place.
    pub mark: &'static str,
    /// Whether any key that is recognisably a provider's is blanked too.
    finds_keys: bool,
}

/// What was blanked in one text.
#[derive(Clone, Default)]
pub struct Blanked {
    /// As the text had them, each once.
    values: Vec<String>,
    mark: &'static str,
    /// The text had the mark as words of its own.
    had_mark: bool,
}

impl Secrets {
    /// For the replies on one of Toolroom's own connections.
    pub const OF_CONNECTION: Self = Self { values: Vec::new(), mark: "[key]", finds_keys: false };
    /// For what an MCP server says.
    pub const OF_SERVER: Self = Self { values: Vec::new(), mark: "[secret]", finds_keys: false };
    /// For recordings and logs, which can quote keys that Toolroom was never given.
    pub const OF_RECORDING: Self = Self { values: Vec::new(), mark: "[key]", finds_keys: true };

    /// Of a header such as `Bearer abc`, only the secret itself is kept, since a server may quote no more.
    pub fn add(&mut self, secret: &str) {
        let secret = without_scheme(secret);
        if secret.len() < SHORTEST {
            return;
        }
        let quoted = serde_json::Value::from(secret).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let last_word = secret.rsplit(' ').next().unwrap_or(secret);
        for form in [secret, in_json, &in_json.replace('/', "\\/"), last_word] {
            if form.len() >= SHORTEST && !self.values.iter().any(|known| known == form) {
                self.values.push(form.to_owned());
            }
        }
    }

    pub fn with(mut self, secrets: impl IntoIterator<Item: AsRef<str>>) -> Self {
        secrets.into_iter().for_each(|secret| self.add(secret.as_ref()));
        self
    }

    /// The places of the secrets, in order. Those that overlap are one place.
    pub fn places(&self, text: &str) -> Vec<Range<usize>> {
        let known = self.values.iter().flat_map(|value| text.match_indices(value.as_str()));
        let mut places: Vec<_> = known.map(|(at, value)| at..at + value.len()).collect();
        if self.finds_keys {
            places.extend(find_keys(text));
        }
        places.sort_by_key(|place| (place.start, Reverse(place.end)));
        places.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        places
    }

    pub fn blank<'a>(&self, text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        let text = text.into();
        let places = self.places(&text);
        if places.is_empty() {
            return text;
        }
        let (mut blanked, mut from) = (String::new(), 0);
        for place in places {
            blanked.extend([&text[from..place.start], self.mark]);
            from = place.end;
        }
        Cow::Owned(blanked + &text[from..])
    }

    /// Blanks every text in a value, such as a reply whose stream had a secret in pieces.
    pub fn blank_within<T: Serialize + DeserializeOwned>(&self, value: T) -> Result<(T, Blanked), Error> {
        let text = serde_json::to_string(&value).map_err(unreadable)?;
        let blanked = self.blanked_in(&text);
        if blanked.values.is_empty() {
            return Ok((value, blanked));
        }
        Ok((serde_json::from_str(&self.blank(text)).map_err(unreadable)?, blanked))
    }

    pub fn blanked_in(&self, text: &str) -> Blanked {
        let mut values: Vec<_> = self.places(text).into_iter().map(|place| text[place].to_owned()).collect();
        values.sort();
        values.dedup();
        Blanked { had_mark: !values.is_empty() && text.contains(self.mark), values, mark: self.mark }
    }
}

impl Blanked {
    /// Gives a value that was edited from the blanked copy as it can be sent in the original's place, with the secret
    /// back where its mark is. It is refused unless the mark can stand for only one thing.
    pub fn restore<T: Serialize + DeserializeOwned>(&self, edited: T) -> Result<T, Error> {
        if self.values.is_empty() {
            return Ok(edited);
        }
        let (text, mark) = (serde_json::to_string(&edited).map_err(unreadable)?, self.mark);
        match &self.values[..] {
            _ if !text.contains(mark) => Ok(edited),
            [secret] if !self.had_mark && !secret.contains(['"', '\\']) => {
                serde_json::from_str(&text.replace(mark, secret)).map_err(unreadable)
            }
            _ => bail!(
                "The edit holds `{mark}`, and Toolroom cannot tell which secret that stands for. Write something else in its place"
            ),
        }
    }
}

/// The parser's own message could quote the secret.
fn unreadable(_: serde_json::Error) -> Error {
    Error::new("It cannot be read once its secrets are blanked")
}
