//! A tool's descriptions: its own, and those in its schema.

use serde_json::Value;
use toolroom_schema::walk;

use super::Tool;

impl Tool {
    /// Each description with the pointer of its schema. The tool's own comes first, and has no pointer.
    pub fn descriptions(&self) -> Vec<(Option<String>, &str)> {
        let in_schema = walk::all(&self.schema).into_iter();
        let in_schema =
            in_schema.filter_map(|(at, schema)| Some((Some(at), schema["description"].as_str()?)));
        [(None, self.description.as_str())].into_iter().chain(in_schema).collect()
    }

    /// An empty text removes a schema's description.
    pub fn set_description(&mut self, at: Option<&str>, text: &str) {
        let Some(at) = at else { return text.clone_into(&mut self.description) };
        let Some(keywords) = self.schema.0.pointer_mut(at).and_then(Value::as_object_mut) else { return };
        match text {
            "" => keywords.shift_remove("description"),
            _ => keywords.insert("description".to_owned(), text.into()),
        };
    }
}
