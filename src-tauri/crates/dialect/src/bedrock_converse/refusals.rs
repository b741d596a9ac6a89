use toolroom_model::catalog::{self, Dialect};

use crate::claude;
use crate::encoder::{Encoder, Level};

pub(super) fn predict(e: &mut Encoder) {
    claude::predict(e);
    let setup = e.setup;
    let (settings, model) = (&setup.settings, &setup.model);
    // An ARN need not say which model it stands for.
    if setup.schema_rules() == Some(Dialect::Anthropic) || model.starts_with("arn:") {
        return;
    }
    for tool in setup.tools.iter().filter(|tool| tool.options.cache) {
        e.note_on(tool, Level::Refused, "On Bedrock, only Claude takes a cache point among the tools.");
    }
    if settings.hour_cache.is_some() {
        e.note(Level::Refused, "On Bedrock, only Claude takes the one-hour cache.");
    }
    if (settings.cache_system || settings.cache_history) && !catalog::plain_id(model).starts_with("nova") {
        e.note(
            Level::Dropped,
            format!("Claude and Nova take cache points, and Bedrock may refuse one for {model}."),
        );
    }
}
