//! A request in the form in which it is compared: its keys sorted, its wording apart, and marks in place of what may
//! change from run to run.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroom_dialect::Comparable;
use toolroom_json::{Json, object};

use crate::matching::hash;
use crate::recording::{Request, parse};
use crate::volatile::Volatile;

/// In a path, what follows one of these names a model.
const BEFORE_MODEL: [&str; 3] = ["/models/", "/model/", "/deployments/"];

pub(super) struct Form {
    pub(super) address: String,
    /// All of the body but its wording and the fields about its caller.
    pub(super) body: Json,
    pub(super) history_field: &'static str,
    /// By what a sentence calls each.
    pub(super) wording: IndexMap<String, Wording>,
    /// What the marks in `body` stand for, in order.
    values: Vec<String>,
    pub(super) hashes: Hashes,
}

#[derive(Default)]
pub(super) struct Wording {
    pub(super) masked: Vec<Json>,
    values: Vec<String>,
}

/// All that is remembered of a recorded request.
#[derive(Clone)]
pub(super) struct Hashes {
    pub(super) route: u64,
    /// The route, the model, the tools' names and the output schema.
    pub(super) agent: u64,
    /// Everything but the wording.
    pub(super) frame: u64,
    pub(super) wording: u64,
    /// Each item of the history.
    pub(super) history: Vec<u64>,
    /// Each thing that may differ. Where all are equal too, the requests are the very same.
    pub(super) values: Vec<u64>,
}

impl Form {
    /// `follows` is the provider's id of what the request goes on from, and `earlier` the key of the request that got it.
    pub(super) fn of(
        request: &Request,
        follows: Option<&str>,
        earlier: Option<u64>,
        volatile: &Volatile,
    ) -> Self {
        let body = parse(&request.body).filter(Json::is_object).unwrap_or_else(|| opaque(&request.body));
        let parts = Comparable::of(body);
        let agent = parts.agent().compact();
        let Comparable { rest: mut body, history_field, history, wording: texts, caller, call_ids, .. } =
            parts;
        if !history_field.is_empty() {
            body.set(history_field, history);
        }
        let calls = call_ids.iter().enumerate().rev().map(|(number, id)| (id.as_str(), number + 1)).collect();
        let mut masker = Masker { volatile, calls, follows, values: Vec::new() };
        // A model's name may hold a date.
        let model = body["model"].clone();
        body = if model.is_null() { body } else { without(body, "model") };
        masker.mask(&mut body);
        body.merge(&object! {"model": model});
        let mut address = address(request);
        if !BEFORE_MODEL.iter().any(|mark| address.contains(mark)) {
            address = volatile.mask(&address, &mut masker.values).into_owned();
        }
        let values = std::mem::take(&mut masker.values);
        let mut wording = IndexMap::<_, Wording>::new();
        for (label, mut text) in texts {
            masker.mask(&mut text);
            let own = wording.entry(label).or_default();
            own.masked.push(text);
            own.values.append(&mut masker.values);
        }
        wording.sort_keys();
        let of_json = |json: &Json| hash(json.compact());
        let history: Vec<_> = body[history_field].items().iter().map(of_json).collect();
        let fields = body.members().iter().filter(|(key, _)| key != history_field);
        let fields = Vec::from_iter(fields.map(|(key, value)| (key, of_json(value))));
        let texts =
            wording.iter().map(|(label, text)| (label, Vec::from_iter(text.masked.iter().map(of_json))));
        let all_values = values.iter().chain(wording.values().flat_map(|text| &text.values));
        let hashes = Hashes {
            route: hash(&address),
            agent: hash((&address, agent)),
            frame: hash((&address, earlier, fields, &history)),
            wording: hash(Vec::from_iter(texts)),
            values: all_values.map(hash).chain(caller.iter().map(of_json)).collect(),
            history,
        };
        Self { address, body, history_field, wording, values, hashes }
    }

