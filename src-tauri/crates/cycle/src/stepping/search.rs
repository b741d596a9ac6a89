//! Tool search, done here for someone who plays the model. A provider's own ranking may differ.

use toolroom_json::Error;
use toolroom_model::ranking::Index;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;
use toolroom_schema::walk;

/// Anthropic's tool search gives at most this many.
const MOST_FOUND: usize = 5;

/// The deferred tools that fit `query`: a regular expression if the project has the regex search
/// tool, and otherwise words, ranked by BM25.
pub(super) fn search(setup: &Setup, query: &str) -> Result<Vec<String>, Error> {
    let deferred: Vec<_> = setup.tools.iter().filter(|tool| tool.options.defer).collect();
    let texts = deferred.iter().map(|tool| searchable(tool));
    let positions: Vec<usize> = if setup.searches_by_pattern() {
        let pattern = regex::Regex::new(query)
            .map_err(|error| Error::new(format!("That is not a regular expression: {error}")))?;
        texts
            .enumerate()
            .filter(|(_, text)| pattern.is_match(text))
            .map(|(index, _)| index)
            .take(MOST_FOUND)
            .collect()
    } else {
        Index::new(texts).search(query).into_iter().take(MOST_FOUND).collect()
    };
    Ok(positions.into_iter().map(|index| deferred[index].name.clone()).collect())
}

/// The tool's name and description, and those of its parameters.
fn searchable(tool: &Tool) -> String {
    let mut texts = vec![tool.name.as_str(), &tool.description];
    for (_, schema) in walk::all(&tool.schema) {
        texts.extend(schema["description"].as_str());
        texts.extend(schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str()));
    }
    texts.join("\n")
}
