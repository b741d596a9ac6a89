//! JSON that is read and written back without loss, with the limits on input and the error type that every other
//! crate uses. It knows nothing of tools.
//!
//! [`Json`] keeps key order, repeated keys and the digits of every number, so it carries arguments,
//! provider replies and request bodies. Schemas are `serde_json::Value`, which the validator needs;
//! [`JsonText::losses`] says where a text would not survive becoming one.

mod account;
mod error;
mod fields;
pub mod limits;
pub mod names;
mod parse;
mod place;
pub mod pointer;
mod print;
pub mod splice;
mod surrogates;

use std::ops::{Deref, Index};

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use account::{Account, Branching};
pub use error::{Error, ErrorKind, Position};
pub use fields::{Fields, fields};
pub use parse::{JsonText, Span, SyntaxError};
pub use place::{Entry, Place};
pub use print::{quote, write_lines};
pub use surrogates::mend_surrogates;

/// For leaving defaults out of stored files.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Builds a [`Json`] object. A member whose value is `None` is left out.
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::Json::Object(
            [$(($key.to_owned(), $crate::Json::from($value))),*]
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .collect(),
        )
    };
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    /// The number as it was written.
    Number(String),
    String(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

static NULL: Json = Json::Null;

impl Json {
    pub const EMPTY: Self = Self::Object(Vec::new());

    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Ok(JsonText::strict(text)?.json())
    }

    /// As in most parsers, the last of a repeated key wins.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().rev().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The first of several spellings of a member that is present, or null.
    pub fn any(&self, keys: &[&str]) -> &Self {
        keys.iter().map(|key| &self[key]).find(|value| !value.is_null()).unwrap_or(&NULL)
    }

    pub fn has(&self, key: &str) -> bool {
        !self[key].is_null()
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// A whole number, however it is written: `1200`, `1200.0` or `1.2e3`.
    pub fn as_u32(&self) -> Option<u32> {
        if let Self::Number(digits) = self { whole_number(digits) } else { None }
    }

    /// The same, also in a string, as logs and gateways write counts.
    pub fn as_count(&self) -> Option<u32> {
        self.as_u32().or_else(|| whole_number(self.as_str()?.trim()))
    }

    /// The string, or nothing for any other value.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The string, or the compact JSON of any other value.
    pub fn text_or_json(&self) -> String {
        self.as_str().map_or_else(|| self.compact(), str::to_owned)
    }

    /// The items of an array. Null has none, and any other value is its own only item, because
    /// providers accept one thing wherever they accept a list.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            Self::Null => &[],
            one => std::slice::from_ref(one),
        }
    }

    pub fn first(&self) -> &Self {
        self.items().first().unwrap_or(&NULL)
    }

    pub fn members(&self) -> &[(String, Self)] {
        if let Self::Object(members) = self { members } else { &[] }
    }

    /// A copy without the named members.
    pub fn without(&self, keys: &[&str]) -> Self {
        Self::Object(
            self.members().iter().filter(|(key, _)| !keys.contains(&key.as_str())).cloned().collect(),
        )
    }

    /// The member `key`, added as null if it is absent. Anything but an object becomes one first.
    pub fn entry(&mut self, key: &str) -> &mut Self {
        let Self::Object(members) = self else {
            *self = Self::EMPTY;
            return self.entry(key);
        };
        let index = members.iter().rposition(|(name, _)| name == key).unwrap_or_else(|| {
            members.push((key.to_owned(), Self::Null));
            members.len() - 1
        });
        &mut members[index].1
    }

    pub fn set(&mut self, key: &str, value: impl Into<Self>) {
        *self.entry(key) = value.into();
    }

    /// Sets each member of `other` that is not null.
    pub fn merge(&mut self, other: &Self) {
        for (key, value) in other.members().iter().filter(|(_, value)| !value.is_null()) {
            self.set(key, value.clone());
        }
    }

    /// The items, to change. Anything but an array becomes an empty one first.
    pub fn list(&mut self) -> &mut Vec<Self> {
        let Self::Array(items) = self else {
            *self = Self::Array(Vec::new());
            return self.list();
        };
        items
    }

    /// The items of an array, to change. Any other value has none, and stays as it is.
    pub fn items_mut(&mut self) -> &mut [Self] {
        if let Self::Array(items) = self { items } else { &mut [] }
    }

    /// The items of an array, or else the value itself.
    pub fn one_or_more_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Array(items) => items,
            one => std::slice::from_mut(one),
        }
    }

    /// The item at `index`, or a new one at the end if there is none there.
    pub fn item(&mut self, index: usize) -> &mut Self {
        let items = self.list();
        let index = index.min(items.len());
        if index == items.len() {
            items.push(Self::Null);
        }
        &mut items[index]
    }

    /// Adds to the end of a string. Anything else becomes `more`.
    pub fn append(&mut self, more: &str) {
        match self {
            Self::String(text) => text.push_str(more),
            other => *other = more.into(),
        }
    }

    /// The nearest `Value`. A number out of its range becomes the largest one of that sign.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(digits) => digits
                .parse()
                .unwrap_or_else(|_| Value::from(if digits.starts_with('-') { f64::MIN } else { f64::MAX })),
            Self::String(text) => Value::String(text.clone()),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(members) => {
                members.iter().map(|(key, value)| (key.clone(), value.to_value())).collect()
            }
        }
    }
}

fn whole_number(digits: &str) -> Option<u32> {
    let number: f64 = digits.parse().ok()?;
    Some(number as u32).filter(|&whole| f64::from(whole) == number)
}

impl Index<&str> for Json {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&NULL)
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => Self::String(text.clone()),
            Value::Array(items) => Self::Array(items.iter().map(Self::from).collect()),
            Value::Object(map) => {
                Self::Object(map.iter().map(|(key, value)| (key.clone(), value.into())).collect())
            }
        }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text)
    }
}

impl From<bool> for Json {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<u32> for Json {
    fn from(number: u32) -> Self {
        Self::Number(number.to_string())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Json {
    fn from(items: Vec<T>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// A `Value` whose equality, unlike `Value`'s own, notices a change of key order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Ordered(pub Value);

impl PartialEq for Ordered {
    fn eq(&self, other: &Self) -> bool {
        identical(self, other)
    }
}

impl Deref for Ordered {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl From<&Ordered> for Json {
    fn from(value: &Ordered) -> Self {
        Self::from(&value.0)
    }
}

fn identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && identical(a.1, b.1))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| identical(a, b))
        }
        _ => a == b,
    }
}

/// Equal as JSON Schema has it: `1` is `1.0`, and the order of keys does not count.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => a == b,
    }
}

/// How many arrays and objects lie inside one another at the deepest place.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
