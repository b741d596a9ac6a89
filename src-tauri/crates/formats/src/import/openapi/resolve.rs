//! Turns the schemas of an OpenAPI document into schemas that stand alone.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value, json};
use toolroom_json::{Error, bail, limits, names, pointer};
use toolroom_schema::{refs, rename_key, walk};

use super::bundle::Bundle;
use super::keywords::drop_read_only;

pub(super) const REWRITTEN: &str = "OpenAPI's own keywords are rewritten as JSON Schema";
/// These keywords are for documentation sites and code generators.
const UNUSED: [&str; 4] = ["xml", "externalDocs", "discriminator", "collectionFormat"];

/// Resolves the schemas of one tool.
pub(super) struct Resolver<'a> {
    bundle: &'a Bundle,
    /// What was left out or changed.
    pub(super) remarks: BTreeSet<String>,
    /// The schemas that contain themselves, which become the tool's `$defs`.
    pub(super) definitions: Map<String, Value>,
    /// The name in `definitions` of each reference to such a schema.
    names: HashMap<String, String>,
    /// How many more subschemas the tool may have.
    room: usize,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(bundle: &'a Bundle) -> Self {
        let (remarks, definitions, names) = Default::default();
        Self { bundle, remarks, definitions, names, room: limits::EXPANDED_NODES }
    }

    pub(super) fn remark(&mut self, remark: impl Into<String>) {
        self.remarks.insert(remark.into());
    }

    /// A copy of `schema` as a request uses it: its references are resolved, and it has no read-only fields.
    pub(super) fn standalone(&mut self, schema: &Value) -> Result<Value, Error> {
        self.standalone_within(schema, Vec::new())
    }

    /// `open` has the references that are being followed.
    fn standalone_within(&mut self, schema: &Value, mut open: Vec<String>) -> Result<Value, Error> {
        let mut schema = if schema.is_object() { schema.clone() } else { json!({}) };
        self.resolve(&mut schema, &mut open, 0)?;
        if drop_read_only(&mut schema, &HashSet::new()) {
            self.remark("Read-only fields are left out, since a request does not send them");
        }
        Ok(schema)
    }

    /// Puts each reference's target in its place. One that leads back to itself goes to `$defs`.
    fn resolve(&mut self, schema: &mut Value, open: &mut Vec<String>, depth: usize) -> Result<(), Error> {
        if self.room == 0 || depth > limits::NESTING {
            bail!(
                OverLimit: "with its references resolved it passes the limit of 100,000 nodes or {} levels",
                limits::NESTING
            );
        }
        self.room -= 1;
        let target = refs::target(schema, &self.bundle.document);
        let Some(own) = schema.as_object_mut() else { return Ok(()) };
        let Some(Value::String(reference)) = own.shift_remove("$ref") else {
            self.tidy(own);
            let mut outcome = Ok(());
            walk::children_mut(schema, |_, child| {
                outcome = outcome.clone().and_then(|()| self.resolve(child, open, depth + 1))
            });
            return outcome;
        };
        let Some(target) = target else {
            self.remark(format!("{}, so anything is allowed there", self.bundle.explain(&reference)));
            return self.resolve(schema, open, depth);
        };
        if open.contains(&reference) {
            let name = self.define(reference, target)?;
            own.insert("$ref".to_owned(), refs::to_reference(&pointer::join("/$defs", name)).into());
            own.extend(target.get("readOnly").map(|flag| ("readOnly".to_owned(), flag.clone())));
            return Ok(());
        }
        let mut merged = target.as_object().cloned().unwrap_or_default();
        merged.append(own);
        *own = merged;
        open.push(reference);
        self.resolve(schema, open, depth + 1)?;
        open.pop();
        Ok(())
    }

    /// Adds the target of a reference to the definitions, unless it is there already, and gives its name.
    fn define(&mut self, reference: String, target: &Value) -> Result<String, Error> {
        if let Some(name) = self.names.get(&reference) {
            return Ok(name.clone());
        }
        let last = refs::to_pointer(&reference).and_then(|at| Some(pointer::split(&at)?.1));
        // The last token of a reference to a whole file is that file's path.
        let file_name = last.as_deref().and_then(|last| last.rsplit('/').next()).unwrap_or("Schema");
        let stem = [".yaml", ".yml", ".json"].iter().find_map(|extension| file_name.strip_suffix(extension));
        let name = names::free(stem.unwrap_or(file_name), |name| self.definitions.contains_key(name));
        self.names.insert(reference.clone(), name.clone());
        self.definitions.insert(name.clone(), Value::Null);
        self.definitions[&name] = self.standalone_within(target, vec![reference])?;
        Ok(name)
    }

    fn tidy(&mut self, keywords: &mut Map<String, Value>) {
        // Swagger 2.0 has its own spellings of these two.
        if keywords.contains_key("x-nullable") && !keywords.contains_key("nullable") {
            rename_key(keywords, "x-nullable", "nullable");
        }
        if keywords.get("type").is_some_and(|name| name == "file") {
            keywords.extend([("type".to_owned(), "string".into()), ("format".to_owned(), "binary".into())]);
            self.remark(REWRITTEN);
        }
        let before = keywords.len();
        keywords.retain(|keyword, _| !keyword.starts_with("x-") && !UNUSED.contains(&keyword.as_str()));
        if keywords.len() < before {
            self.remark(
                "`x-` extensions, `xml`, `externalDocs`, `discriminator` and `collectionFormat` are left out",
            );
        }
    }
}
