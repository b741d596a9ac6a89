//! Finds each tool in a JSON file, so that a finding can name its line and a fix can edit the file in place.

use std::collections::HashMap;

use toolroom_json::splice::{self, Splices};
use toolroom_json::{Error, Json, JsonText, bail, pointer};
use toolroom_project::Project;

use super::tool::{FRAMEWORK_SCHEMA, SCHEMA};

/// Where the tools are in one text.
pub struct Places<'a> {
    text: &'a str,
    source: JsonText<'a>,
    line_starts: Vec<usize>,
    /// For each tool's name, the pointers of the tool and of its schema.
    tools: HashMap<String, (String, String)>,
}

impl<'a> Places<'a> {
    /// Gives nothing if the text is not one JSON value.
    pub fn of(text: &'a str) -> Option<Self> {
        let (source, mut tools) = (JsonText::lenient(text).ok()?, HashMap::new());
        collect(&source.json(), "", &mut tools);
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Some(Self { text, source, line_starts, tools })
    }

    /// The line, from 1, of a place in a tool's schema, or else of the tool's name.
    pub fn line(&self, tool: &str, in_schema: Option<&str>) -> Option<usize> {
        let (own, schema) = self.tools.get(tool)?;
        let at = in_schema.map_or_else(|| format!("{own}/name"), |at| format!("{schema}{at}"));
        let start = self.source.bytes(&at).start;
        Some(self.line_starts.partition_point(|&line| line <= start) + 1)
    }

    /// The text with the changes from the schemas of `read` to those of `fixed`, and every other byte as it is.
    pub fn with_schemas(&self, read: &Project, fixed: &Project) -> Result<String, Error> {
        let mut splices = Vec::new();
        for (old, new) in read.all_tools().zip(fixed.all_tools()).filter(|(old, new)| old != new) {
            let spliced = |(_, schema): &(String, String)| {
                let range = self.source.bytes(schema);
                Some((range.clone(), splice::edited(&self.text[range], &old.schema, &new.schema)?))
            };
            let Some(splice) = self.tools.get(&old.name).and_then(spliced) else {
                bail!(
                    "The schema of `{}` is not plain JSON Schema in the file, so it cannot be fixed there. Import it into a project first",
                    old.name
                );
            };
            splices.push(splice);
        }
        Ok(Splices(splices).apply(self.text))
    }
}

fn collect(value: &Json, at: &str, tools: &mut HashMap<String, (String, String)>) {
    let key = SCHEMA.into_iter().chain(FRAMEWORK_SCHEMA).find(|key| value[key].is_object());
    match (value, value["name"].as_str().zip(key)) {
        (_, Some((name, key))) => {
            tools.entry(name.to_owned()).or_insert_with(|| (at.to_owned(), pointer::join(at, key)));
        }
        (Json::Array(items), _) => {
            items.iter().enumerate().for_each(|(index, item)| collect(item, &pointer::join(at, index), tools))
        }
        _ => value.members().iter().for_each(|(key, member)| collect(member, &pointer::join(at, key), tools)),
    }
}
