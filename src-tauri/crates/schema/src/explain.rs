//! Turns the validator's errors into plain sentences that name the field.

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Why};
use serde_json::Value;
use toolroom_json::pointer;

use crate::kind;

/// A pointer into `value` and a message for each error. `whole` is what to call `value` itself.
pub(crate) fn explain<'a>(
    errors: impl Iterator<Item = ValidationError<'a>>,
    value: &Value,
    whole: &str,
) -> Vec<(String, String)> {
    let mut seen = HashSet::new();
    let complaints = errors.flat_map(|error| complaints(&error));
    let sentence = |Complaint { at, must }| {
        let subject = if at.is_empty() { whole.to_owned() } else { format!("`{}`", field_name(&at, value)) };
        (at, format!("{subject} {must}"))
    };
    complaints.map(sentence).filter(|found| seen.insert(found.clone())).collect()
}

struct Complaint {
    at: String,
    /// The rest of a sentence whose subject is the field.
    must: String,
}

fn complaints(error: &ValidationError) -> Vec<Complaint> {
    let at = error.instance_path().as_str();
    let about = |name: &str, must: &str| Complaint { at: pointer::join(at, name), must: must.to_owned() };
    match error.kind() {
        Why::Required { property } => vec![about(property.as_str().unwrap_or_default(), "is required")],
        Why::AdditionalProperties { unexpected } | Why::UnevaluatedProperties { unexpected } => {
            unexpected.iter().map(|name| about(name, "is not a known field")).collect()
        }
        Why::AnyOf { context } | Why::OneOfNotValid { context } => nearest_variant(error, context),
        _ => vec![Complaint { at: at.to_owned(), must: requirement(error) }],
    }
}

/// Explains a failed `anyOf` by the variant that the value comes nearest to.
fn nearest_variant(error: &ValidationError, variants: &[Vec<ValidationError>]) -> Vec<Complaint> {
    let at = error.instance_path().as_str();
    let here = |must| vec![Complaint { at: at.to_owned(), must }];
    let wrong_outright: Vec<_> =
        variants.iter().map(|errors| errors.iter().find_map(|e| expected_at(e, at))).collect();
    let fitting: Vec<_> =
        variants.iter().zip(&wrong_outright).filter(|(_, wrong)| wrong.is_none()).map(|(e, _)| e).collect();
    // A wrong `const` is usually the tag of a union, so it says more than any other mistake.
    let distance = |errors: &[ValidationError]| {
        (errors.iter().filter(|e| matches!(e.kind(), Why::Constant { .. })).count(), errors.len())
    };
    let Some(least) = fitting.iter().map(|errors| distance(errors)).min() else {
        let mut expected: Vec<_> = wrong_outright.into_iter().flatten().collect();
        expected.dedup();
        return here(format!("must be {}", expected.join(" or ")));
    };
    let mut nearest: Vec<Vec<_>> = (fitting.iter().filter(|errors| distance(errors) == least))
        .map(|errors| errors.iter().flat_map(complaints).collect())
        .collect();
    if nearest.len() == 1 {
        return nearest.remove(0);
    }
    let option = |complaints: &Vec<Complaint>| {
        let each = complaints.iter().map(|complaint| match pointer::below(&complaint.at, at) {
            Some("") | None => format!("it {}", complaint.must),
            Some(rest) => format!("`{}` {}", field_name(rest, error.instance()), complaint.must),
        });
        each.collect::<Vec<_>>().join(" and ")
    };
    let mut options: Vec<_> = nearest.iter().map(option).collect();
    options.dedup();
    here(format!("must fit one of the variants: {}", options.join(", or ")))
}

/// What the value at `at` should have been, if this error rejects it outright.
fn expected_at(error: &ValidationError, at: &str) -> Option<String> {
    if error.instance_path().as_str() != at {
        return None;
    }
    match error.kind() {
        Why::Type { kind: TypeKind::Single(wanted) } => Some(kind::in_words(wanted.as_str()).to_owned()),
        Why::Type { kind: TypeKind::Multiple(wanted) } => {
            let mut names: Vec<_> = wanted.iter().map(|name| kind::in_words(name.as_str())).collect();
            names.sort_by_key(|name| *name == "null");
            Some(names.join(" or "))
        }
        Why::Constant { expected_value } => Some(expected_value.to_string()),
        Why::Enum { options } => {
            let options: Vec<_> = options.as_array().into_iter().flatten().map(Value::to_string).collect();
            Some(if options.is_empty() {
                "one of an empty list".to_owned()
            } else {
                format!("one of {}", options.join(", "))
            })
        }
        _ => None,
    }
}

fn requirement(error: &ValidationError) -> String {
    let some = |count: &u64, thing| toolroom_json::names::counted(*count as usize, thing);
    let expected = expected_at(error, error.instance_path().as_str());
    match (error.kind(), expected) {
        (Why::Type { .. }, Some(expected)) => {
            format!("must be {expected}, not {}", kind::in_words(kind::type_of(error.instance())))
        }
        (_, Some(expected)) => format!("must be {expected}"),
        (Why::Minimum { limit }, _) => format!("must be at least {limit}"),
        (Why::Maximum { limit }, _) => format!("must be at most {limit}"),
        (Why::ExclusiveMinimum { limit }, _) => format!("must be more than {limit}"),
        (Why::ExclusiveMaximum { limit }, _) => format!("must be less than {limit}"),
        (Why::MultipleOf { multiple_of }, _) => format!("must be a multiple of {multiple_of}"),
        (Why::MinLength { limit }, _) => format!("must have at least {}", some(limit, "character")),
        (Why::MaxLength { limit }, _) => format!("must have at most {}", some(limit, "character")),
        (Why::MinItems { limit }, _) => format!("must have at least {}", some(limit, "item")),
        (Why::MaxItems { limit }, _) => format!("must have at most {}", some(limit, "item")),
        (Why::MinProperties { limit }, _) => format!("must have at least {}", some(limit, "key")),
        (Why::MaxProperties { limit }, _) => format!("must have at most {}", some(limit, "key")),
        (Why::UniqueItems, _) => "must not hold the same item twice".to_owned(),
        (Why::Pattern { pattern }, _) => format!("must match `{pattern}`"),
        (Why::Format { format }, _) => format!("is not a valid {format}"),
        (Why::FalseSchema, _) => "is not allowed".to_owned(),
        (Why::Not { schema }, _) => format!("must not fit `{schema}`"),
        (Why::OneOfMultipleValid { .. }, _) => "must fit exactly one variant, not several".to_owned(),
        (Why::BacktrackLimitExceeded { .. }, _) => "could not be checked: its pattern is too slow".to_owned(),
        _ => format!("breaks a rule: {}", error.masked_with("the value")),
    }
}

/// Writes a pointer as people name a field, so that `/items/0/sku` becomes `items[0].sku`.
fn field_name(at: &str, root: &Value) -> String {
    let (mut name, mut value) = (String::new(), root);
    for token in pointer::tokens(at) {
        if let (Value::Array(_), Ok(index)) = (value, token.parse::<usize>()) {
            name += &format!("[{index}]");
            value = &value[index];
        } else {
            name += if name.is_empty() { "" } else { "." };
            name += &token;
            value = &value[&token];
        }
    }
    name
}
