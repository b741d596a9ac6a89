//! Reads JSON and YAML, which may be a list of tools or an OpenAPI document.

use std::rc::Rc;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span};
use toolroom_formats::import::operation_name;
use toolroom_json::pointer;
use toolroom_schema::refs;

use super::scalar::{Scalar, Style};
use super::syntax::{DEEPEST, Key, Kind, Node, Outline};

pub(super) fn json_outline(text: &str) -> Option<Outline> {
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let mut outline = Outline::default();
    read_json(&root, "", &mut outline);
    Some(outline)
}

fn read_json(value: &Value, place: &str, outline: &mut Outline) -> Node {
    let at = value.start();
    match value {
        Value::StringLit(string) => Node::Scalar(Rc::new(Scalar {
            range: at..value.end(),
            value: string.value.to_string(),
            style: Style::DoubleQuoted,
        })),
        Value::Array(array) => {
            let item =
                |(index, item)| (Key::Position, read_json(item, &pointer::join(place, index), outline));
            let items = array.elements.iter().enumerate().map(item).collect();
            outline.group(Kind::List, at, items)
        }
        Value::Object(object) => {
            let members = object.properties.iter().map(|member| (member.name.as_str(), &member.value));
            let members = members
                .map(|(key, value)| (Key::word(key), read_json(value, &pointer::join(place, key), outline)))
                .collect();
            mapping(members, at, place, outline)
        }
        _ => Node::Other { at },
    }
}

pub(super) fn yaml_outline(text: &str) -> Option<Outline> {
    let events: Vec<_> = Parser::new_from_str(text).collect::<Result<_, _>>().ok()?;
    let is_content = |(event, _): &(Event, Span)| {
        let is_leaf = matches!(event, Event::Alias { .. } | Event::Scalar { .. });
        let starts = matches!(event, Event::SequenceStart { .. } | Event::MappingStart { .. });
        is_leaf || starts || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. })
    };
    let events = events.into_iter().filter(is_content).collect::<Vec<_>>().into_iter();
    let mut reader = YamlReader { text, events, outline: Outline::default(), passed: 0 };
    reader.read("", 0);
    Some(reader.outline)
}

struct YamlReader<'a> {
    text: &'a str,
    events: std::vec::IntoIter<(Event<'a>, Span)>,
    outline: Outline,
    /// Where the scalar before ended.
    passed: usize,
}

impl YamlReader<'_> {
    /// There is none at the end of a sequence or a mapping.
    fn read(&mut self, place: &str, depth: usize) -> Option<Node> {
        let (event, span) = self.events.next().filter(|_| depth < DEEPEST)?;
        let (range, mut entries) = (span.byte_range()?, Vec::new());
        let at = range.start;
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let after_key = std::mem::replace(&mut self.passed, range.end);
                let end = at + self.text[range].trim_end().len();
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
                (
                    Node::Scalar(Rc::new(Scalar { range: start..end, value: value.into_owned(), style })),
                    anchor_id,
                )
            }
            Event::SequenceStart { anchor_id, .. } => {
                while let Some(item) = self.read(&pointer::join(place, entries.len()), depth + 1) {
                    entries.push((Key::Position, item));
                }
                (self.outline.group(Kind::List, at, entries), anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => {
                while let Some(key) = self.read(place, depth + 1) {
                    let key = key.text().unwrap_or_default();
                    let value = self.read(&pointer::join(place, &key), depth + 1)?;
                    entries.push((if key == "<<" { Key::Position } else { Key::Word(key) }, value));
                }
                (mapping(entries, at, place, &mut self.outline), anchor_id)
            }
            Event::Alias { anchor_id, .. } => (Node::Name { parts: vec![format!("*{anchor_id}")], at }, 0),
            _ => return None,
        };
        self.outline.definitions.extend((anchor != 0).then(|| (format!("*{anchor}"), at, node.clone())));
        Some(node)
    }
}

/// A mapping can be referred to by its pointer, and an OpenAPI operation gets the name that importing gives it.
fn mapping(mut entries: Vec<(Key, Node)>, at: usize, place: &str, outline: &mut Outline) -> Node {
    for (key, value) in &mut entries {
        if let Some(target) =
            value.text().filter(|_| key.as_word() == Some("$ref")).and_then(|to| refs::to_pointer(&to))
        {
            *value = Node::Name { parts: vec![target], at: value.at() };
        }
    }
    if let [paths, path, method] = &pointer::tokens(place).take(4).collect::<Vec<_>>()[..]
        && paths == "paths"
    {
        let id = entries
            .iter()
            .find(|(key, _)| key.as_word() == Some("operationId"))
            .and_then(|(_, id)| id.text());
        entries.push((
            Key::word("__name__"),
            Node::Name { parts: vec![operation_name(path, method, id.as_deref())], at },
        ));
    }
    let node = outline.group(Kind::Mapping, at, entries);
    outline.definitions.push((place.to_owned(), at, node.clone()));
    node
}
