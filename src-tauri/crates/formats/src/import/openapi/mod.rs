//! Reads OpenAPI 3 and Swagger 2.0. Each operation becomes a tool, whose parameters are those of its path, query,
//! headers and body.

mod bundle;
mod keywords;
mod resolve;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde_json::{Map, Value, json};
use toolroom_json::{Account, Error, Ordered, bail, limits, names};
use toolroom_model::tool::Tool;
use toolroom_schema::refs;

use self::bundle::Bundle;
use self::resolve::{REWRITTEN, Resolver};
use super::ReadFile;
use super::normalise::normalise;

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];
/// The fields of a Swagger 2.0 parameter that are not keywords of its schema.
const PARAMETER_FIELDS: [&str; 5] = ["name", "in", "description", "required", "allowEmptyValue"];

pub(super) fn read(
    document: Value,
    read_file: Option<ReadFile>,
    notes: &mut Vec<String>,
) -> Result<Vec<Tool>, Error> {
    let version = document.get("openapi").unwrap_or(&document["swagger"]).to_string();
    if !version.trim_matches('"').starts_with(['2', '3']) {
        bail!("Only OpenAPI 3 and Swagger 2.0 can be read. Convert the document first");
    }
    let bundle = Bundle::of(document, read_file, notes);
    let (mut tools, mut remarks) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    let (account, mut unread) = (Account::of(&bundle.document), BTreeSet::new());
    let paths = follow(&bundle.document["paths"], &bundle).map_err(Error::new)?;
    for (path, item) in paths.as_object().into_iter().flatten() {
        let item = follow(item, &bundle).unwrap_or_else(|why| {
            notes.push(format!("{why}, so the operations of {path} are left out."));
            &Value::Null
        });
        let operations =
            item.as_object().into_iter().flatten().filter(|(method, _)| METHODS.contains(&method.as_str()));
        for (method, operation) in operations {
            let place = format!("{} {path}", method.to_uppercase());
            let Ok(operation) = follow(account.take(operation), &bundle)
                .map_err(|why| notes.push(format!("{why}, so {place} is left out.")))
            else {
                continue;
            };
            let mut inputs = Inputs::new(&bundle);
            inputs.read(item, operation).map_err(|why| why.within(place))?;
            unread.extend(inputs.unread(operation));
            let (tool, own) =
                inputs.into_tool(operation_name(path, method, operation["operationId"].as_str()), operation);
            own.into_iter().for_each(|remark| remarks.entry(remark).or_default().push(tool.name.clone()));
            tools.push(tool);
        }
        account.take(&item["parameters"]);
        unread.extend(account.rest_in(item));
    }
    // References have led to whatever an operation uses of the shared parts, and the next note names the webhooks.
    let read =
        ["openapi", "swagger", "paths", "components", "definitions", "parameters", "webhooks", bundle::FILES];
    read.into_iter().for_each(|key| _ = account.take(&bundle.document[key]));
    unread.extend(account.rest());
    let others = if unread.is_empty() {
        String::new()
    } else {
        format!(", as are {}", names::listed_fully(&Vec::from_iter(unread)))
    };
    notes.push(format!("A tool keeps an operation's name, description and inputs. Its address and method are left out{others}."));
    notes.extend(
        bundle.document.get("webhooks").map(|_| "Webhooks are left out: the server calls those.".to_owned()),
    );
    notes.extend(
        remarks.into_iter().map(|(remark, tools)| format!("{remark}, in {}.", names::listed(&tools))),
    );
    Ok(tools)
}

/// What a parameter, a body or a path item refers to, or else a sentence that says why that cannot be had.
fn follow<'a>(value: &'a Value, bundle: &'a Bundle) -> Result<&'a Value, String> {
    let chain = std::iter::successors(Some(value), |value| refs::target(value, &bundle.document));
    let last = chain.take(limits::NESTING).last().unwrap_or(value);
    last["$ref"].as_str().map_or(Ok(last), |reference| Err(bundle.explain(reference)))
}

pub fn operation_name(path: &str, method: &str, id: Option<&str>) -> String {
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let from_path = || [method].into_iter().chain(words).collect::<Vec<_>>().join("_");
    id.filter(|id| !id.is_empty()).map_or_else(from_path, str::to_owned)
}

/// Collects the inputs of one operation.
struct Inputs<'a> {
    bundle: &'a Bundle,
    resolver: Resolver<'a>,
    account: Account<'a, Value>,
    /// The parameters and the body, where their references have led.
    holders: Vec<(&'static str, &'a Value)>,
    properties: Map<String, Value>,
    required: Vec<Value>,
}

