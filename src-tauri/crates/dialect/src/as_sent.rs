//! Finds a request's components in a body that someone else wrote, so that it can be shown like one of ours.

use std::sync::Arc;

use toolroom_json::Json;
use toolroom_model::conversation::{Content, Step};
use toolroom_model::request::{Part, Request};
use toolroom_model::tool::Tool;

use crate::body::Node;
use crate::layout::{self, Layout};
use crate::{Encoded, protocol};

const SYSTEM_FIELDS: [&str; 4] = ["system", "instructions", "systemInstruction", "system_instruction"];

/// `body`, which was read as `request`, with nothing changed but its white space. What cannot be placed stays unmarked.
pub fn as_sent(request: &Request, body: &Json) -> Encoded {
    let protocol = protocol(request.setup.provider.dialect);
    let mut marker =
        Marker { request, layout: &protocol.layout, end: request.steps.len(), taken: Vec::new() };
    let node = members(body, |key, value| match key {
        _ if key == protocol.layout.history => marker.history(value),
        _ if protocol.tools_at.iter().any(|path| path[0] == key) => marker.tools(value),
        _ if SYSTEM_FIELDS.contains(&key) && !value.is_null() => Node::Marked(Part::System, value.clone()),
        _ if request.setup.output.is_some() && holds_schema(value) => {
            Node::Marked(Part::Output, value.clone())
        }
        _ => value.clone().into(),
    });
    Encoded::new(&node, Vec::new(), Vec::new())
}

struct Marker<'a> {
    request: &'a Request<'a>,
    layout: &'static Layout,
    /// The history is read from its end, since the provider may be keeping its start. No step from here on is left.
    end: usize,
    /// The calls and results that have been placed. They may have no ids, and then several share a name.
    taken: Vec<Part>,
}

impl Marker<'_> {
    fn tools(&self, value: &Json) -> Node {
        let wrapped = self.layout.wrappers.iter().find_map(|key| value.get(key)).unwrap_or(value);
        let is_it = |tool: &Arc<Tool>| match &tool.provided {
            Some(provided) => Json::from(&provided.definition) == *value,
            None => wrapped["name"].text() == tool.name,
        };
        match (value, self.request.setup.tools.iter().position(is_it)) {
            (Json::Array(items), _) => Node::List(items.iter().map(|item| self.tools(item)).collect()),
            (_, Some(index)) => Node::Marked(Part::Tool(index), value.clone()),
            _ if value.is_object() => members(value, |_, inner| self.tools(inner)),
            _ => value.clone().into(),
        }
    }

    fn history(&mut self, value: &Json) -> Node {
        let Json::Array(items) = value else { return marked(self.find(value), value) };
        let mut nodes: Vec<_> = items.iter().rev().map(|item| self.item(item)).collect();
        nodes.reverse();
        Node::List(nodes)
    }

    /// A message with one component is marked whole, and otherwise each of its parts is.
    fn item(&mut self, item: &Json) -> Node {
        let lists: Vec<_> = self.layout.calls.into_iter().chain([self.layout.content]).collect();
        if (self.layout.part)(item).is_some() || lists.iter().all(|key| item[*key].items().is_empty()) {
            return marked(self.find(item), item);
        }
        let mut found: Vec<_> = lists.iter().map(|&key| (key, Some(self.history(&item[key])))).collect();
        let parts: Vec<_> = found.iter().flat_map(|(_, node)| node.iter().flat_map(Node::parts)).collect();
        if let [only] = parts[..] {
            return Node::Marked(only, item.clone());
        }
        members(item, |key, value| {
            let node = found.iter_mut().find(|(own, _)| *own == key).and_then(|(_, node)| node.take());
            node.unwrap_or_else(|| value.clone().into())
        })
    }

    fn find(&mut self, value: &Json) -> Option<Part> {
        let part = (self.layout.part)(value);
        let text = value.as_str().unwrap_or_else(|| value.any(&["text", self.layout.content]).text()).trim();
        if part.is_none() && text.is_empty() {
            return None;
        }
        let found = (0..self.end).rev().find_map(|step| {
            let item = match &part {
                Some(part) => self.call_or_result(step, part),
                None => position_of_text(&self.request.steps[step], text),
            };
            Some((step, item?))
        });
        let Some((step, item)) = found else {
            return (part.is_none() && self.request.setup.system.contains(text)).then_some(Part::System);
        };
        if step + 1 < self.end {
            self.taken.clear();
        }
        self.end = step + 1;
        self.taken.push(Part::Item(step, item));
        Some(Part::Item(step, item))
    }

    fn call_or_result(&self, step: usize, part: &layout::Part) -> Option<usize> {
        let is_same = |id: &Json, own: &str| id.as_str().is_none_or(|id| id == own);
        let fits: Vec<_> = match (&*self.request.steps[step], part) {
            (Step::Reply(reply), layout::Part::Call { id, .. }) => reply
                .blocks
                .iter()
                .map(|block| block.call().is_some_and(|call| is_same(id, &call.id)))
                .collect(),
            (Step::Results { results }, layout::Part::Result { call, .. }) => {
                results.iter().map(|result| is_same(call, &result.call)).collect()
            }
            _ => return None,
        };
        (0..fits.len()).rfind(|&item| fits[item] && !self.taken.contains(&Part::Item(step, item)))
    }
}

fn position_of_text(step: &Step, text: &str) -> Option<usize> {
    match step {
        Step::Message { text: own, .. } | Step::System { text: own } => own.contains(text).then_some(0),
        Step::Reply(reply) => reply
            .blocks
            .iter()
            .rposition(|block| matches!(&block.content, Content::Text(own) if own.contains(text))),
        Step::Results { .. } | Step::Tools { .. } => None,
    }
}

fn marked(part: Option<Part>, value: &Json) -> Node {
    part.map_or_else(|| value.clone().into(), |part| Node::Marked(part, value.clone()))
}

/// Unlike [`Node::map`], it keeps a member that is null.
fn members(object: &Json, mut node: impl FnMut(&str, &Json) -> Node) -> Node {
    Node::Map(object.members().iter().map(|(key, value)| (key.clone(), node(key, value))).collect())
}

fn holds_schema(value: &Json) -> bool {
    value.members().iter().any(|(key, inner)| key.to_lowercase().ends_with("schema") || holds_schema(inner))
}
