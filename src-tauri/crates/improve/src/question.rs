//! One request to the writer, and the JSON in its reply.

use std::sync::Arc;

use serde_json::{Value, json};
use toolroom_json::{Json, JsonText, Ordered, object};
use toolroom_model::conversation::{Reply, Step, Stop};
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

/// It leaves a model room to think, and keeps the worst case under a spending cap small.
const OUTPUT_LIMIT: u32 = 4096;

pub struct Question {
    pub steps: [Arc<Step>; 1],
    /// The structured output to ask for.
    pub output: Arc<Tool>,
}

impl Question {
    /// The task must spell out the reply's form too, since not every server holds a reply to `schema`.
    pub(crate) fn new(task: &str, facts: &Json, schema: Value) -> Self {
        let mut output = Tool { name: "answer".to_owned(), schema: Ordered(schema), ..Tool::default() };
        output.make_strict();
        let message = Step::question(&format!("{}\n\n{task}", facts.spaced()));
        Self { steps: [Arc::new(message)], output: Arc::new(output) }
    }

    pub fn limit_output(writer: &mut Setup) {
        writer.settings.output_limit = Some(OUTPUT_LIMIT.min(writer.most_output.unwrap_or(u32::MAX)));
    }
}

/// The object in a reply, whatever words or fences are around it. The error says why there is none.
pub(crate) fn read(reply: &Reply) -> Result<Json, String> {
    let text = reply.text();
    let object = text.find('{').zip(text.rfind('}')).and_then(|(start, end)| text.get(start..=end));
    match object.and_then(|object| JsonText::lenient(object).ok()) {
        _ if reply.stop == Stop::CutOff => Err("The writer's reply was cut off".to_owned()),
        Some(source) => Ok(source.json()),
        None => Err("The writer's reply held no JSON object".to_owned()),
    }
}

/// What a task says of the team's instructions, which stand among its facts.
pub(crate) fn about_instructions(instructions: &str) -> &'static str {
    match instructions.trim() {
        "" => "",
        _ => " Follow the `instructions`, which come from the team that owns the tool.",
    }
}

/// Why `text` cannot be a prompt or a description, whatever it says.
pub(crate) fn flaw(text: &str, most_characters: usize) -> Option<&'static str> {
    if text.chars().count() > most_characters {
        return Some("far too long");
    }
    text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()).then_some("not plain text")
}

/// The schema of an object that has exactly these properties.
pub(crate) fn closed(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect();
    json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
}

/// What the writer needs to know of a tool that it does not write about.
pub(crate) fn summary(tool: &Tool) -> Json {
    const SHOWN: usize = 400;
    object! {"name": tool.name.as_str(), "description": &tool.description[..tool.description.floor_char_boundary(SHOWN)]}
}
