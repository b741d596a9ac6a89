//! Checks arguments against a tool's schema.

use jsonschema::Draft;
use serde_json::Value;
use toolroom_json::{Error, JsonText, bail};

use super::or_empty_object;
use crate::check::compile;
use crate::explain;
use crate::finding::Finding;

/// What is wrong with `arguments`. A schema without `$schema` is read as draft 2020-12, and a value in the wrong
/// format is only a warning.
pub fn validate(schema: &Value, arguments: &str) -> Vec<Finding> {
    let source = match JsonText::strict(or_empty_object(arguments)) {
        Ok(source) => source,
        Err(error) => return vec![Finding::malformed(&error)],
    };
    let mut found = check(schema, &source.json().to_value(), Draft::Draft202012);
    let inexact =
        |(at, loss): (String, String)| Finding::warning("inexact", &at, format!("When checking, {loss}"));
    found.extend(source.losses().into_iter().map(inexact));
    if arguments.trim().is_empty() {
        found.push(Finding::warning("empty-arguments", "", "The arguments are empty and are read as `{}`"));
        return found;
    }
    Finding::placed_in(found, &source)
}

pub(super) fn check(schema: &Value, value: &Value, draft: Draft) -> Vec<Finding> {
    let findings = |formats| {
        compile(schema, draft, formats)
            .map(|validator| explain(validator.iter_errors(value), value, "The arguments"))
    };
    let errors = match findings(false) {
        Ok(errors) => errors,
        Err(why) => {
            return vec![Finding::error("unusable-schema", "", format!("The schema cannot be used: {why}"))];
        }
    };
    let mut formats = findings(true).unwrap_or_default();
    let failed: std::collections::HashSet<_> = errors.iter().map(|(at, _)| at).collect();
    formats.retain(|(at, _)| !failed.contains(at));
    let errors = errors.iter().map(|(at, message)| Finding::error("invalid-arguments", at, message));
    errors.chain(formats.iter().map(|(at, message)| Finding::warning("format", at, message))).collect()
}

/// The arguments for a library that takes them as values. They are refused if that would change them.
pub fn exact_object(arguments: &str) -> Result<serde_json::Map<String, Value>, Error> {
    let source = JsonText::strict(or_empty_object(arguments))?;
    match (source.losses().pop(), source.json().to_value()) {
        (Some((_, loss)), _) => bail!("The arguments cannot be sent as they are: {loss}"),
        (None, Value::Object(members)) => Ok(members),
        _ => bail!("The arguments are not a JSON object"),
    }
}

/// The errors among `findings` as a result that a model can correct itself from.
pub fn as_error_result(findings: &[Finding]) -> Option<String> {
    let errors: Vec<_> = findings.iter().filter(|f| f.is_error()).map(|f| f.message.as_str()).collect();
    (!errors.is_empty()).then(|| format!("Invalid call. {}.", errors.join(". ")))
}
