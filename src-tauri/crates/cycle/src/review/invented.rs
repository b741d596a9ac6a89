//! Spots ids that a model may have made up: arguments can fit the schema and still be invented.

use toolroom_json::Json;
use toolroom_model::conversation::Step;
use toolroom_model::request::Request;

/// The id-like values in `arguments` that stand nowhere in the request that the call answers.
pub(crate) fn invented(arguments: &str, request: &Request) -> Vec<String> {
    let mut ids = Vec::new();
    collect_ids("", &Json::parse(arguments).unwrap_or_default(), &mut ids);
    ids.retain(|id| {
        let within = |text: &str| mentions(text, id);
        // What the model itself said earlier is no evidence.
        let given = |step: &Step| match step {
            // An id may be in a picture, which is not read here.
            Step::Message { text, images } => within(text) || !images.is_empty(),
            Step::System { text } => within(text),
            Step::Results { results } => results.iter().any(|result| within(&result.answer.text)),
            Step::Reply(_) | Step::Tools { .. } => false,
        };
        !(within(&request.setup.system)
            || request.steps.iter().any(|step| given(step))
            || request
                .setup
                .tools
                .iter()
                .any(|tool| within(&tool.description) || within(&tool.schema.to_string())))
    });
    ids
}

fn collect_ids(key: &str, value: &Json, ids: &mut Vec<String>) {
    match value {
        Json::Object(members) => members.iter().for_each(|(key, member)| collect_ids(key, member, ids)),
        Json::Array(items) => items.iter().for_each(|item| collect_ids(key, item, ids)),
        Json::Number(text) | Json::String(text) => {
            let is_id = names_an_id(key) || value.as_str().is_some_and(looks_like_id);
            if is_id && !text.is_empty() && !ids.contains(text) {
                ids.push(text.clone());
            }
        }
        _ => {}
    }
}

fn names_an_id(key: &str) -> bool {
    let key = key.strip_suffix('s').unwrap_or(key);
    let last_word = key.rsplit(['_', '-']).next().unwrap_or_default().to_lowercase();
    key.ends_with("Id")
        || key.ends_with("ID")
        || matches!(last_word.as_str(), "id" | "uuid" | "guid" | "sha" | "sku" | "number")
}

/// One word of letters and several digits, such as `cus_81Xq2` or `TCK-2041`. Dates and times are not.
fn looks_like_id(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        && text.chars().filter(char::is_ascii_digit).count() >= 3
        && text.chars().any(|c| c.is_ascii_alphabetic())
        && text.len() >= 6
}

/// Whether `id` stands in `text` on its own: order 8821 is not mentioned by 88213.
fn mentions(text: &str, id: &str) -> bool {
    let continues = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(id)
        .any(|(at, _)| !text[..at].ends_with(continues) && !text[at + id.len()..].starts_with(continues))
}

#[cfg(test)]
mod tests {
    use toolroom_model::catalog::Dialect;
    use toolroom_model::tool::Outcome;
    use toolroom_testing::{calls, message, results, setup, shared, tide_project};

    use super::*;

    #[test]
    fn an_id_is_suspect_unless_the_user_or_a_tool_gave_it() {
        let steps = shared(&[
            message("Order 88213 is late"),
            calls(&[("a", "x", r#"{"id": 7}"#)]),
            results(&[("a", Outcome::Result, "cus_81Xq22")]),
        ]);
        let request = Request { setup: &setup(&tide_project(), Dialect::Anthropic), steps: &steps };
        let arguments = r#"{"order_ids": ["88213", "8821"], "who": "cus_81Xq22", "ref": "TCK-2041", "userId": 7, "day": "2026-01-02", "count": 555}"#;
        assert_eq!(invented(arguments, &request), ["8821", "TCK-2041", "7"]);
    }
}