impl<'a> Inputs<'a> {
    fn new(bundle: &'a Bundle) -> Self {
        Self {
            bundle,
            resolver: Resolver::new(bundle),
            account: Account::of(&bundle.document),
            holders: Vec::new(),
            properties: Map::new(),
            required: Vec::new(),
        }
    }

    fn read(&mut self, item: &'a Value, operation: &'a Value) -> Result<(), Error> {
        let listed =
            [item, operation].into_iter().filter_map(|owner| owner["parameters"].as_array()).flatten();
        let listed: Vec<_> =
            listed.filter_map(|parameter| self.follow(parameter, "a parameter", "parameters[]")).collect();
        // An operation's own parameter replaces that of its path.
        let is_replaced = |index: usize, one: &Value| {
            listed[index + 1..].iter().any(|later| later["name"] == one["name"] && later["in"] == one["in"])
        };
        let mut body =
            operation.get("requestBody").and_then(|body| self.follow(body, "the body", "requestBody"));
        for (index, parameter) in listed.iter().enumerate() {
            if is_replaced(index, parameter) {
                self.account.take(parameter);
            } else if parameter["in"] == "body" {
                body = Some(parameter);
            } else {
                self.parameter(parameter)?;
            }
        }
        if self.account.take(&operation["deprecated"]) == true {
            self.resolver.remark("The operation is marked `deprecated`, which a tool cannot say");
        }
        body.map_or(Ok(()), |body| self.body(body))
    }

    /// The paths of what the tool does not have of its operation.
    fn unread(&self, operation: &Value) -> Vec<String> {
        let read = ["operationId", "summary", "description", "parameters", "requestBody"];
        read.into_iter().for_each(|key| _ = self.account.take(&operation[key]));
        let mut unread = self.account.rest_in(operation);
        for (path, holder) in &self.holders {
            ["$ref", "name", "in", "required"]
                .into_iter()
                .for_each(|key| _ = self.account.take(&holder[key]));
            unread.extend(self.account.rest_in(holder).iter().map(|rest| format!("{path}.{rest}")));
        }
        unread
    }

