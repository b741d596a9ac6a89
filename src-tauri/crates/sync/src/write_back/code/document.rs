//! Reads JSON and YAML, which may be a list of tools or an OpenAPI document.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span};

use super::scalar::{Scalar, Style};
use super::syntax::{DEEPEST, Entry, Key, Kind, Language, List, Module, Node};

/// The JSON that stands in these bytes of a file.
pub(crate) fn json_within(text: &str, bytes: Range<usize>, file: usize) -> Option<Module> {
    let (offset, text) = (bytes.start, &text[bytes]);
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let mut reader = JsonReader { text, offset, file, module: Module::default() };
    let root = Some(reader.read(&root));
    Some(Module { root, ..reader.module })
}

struct JsonReader<'a> {
    text: &'a str,
    offset: usize,
    file: usize,
    module: Module,
}

impl JsonReader<'_> {
    fn read(&mut self, value: &ast::Value) -> Rc<Node> {
        let offset = self.offset;
        let range = offset + value.start()..offset + value.end();
        let open = Some(range.start);
        let kind = match value {
            ast::Value::StringLit(string) => Kind::Scalar(Scalar {
                range: range.clone(),
                value: string.value.to_string(),
                style: Style::DoubleQuoted,
            }),
            ast::Value::Array(array) => {
                let entries = array.elements.iter().map(|item| item_of(self.read(item))).collect();
                Kind::Sequence(List { open, entries })
            }
            ast::Value::Object(object) => {
                let entry = |member: &ast::ObjectProp| Entry {
                    key: Key::Word(member.name.as_str().to_owned()),
                    range: offset + member.start()..offset + member.end(),
                    value: self.read(&member.value),
                };
                Kind::Mapping(List { open, entries: object.properties.iter().map(entry).collect() })
            }
            _ => serde_json::from_str(&self.text[value.start()..value.end()]).map_or(Kind::Other, Kind::Data),
        };
        self.module.add(Node { file: self.file, language: Language::Json, range, kind, is_shorthand: false })
    }
}

fn item_of(value: Rc<Node>) -> Entry {
    Entry { key: Key::Position, range: value.range.clone(), value }
}

pub(super) fn yaml(text: &str, file: usize) -> Option<Module> {
    let events: Vec<_> = Parser::new_from_str(text).collect::<Result<_, _>>().ok()?;
    let is_content = |(event, _): &(Event, Span)| {
        let is_leaf = matches!(event, Event::Alias { .. } | Event::Scalar { .. });
        let starts = matches!(event, Event::SequenceStart { .. } | Event::MappingStart { .. });
        is_leaf || starts || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
    };
    let events = events.into_iter().filter(is_content).collect::<Vec<_>>().into_iter();
    let (module, anchors) = Default::default();
    let mut reader = YamlReader { text, file, events, module, anchors, passed: 0, closed: 0 };
    let root = reader.read(0);
    Some(Module { root, ..reader.module })
}

struct YamlReader<'a> {
    text: &'a str,
    file: usize,
    events: std::vec::IntoIter<(Event<'a>, Span)>,
    module: Module,
    anchors: HashMap<usize, Rc<Node>>,
    /// Where the scalar before ended.
    passed: usize,
    /// Where the last sequence or mapping was closed.
    closed: usize,
}

impl YamlReader<'_> {
    /// There is none at the end of a sequence or a mapping.
    fn read(&mut self, depth: usize) -> Option<Rc<Node>> {
        let (event, span) = self.events.next().filter(|_| depth < DEEPEST)?;
        let mut range = span.byte_range()?;
        let (kind, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let scalar = self.scalar(range, value.into_owned(), style)?;
                range = scalar.range.clone();
                let data = match (scalar.style, &*scalar.value) {
                    (Style::Plain, "" | "~") => Some(Value::Null),
                    (Style::Plain, plain) => serde_json::from_str(&plain.to_lowercase()).ok(),
                    _ => None,
                };
                (data.map_or(Kind::Scalar(scalar), Kind::Data), anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => {
                let entries = std::iter::from_fn(|| self.read(depth + 1)).map(item_of).collect();
                (Kind::Sequence(self.list(&mut range, '[', entries)), anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                let mut entries = Vec::new();
                while let Some(key) = self.read(depth + 1) {
                    let value = self.read(depth + 1)?;
                    // A value that is left out has no place of its own.
                    let after_colon =
                        key.range.end + usize::from(self.text[key.range.end..].starts_with(':'));
                    let range =
                        key.range.start..if value.range.is_empty() { after_colon } else { value.range.end };
                    let key = match key.string().unwrap_or(&self.text[key.range.clone()]) {
                        "<<" => Key::Spread,
                        word => Key::Word(word.to_owned()),
                    };
                    entries.push(Entry { key, range, value });
                }
                (Kind::Mapping(self.list(&mut range, '{', entries)), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                (Kind::Either(self.anchors.get(&anchor_id).cloned().into_iter().collect()), 0)
            }
            _ => {
                self.closed = range.start;
                return None;
            }
        };
        let node = Node { file: self.file, language: Language::Yaml, range, kind, is_shorthand: false };
        let node = self.module.add(node);
        self.anchors.extend((anchor != 0).then(|| (anchor, node.clone())));
        Some(node)
    }

    fn scalar(&mut self, range: Range<usize>, value: String, style: ScalarStyle) -> Option<Scalar> {
        let (at, after_key) = (range.start, std::mem::replace(&mut self.passed, range.end));
        let (start, style) = match style {
            ScalarStyle::Plain { .. } => (at, Style::Plain),
            ScalarStyle::SingleQuoted { .. } => (at, Style::SingleQuoted),
            ScalarStyle::DoubleQuoted { .. } => (at, Style::DoubleQuoted),
            _ => {
                let after_key = after_key.min(at);
                let header = after_key + self.text[after_key..].find(['|', '>'])?;
                let first = self.text[header..].lines().skip(1).find(|line| !line.trim().is_empty());
                (header, Style::Block(first.map_or(0, |line| line.len() - line.trim_start().len())))
            }
        };
        let end = start + self.text.get(start..range.end)?.trim_end().len();
        Some(Scalar { range: start..end, value, style })
    }

    /// `range` comes to hold all of it. A block ends with its last entry.
    fn list(&self, range: &mut Range<usize>, bracket: char, entries: Vec<Entry>) -> List {
        let open = self.text[range.start..].starts_with(bracket).then_some(range.start);
        range.end = match (open, entries.last()) {
            (None, Some(last)) => last.range.end.max(range.start),
            _ => (self.closed + 1).min(self.text.len()),
        };
        List { open, entries }
    }
}
