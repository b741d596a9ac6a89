//! Where each value of a JSON text stands, for edits that leave every other byte as it is.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

/// The bytes of one value.
pub struct Place {
    pub bytes: Range<usize>,
    pub is_list: bool,
    /// The items of a list, or the members of an object.
    pub entries: Vec<Entry>,
}

/// An item or a member.
pub struct Entry {
    /// An item has none.
    pub key: Option<String>,
    /// The key with its quotes. For an item it is empty, at the start of the value.
    pub key_bytes: Range<usize>,
    pub value: Place,
}

impl Place {
    pub(crate) fn of(value: &ast::Value) -> Self {
        let item = |item: &ast::Value| Entry {
            key: None,
            key_bytes: item.start()..item.start(),
            value: Self::of(item),
        };
        let member = |member: &ast::ObjectProp| Entry {
            key: Some(member.name.as_str().to_owned()),
            key_bytes: member.name.start()..member.name.end(),
            value: Self::of(&member.value),
        };
        let entries = match value {
            ast::Value::Array(array) => array.elements.iter().map(item).collect(),
            ast::Value::Object(object) => object.properties.iter().map(member).collect(),
            _ => Vec::new(),
        };
        Self { bytes: value.start()..value.end(), is_list: matches!(value, ast::Value::Array(_)), entries }
    }

    /// As in most parsers, the last of a repeated key wins.
    pub fn member(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.key.as_deref() == Some(key))
    }

    /// The white space between the opening bracket and the first entry.
    pub fn opening(&self) -> Option<Range<usize>> {
        Some(self.bytes.start + 1..self.entries.first()?.bytes().start)
    }

    /// The comma after the first entry, with the white space around it.
    pub fn comma(&self) -> Option<Range<usize>> {
        Some(self.entries.first()?.bytes().end..self.entries.get(1)?.bytes().start)
    }

    /// The white space between the last entry and the closing bracket.
    pub fn closing(&self) -> Option<Range<usize>> {
        Some(self.entries.last()?.bytes().end..self.bytes.end - 1)
    }
}

impl Entry {
    pub fn bytes(&self) -> Range<usize> {
        self.key_bytes.start..self.value.bytes.end
    }

    /// A member's colon, with the white space around it.
    pub fn colon(&self) -> Range<usize> {
        self.key_bytes.end..self.value.bytes.start
    }
}