    /// The same as [`Self::values_beside`], less those in the wording.
    pub(super) fn body_values_beside(&self, new: &Self) -> Vec<(String, String)> {
        self.values.iter().cloned().zip(new.values.iter().cloned()).collect()
    }

    /// Each value as it is here and as it is in `new`, which has the same frame.
    pub(super) fn values_beside(&self, new: &Self) -> Vec<(String, String)> {
        let texts = self
            .wording
            .iter()
            .filter_map(|(label, old)| Some((&old.values, &new.wording.get(label)?.values)));
        let lists = [(&self.values, &new.values)]
            .into_iter()
            .chain(texts)
            .filter(|(old, new)| old.len() == new.len());
        lists.flat_map(|(old, new)| old.iter().cloned().zip(new.iter().cloned())).collect()
    }
}

impl Hashes {
    /// The same for requests that differ only in what may.
    pub(super) fn key(&self) -> u64 {
        hash((self.frame, self.wording))
    }
}

struct Masker<'a> {
    volatile: &'a Volatile,
    /// The number of each call by its id, which some frameworks make up anew in each run.
    calls: HashMap<&'a str, usize>,
    follows: Option<&'a str>,
    values: Vec<String>,
}

impl Masker<'_> {
    fn mask(&mut self, value: &mut Json) {
        match value {
            Json::String(text) | Json::Number(text) => {
                if let Some(masked) = self.masked(text) {
                    *value = masked.into();
                }
            }
            Json::Array(items) => items.iter_mut().for_each(|item| self.mask(item)),
            Json::Object(members) => {
                for (key, _) in members.iter_mut() {
                    if let Some(masked) = self.masked(key) {
                        *key = masked;
                    }
                }
                members.sort_by(|a, b| a.0.cmp(&b.0));
                members.iter_mut().for_each(|(_, member)| self.mask(member));
            }
            Json::Null | Json::Bool(_) => {}
        }
    }

    fn masked(&mut self, text: &str) -> Option<String> {
        // Some servers number their calls, and a number elsewhere is no id.
        if let Some(number) =
            self.calls.get(text).filter(|_| text.parse::<f64>().is_err() && !text.is_empty())
        {
            self.values.push(text.to_owned());
            return Some(format!("‹call {number}›"));
        }
        if self.follows == Some(text) {
            return None;
        }
        let count = self.values.len();
        let masked = self.volatile.mask(text, &mut self.values);
        (self.values.len() > count).then(|| masked.into_owned())
    }
}

fn without(mut object: Json, field: &str) -> Json {
    if let Json::Object(members) = &mut object {
        members.retain(|(key, _)| key != field);
    }
    object
}

/// The method, and as much of the path as does not depend on the base URL or on the cloud's project.
fn address(request: &Request) -> String {
    let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
    let is_version =
        |segment: &&str| segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let path = match BEFORE_MODEL.iter().find_map(|mark| path.find(mark)) {
        Some(start) => &path[start..],
        None => path
            .split('/')
            .find(is_version)
            .and_then(|version| path.split_once(version))
            .map_or(path, |(_, rest)| rest),
    };
    let mut pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty()).collect();
    pairs.sort_unstable();
    let query = if pairs.is_empty() { String::new() } else { format!("?{}", pairs.join("&")) };
    // Every provider has its list of models at the same path.
    let host = if request.body.is_empty() && path.ends_with("/models") {
        format!(" of {}", request.host)
    } else {
        String::new()
    };
    format!("{} {path}{query}{host}", request.method)
}

/// A body that is no JSON object, as one field. A form's random boundary is left out.
fn opaque(body: &[u8]) -> Json {
    let text =
        String::from_utf8(body.to_vec()).unwrap_or_else(|_| body.iter().copied().map(char::from).collect());
    let boundary = text.lines().next().filter(|line| line.starts_with("--"));
    let text = boundary.map_or_else(|| text.clone(), |boundary| text.replace(boundary, "--"));
    object! {"body": (!text.is_empty()).then_some(text)}
}
