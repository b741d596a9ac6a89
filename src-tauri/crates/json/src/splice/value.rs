//! Makes a JSON text hold another value, by changing only the bytes of what differs.

use std::collections::HashMap;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::Splices;
use super::list::{Entry, Layout};
use crate::{JsonText, quote};

/// `text`, which holds `old`, as it holds `new`. There is none if it holds anything else, before or after.
pub fn edited(text: &str, old: &Value, new: &Value) -> Option<String> {
    let holds = |text: &str, value| JsonText::lenient(text).is_ok_and(|read| read.json().to_value() == value);
    if !holds(text, old.clone()) {
        return None;
    }
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).ok()?.value?;
    let is_spaced = text.contains(": ") || !text.contains(':');
    let mut editor = Editor {
        text,
        space: if is_spaced { " " } else { "" },
        gone: Vec::new(),
        splices: Splices::default(),
    };
    editor.value(&root, old, new);
    Some(editor.splices.apply(text)).filter(|text| holds(text, new.clone()))
}

struct Editor<'a> {
    text: &'a str,
    /// What the text has after a colon.
    space: &'static str,
    /// The values that the enclosing objects lose, as they are spelt. A fix may put one somewhere else.
    gone: Vec<(&'a Value, &'a str)>,
    splices: Splices,
}

impl<'a> Editor<'a> {
    fn value(&mut self, written: &ast::Value, old: &'a Value, new: &Value) {
        match (written, old, new) {
            _ if old == new => {}
            (ast::Value::Object(object), _, Value::Object(_)) => self.object(object, old, new),
            (ast::Value::Array(array), Value::Array(old), Value::Array(new)) => self.array(array, old, new),
            _ => self.splices.replace(written.start()..written.end(), self.printed(new)),
        }
    }

    fn object(&mut self, object: &ast::Object, old: &'a Value, new: &Value) {
        let members = &object.properties;
        // Of a repeated key, the last counts.
        let positions: HashMap<_, _> = members.iter().map(|member| member.name.as_str()).zip(0..).collect();
        let mut entries: Vec<_> = members
            .iter()
            .map(|member| Entry::new(member.start()..member.end(), new.get(member.name.as_str()).is_some()))
            .collect();
        let is_lost = |index: usize| {
            members
                .get(index)
                .map(|member| member.name.as_str())
                .is_some_and(|key| new.get(key).is_none() && positions[key] == index)
        };
        let outer = self.gone.len();
        for member in (0..members.len()).filter(|&index| is_lost(index)).map(|index| &members[index]) {
            self.gone.push((&old[member.name.as_str()], member.value.text(self.text)));
        }
        let (mut leaders, mut previous) = (Vec::new(), None::<usize>);
        for (key, value) in new.as_object().into_iter().flatten() {
            // A new key in the place of a lost one is a rename, and keeps what it can of the value.
            let renamed = Some(previous.map_or(0, |index| index + 1))
                .filter(|&next| is_lost(next) && !entries[next].stays);
            let Some(index) = positions.get(key.as_str()).copied().or(renamed) else {
                let member = self.printed_member(key, value);
                previous.map_or(&mut leaders, |index| &mut entries[index].followers).push(member);
                continue;
            };
            let member = &members[index];
            if member.name.as_str() != key {
                self.splices.replace(member.name.start()..member.name.end(), quote(key));
            }
            self.value(&member.value, &old[member.name.as_str()], value);
            entries[index].stays = true;
            previous = Some(index);
        }
        self.gone.truncate(outer);
        self.lay_out(object.start(), &leaders, &entries);
    }

    fn array(&mut self, array: &ast::Array, old: &'a [Value], new: &[Value]) {
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);
        let paired = old.len().min(new.len());
        for ((written, old), new) in array.elements.iter().zip(old).zip(new) {
            self.value(written, old, new);
        }
        let entry = |(index, item): (usize, &ast::Value)| {
            Entry::new(item.start()..item.end(), !(paired..old.len()).contains(&index))
        };
        let mut entries: Vec<_> = array.elements.iter().enumerate().map(entry).collect();
        let mut added: Vec<_> = new[paired..].iter().map(|item| self.printed(item)).collect();
        if let Some(last) = paired.checked_sub(1) {
            entries[last].followers = std::mem::take(&mut added);
        }
        self.lay_out(array.start(), &added, &entries);
    }

    fn lay_out(&mut self, open: usize, leaders: &[String], entries: &[Entry]) {
        Layout { text: self.text, space: self.space, comment: "//", splices: &mut self.splices }
            .lay_out(open, leaders, entries);
    }

    fn printed_member(&self, key: &str, value: &Value) -> String {
        format!("{}:{}{}", quote(key), self.space, self.printed(value))
    }

    fn printed(&self, value: &Value) -> String {
        if let Some((_, spelt)) = self.gone.iter().find(|(gone, _)| *gone == value) {
            return (*spelt).to_owned();
        }
        let joined = |entries: Vec<String>| entries.join(&format!(",{}", self.space));
        match value {
            Value::Array(items) => {
                format!("[{}]", joined(items.iter().map(|item| self.printed(item)).collect()))
            }
            Value::Object(members) => {
                format!(
                    "{{{}}}",
                    joined(members.iter().map(|(key, value)| self.printed_member(key, value)).collect())
                )
            }
            plain => plain.to_string(),
        }
    }
}
