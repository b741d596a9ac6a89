//! MCP's `structuredContent`. A client throws a result away unless it has one that fits the tool's `outputSchema`.

use serde_json::Value;
use toolroom_json::{Error, Json, JsonText, bail};
use toolroom_schema::arguments;

use super::{Answer, Outcome, Tool};

/// FastMCP and Python's MCP SDK put a result that is no object under this key.
const WRAPPER: &str = "result";

impl Tool {
    /// What goes with `answer` to an MCP client: what its server gave, or else its text, read as the schema asks.
    pub fn structured_content(&self, answer: &Answer) -> Result<Option<Value>, Error> {
        let Some(schema) = self.output_schema().filter(|_| answer.outcome == Outcome::Result) else {
            return answer.structured.as_deref().map(exact).transpose();
        };
        let readings = match &answer.structured {
            Some(given) => vec![given.to_string()],
            None => readings(&answer.text, schema),
        };
        if let Some(fitting) = readings.iter().find(|reading| mistakes(schema, reading).is_empty()) {
            return exact(fitting).map(Some);
        }
        match readings.first() {
            Some(first) => {
                bail!(
                    "The result does not fit the tool's outputSchema. {}",
                    mistakes(schema, first).join(". ")
                )
            }
            None => bail!("This tool has an outputSchema, so its result must be a JSON object"),
        }
    }
}

/// The JSON texts that a result's text may stand for, the likeliest first.
fn readings(text: &str, schema: &Value) -> Vec<String> {
    let parsed = Json::parse(text).ok();
    let wraps =
        schema["properties"].as_object().is_some_and(|all| all.len() == 1 && all.contains_key(WRAPPER));
    if !wraps {
        return parsed.iter().map(Json::compact).collect();
    }
    let wrapped = parsed.iter().filter(|value| value.get(WRAPPER).is_some()).cloned();
    let values = parsed.iter().filter(|value| value.as_str().is_none()).cloned().chain([text.into()]);
    let wrap = |value: Json| Json::Object(vec![(WRAPPER.to_owned(), value)]);
    wrapped.chain(values.map(wrap)).map(|value| value.compact()).collect()
}

fn mistakes(schema: &Value, json: &str) -> Vec<String> {
    let findings = arguments::validate(schema, json).into_iter();
    let judged = findings.filter(|finding| finding.is_error() && finding.rule != "unusable-schema");
    judged.map(|finding| finding.message).collect()
}

fn exact(json: &str) -> Result<Value, Error> {
    let source = JsonText::strict(json)?;
    match source.losses().pop() {
        Some((_, loss)) => bail!("The result cannot be sent as it is: {loss}"),
        None => Ok(source.json().to_value()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn promising(name: &str, property: Value) -> Tool {
        let schema = json!({"type": "object", "properties": {name: property}, "required": [name]});
        let tool = json!({"name": "get_tide", "schema": {}, "extras": {"mcp": {"outputSchema": schema}}});
        serde_json::from_value(tool).unwrap()
    }

    fn content(tool: &Tool, text: &str) -> Result<Option<Value>, Error> {
        tool.structured_content(&Answer::plain(Outcome::Result, text))
    }

    #[test]
    fn text_is_wrapped_where_the_schema_is_a_wrapper() {
        for (kind, text, value) in [
            ("string", "At six.", json!("At six.")),
            ("string", "6", json!("6")),
            ("string", "", json!("")),
            ("string", r#"{"at": 6}"#, json!(r#"{"at": 6}"#)),
            ("string", r#"{"result": "At six."}"#, json!("At six.")),
            ("integer", "6", json!(6)),
            ("array", "[6, 18]", json!([6, 18])),
        ] {
            let tool = promising("result", json!({"type": kind}));
            assert_eq!(content(&tool, text), Ok(Some(json!({"result": value}))), "{text}");
        }
        assert!(content(&promising("result", json!({"type": "integer"})), "Six").is_err());
    }

    #[test]
    fn what_the_server_gave_stands_until_the_text_is_edited() {
        let tool = promising("at", json!({"type": "integer"}));
        let live =
            Answer { structured: Some(r#"{"at":6}"#.into()), ..Answer::plain(Outcome::Result, "Six.") };
        assert_eq!(tool.structured_content(&live.clone().with_text("Six.")), Ok(Some(json!({"at": 6}))));
        let edited = |text: &str| tool.structured_content(&live.clone().with_text(text));
        assert_eq!(edited(r#"{"at": 7}"#), Ok(Some(json!({"at": 7}))));
        assert!(edited("Seven.").unwrap_err().to_string().contains("must be a JSON object"));
        assert!(edited(r#"{"at": "7"}"#).unwrap_err().to_string().contains("`at`"));
    }
}
