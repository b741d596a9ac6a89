//! Finds what makes a schema unusable: it is invalid, or a reference leads nowhere.

pub use jsonschema::Draft;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;
use toolroom_json::{Error, pointer};

use crate::finding::Finding;
use crate::{explain, refs, walk};

/// This stops a pattern with lookaround or backreferences after a few milliseconds.
const BACKTRACK_LIMIT: usize = 20_000;

/// Compiles a schema in the draft that its `$schema` names, or else in `draft`. Nothing is fetched.
pub(crate) fn compile(schema: &Value, draft: Draft, formats: bool) -> Result<Validator, Error> {
    refs::check_limits(schema)?;
    let mut options = jsonschema::options()
        .offline()
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
        .should_validate_formats(formats);
    if schema.get("$schema").is_none() {
        options = options.with_draft(draft);
    }
    options.build(schema).map_err(|error| Error::new(located(&error)))
}

fn located(error: &ValidationError) -> String {
    match error.instance_path().as_str() {
        "" => error.to_string(),
        at => format!("{error} at {at}"),
    }
}

pub fn findings(schema: &Value) -> Vec<Finding> {
    if let Err(refusal) = refs::check_limits(schema) {
        return vec![Finding::error("schema-too-large", "", refusal)];
    }
    let mut found = Vec::new();
    if let Ok(meta) = jsonschema::meta::validator_for(schema) {
        let findings = explain(meta.iter_errors(schema), schema, "The schema");
        found
            .extend(findings.into_iter().map(|(at, message)| Finding::error("invalid-schema", &at, message)));
    }
    let compiled = compile(schema, Draft::Draft202012, false);
    if compiled.is_err() {
        for (at, subschema) in walk::all(schema) {
            found.extend(broken_reference(subschema, schema, &at));
            found.extend(broken_pattern(subschema, &at));
        }
    }
    if let Err(refusal) = compiled
        && !found.iter().any(Finding::is_error)
    {
        found.push(Finding::error("invalid-schema", "", refusal));
    }
    // The meta-schema can report one mistake several times, through different branches.
    found.dedup_by(|a, b| a.pointer == b.pointer);
    found
}

/// What is right in the draft that the schema's `$schema` names, and a mistake in `draft`, which is 2020-12 or 7.
pub fn mistakes_in(draft: Draft, schema: &Value) -> Vec<Finding> {
    if draft.detect(schema) == draft {
        return Vec::new();
    }
    let meta = match draft {
        Draft::Draft7 => jsonschema::draft7::meta::validator(),
        _ => jsonschema::draft202012::meta::validator(),
    };
    let mut mistakes = explain(meta.iter_errors(schema), schema, "The schema");
    if !mistakes.is_empty() {
        let own = findings(schema);
        mistakes.retain(|(at, _)| own.iter().all(|finding| finding.pointer != *at));
        mistakes.dedup_by(|(a, _), (b, _)| a == b);
    }
    mistakes.into_iter().map(|(at, message)| Finding::error("invalid-schema", &at, message)).collect()
}

fn broken_reference(schema: &Value, root: &Value, at: &str) -> Option<Finding> {
    let reference = schema["$ref"].as_str().filter(|_| refs::target(schema, root).is_none())?;
    let at = pointer::join(at, "$ref");
    Some(if reference.starts_with('#') {
        Finding::error("dangling-reference", &at, format!("`{reference}` points at nothing in this schema"))
    } else {
        let message =
            format!("`{reference}` is another document, which is never fetched. Copy it into `$defs`");
        Finding::error("remote-reference", &at, message)
    })
}

fn broken_pattern(schema: &Value, at: &str) -> Option<Finding> {
    let pattern = schema["pattern"].as_str()?;
    compile(&serde_json::json!({"pattern": pattern}), Draft::Draft202012, false).err()?;
    let message = format!("`{pattern}` is not a regular expression");
    Some(Finding::error("invalid-schema", &pointer::join(at, "pattern"), message))
}