    fn follow(&mut self, value: &'a Value, what: &str, path: &'static str) -> Option<&'a Value> {
        let target = follow(value, self.bundle)
            .map_err(|why| self.resolver.remark(format!("{why}, so {what} is left out")))
            .ok()?;
        self.holders.extend([(path, value), (path, target)]);
        Some(target)
    }

    fn parameter(&mut self, parameter: &Value) -> Result<(), Error> {
        let place = parameter["in"].as_str().unwrap_or_default();
        let why_not = match parameter["name"].as_str() {
            None => "A parameter without a name is left out".to_owned(),
            Some(name)
                if place == "header"
                    && ["authorization", "accept", "content-type"].contains(&&*name.to_lowercase()) =>
            {
                format!("The header `{name}` is left out, as OpenAPI says")
            }
            Some(name) => {
                let mut schema = self.schema_of(parameter)?;
                self.annotate(&mut schema, parameter);
                self.add(name, place, schema, parameter["required"] == true || place == "path");
                return Ok(());
            }
        };
        self.account.take(parameter);
        self.resolver.remark(why_not);
        Ok(())
    }

    /// A parameter has beside its schema what JSON Schema has inside.
    fn annotate(&self, schema: &mut Value, parameter: &Value) {
        if self.account.take(&parameter["deprecated"]) == true {
            schema["deprecated"] = true.into();
        }
        let named =
            parameter["examples"].as_object().into_iter().flatten().map(|(_, example)| &example["value"]);
        for example in [&parameter["example"]].into_iter().chain(named).filter(|example| !example.is_null()) {
            if schema.get("example") == Some(example) {
                self.account.take(example);
            } else if let Some(keywords) = schema.as_object_mut()
                && let Value::Array(examples) = keywords.entry("examples").or_insert(json!([]))
                && !examples.contains(self.account.take(example))
            {
                examples.push(example.clone());
            }
        }
    }

    /// If `name` is taken, the parameter is named after its `place` too.
    fn add(&mut self, name: &str, place: &str, schema: Value, is_required: bool) {
        let mut free = name.to_owned();
        if self.properties.contains_key(name) {
            free = names::free(&format!("{name}_{place}"), |name| self.properties.contains_key(name));
            self.resolver.remark(format!("A second `{name}` is named `{free}`"));
        }
        self.required.extend(is_required.then(|| json!(free)));
        self.properties.insert(free, schema);
    }

    /// A body that is a plain object gives its fields. Any other is one parameter, `body`.
    fn body(&mut self, body: &Value) -> Result<(), Error> {
        let schema = self.schema_of(body)?;
        let parts: Vec<_> =
            std::iter::once(&schema).chain(schema["allOf"].as_array().into_iter().flatten()).collect();
        let harmless = ["type", "properties", "required", "description", "title", "example", "examples"];
        let is_plain = |(index, part): (usize, &&Value)| {
            let mut keywords = part.as_object().into_iter().flatten();
            keywords.all(|(key, value)| {
                harmless.contains(&key.as_str())
                    || key == "allOf" && index == 0
                    || key == "additionalProperties" && *value == false
            })
        };
        let fields: Vec<_> =
            parts.iter().flat_map(|part| part["properties"].as_object().into_iter().flatten()).collect();
        let mut names = HashSet::new();
        if fields.is_empty()
            || !parts.iter().enumerate().all(is_plain)
            || !fields.iter().all(|(name, _)| !self.properties.contains_key(*name) && names.insert(*name))
        {
            self.add("body", "content", schema, body["required"] == true);
            return Ok(());
        }
        let left_out = ["title", "description", "example", "examples", "additionalProperties"];
        if parts.iter().any(|part| left_out.iter().any(|key| part.get(key).is_some())) {
            self.resolver.remark("The body gives its fields; its own title, description, examples and `additionalProperties` are left out");
        }
        let listed = parts.iter().filter_map(|part| part["required"].as_array()).flatten();
        for name in listed {
            if body["required"] != true {
                self.resolver.remark(
                    "The body is optional, so the fields that it requires when it is sent are optional too",
                );
            } else if !self.required.contains(name) {
                self.required.push(name.clone());
            }
        }
        self.properties.extend(fields.into_iter().map(|(name, field)| (name.clone(), field.clone())));
        Ok(())
    }

    /// The schema of a parameter or a body, with the description that `holder` has.
    fn schema_of(&mut self, holder: &Value) -> Result<Value, Error> {
        let forms = || holder["content"].as_object().into_iter().flatten();
        let form = forms().find(|(media_type, _)| media_type.contains("json")).or(forms().next());
        let own = form.map(|(_, form)| &form["schema"]);
        for (media_type, other) in forms().filter(|(other, _)| form.is_some_and(|(taken, _)| taken != *other))
        {
            if Some(self.account.take(&other["schema"])) != own {
                self.resolver
                    .remark(format!("The body as `{media_type}` has another schema, and is left out"));
            }
        }
        let mut schema = match holder.get("schema").or(own) {
            Some(schema) => self.resolver.standalone(self.account.take(schema))?,
            None if holder.get("type").is_none() => json!({}),
            // In Swagger 2.0, a parameter has its schema's keywords among its own fields.
            None => {
                let fields = holder.as_object().into_iter().flatten();
                let keywords = fields.filter(|(key, _)| !PARAMETER_FIELDS.contains(&key.as_str()));
                self.resolver.standalone(
                    &keywords.map(|(key, value)| (key, self.account.take(value).clone())).collect(),
                )?
            }
        };
        if let Some(description) = self.account.take(&holder["description"]).as_str() {
            schema["description"] = description.trim().into();
        }
        Ok(schema)
    }

    /// The tool, and what was left out or changed on the way.
    fn into_tool(self, name: String, operation: &Value) -> (Tool, impl IntoIterator<Item = String>) {
        let (mut schema, mut remarks) =
            (json!({"type": "object", "properties": self.properties}), self.resolver.remarks);
        if !self.required.is_empty() {
            schema["required"] = self.required.into();
        }
        if !self.resolver.definitions.is_empty() {
            schema["$defs"] = self.resolver.definitions.into();
        }
        let texts = ["summary", "description"].into_iter().filter_map(|key| operation[key].as_str());
        let mut texts: Vec<_> = texts.map(str::trim).filter(|text| !text.is_empty()).collect();
        texts.dedup_by(|later, earlier| later.trim_end_matches('.') == earlier.trim_end_matches('.'));
        let mut tool = Tool { description: texts.join("\n\n"), schema: Ordered(schema), ..Tool::blank(name) };
        let mut rewritten = Vec::new();
        normalise(&mut tool, true, &mut rewritten);
        remarks.extend(rewritten.first().map(|_| REWRITTEN.to_owned()));
        (tool, remarks)
    }
}
