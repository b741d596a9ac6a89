//! Leads from a provider's error message to the findings that explain it.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use toolroom_schema::Severity;

use crate::LintFinding;

/// For each rule, words by which providers' errors name its fault, in lower case and without quotes.
pub(crate) const SIGNS: &[(&str, &[&str])] = &[
    ("array-without-items", &["array schema missing items", "items: missing field"]),
    ("cache-point", &["cache_control", "cache point", "cachepoint"]),
    ("call-name", &["name: string does not match", "tooluse.name"]),
    ("call-id", &["tool_use.id", "tooluseid", "call_id: string too long", ".id: string too long"]),
    ("duplicate-name", &["tool names must be unique", "duplicate function declaration"]),
    (
        "empty-content",
        &[
            "non-empty",
            "non-whitespace",
            "cannot be empty if",
            "is blank",
            "is empty",
            "must not be empty",
            "empty array",
            "got null",
            "one initialized field",
        ],
    ),
    ("empty-description", &["toolspec.description"]),
    ("gemini-empty-enum", &[": cannot be empty"]),
    ("gemini-parameters", &["unknown name", "cannot find field", "type_string"]),
    ("gemini-reference", &["set alongside unsupported fields"]),
    ("invalid-schema", &["json schema is invalid", "is not valid under any", "is not of type"]),
    ("item-id", &["an id that begins with", "duplicate item", "items are not persisted"]),
    (
        "item-order",
        &[
            "the first block must be",
            "must start with a",
            "final block in an assistant",
            "required following item",
            "function call turn comes",
            "prefill",
            "trailing whitespace",
            "can only be in",
            "invalid value: input_text",
            "unexpected role",
        ],
    ),
    ("missing-signature", &["thought_signature"]),
    ("missing-type", &["must have a type key", "specify the schema type", "only allowed for string type"]),
    ("object-without-properties", &["object schema missing properties"]),
    ("parameter-name", &["property keys should match"]),
    (
        "repeated-call-id",
        &["ids must be unique", "duplicate ids", "duplicate value for tool_call_id", "single result"],
    ),
    ("repeated-value", &["duplicate items", "non-unique elements"]),
    ("output-schema", &["outputschema", "output_schema"]),
    (
        "request-setting",
        &[
            "tool_choice",
            "effort",
            "max_tokens",
            "cache_control",
            "cachepoint",
            "temperature",
            "top_p",
            "budget_tokens",
            "ttl",
        ],
    ),
    (
        "request-shape",
        &[
            "missing required",
            "field required",
            "unknown parameter",
            "unknown name",
            "extra inputs",
            "invalid type",
            "invalid value",
            "input should be",
            "input tag",
            "valid role",
            "name cannot be empty",
            "empty string",
            "json object",
        ],
    ),
    ("required-names-nothing", &["property is not defined", "extra required key"]),
    ("result-order", &["immediately after", "did not find"]),
    ("root-combinator", &["at the top level"]),
    ("root-not-object", &["input_schema.type", "must have type object", "type: object", "json.type must be"]),
    ("schema-draft", &["draft 2020-12", "is not of type", "not repeating"]),
    ("split-results", &["number of function response parts"]),
    ("strict-format", &["is not a valid format"]),
    ("strict-keyword", &["is not permitted", "not supported"]),
    ("strict-open-object", &["additionalproperties is required", "additionalproperties must be"]),
    ("strict-optional", &["including every key in properties"]),
    ("strict-pattern", &["lookaround"]),
    ("strict-reference", &["$ref cannot have keywords", "circular", "recursive"]),
    (
        "strict-request-size",
        &["too many strict tools", "too many parameters with union", "too many optional"],
    ),
    ("tool-count", &["tools: array too long", "at most 512 function"]),
    ("tool-name", &["name: string", "invalid function name", "toolspec.name"]),
    ("tools-left-out", &["toolconfig field must be defined"]),
    ("unsatisfiable", &["does not validate against", "enum"]),
    ("unicode-pattern", &["is not a regex"]),
    (
        "unpaired-call",
        &[
            "corresponding tool_",
            "must be followed by tool messages",
            "must be a response to a preced",
            "no tool output found",
            "no tool call found",
            "number of function response parts",
        ],
    ),
];

/// The errors and warnings among `findings` that `error` is about.
///
/// A finding is a candidate if the error uses the words of its rule. Where the error also names the message,
/// the tool or the parameter of some candidates, only those are kept.
pub fn explaining(findings: &[Arc<LintFinding>], error: &str) -> Vec<Arc<LintFinding>> {
    static INDEX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(\d+)\]").expect("the pattern is valid"));
    let error = INDEX.replace_all(error, ".$1").to_lowercase().replace(['`', '\'', '"', '\\'], "");
    let is_candidate = |finding: &&Arc<LintFinding>| {
        let signs = SIGNS.iter().find(|(rule, _)| *rule == finding.rule).map_or(&[][..], |(_, signs)| signs);
        finding.severity != Severity::Advice && signs.iter().any(|sign| error.contains(sign))
    };
    let names = |word: &str| {
        let word = word.to_lowercase();
        let continues = |c: char| c.is_alphanumeric() || c == '_';
        let stands_alone =
            |(at, _)| !error[..at].ends_with(continues) && !error[at + word.len()..].starts_with(continues);
        !word.is_empty() && error.match_indices(&word).any(stands_alone)
    };
    let closeness = |finding: &LintFinding| {
        let path = finding.place.as_deref().unwrap_or_default();
        let message = path.match_indices('.').nth(1).map_or(path, |(end, _)| &path[..end]);
        let parameter =
            finding.pointer.as_deref().and_then(|at| at.rsplit_once("/properties/")?.1.split('/').next());
        [path, message, finding.tool.as_deref().unwrap_or_default(), parameter.unwrap_or_default()]
            .into_iter()
            .filter(|word| names(word))
            .count()
    };
    let candidates: Vec<_> =
        findings.iter().filter(is_candidate).map(|finding| (closeness(finding), finding)).collect();
    let closest = candidates.iter().map(|(closeness, _)| *closeness).max();
    candidates
        .into_iter()
        .filter(|(closeness, _)| Some(*closeness) == closest)
        .map(|(_, finding)| finding.clone())
        .collect()
}
