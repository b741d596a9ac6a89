use toolroom_model::catalog::Feature;

use crate::encoder::{Encoder, Level};

pub(super) fn predict(e: &mut Encoder) {
    let (setup, dialect, model) = (e.setup, e.dialect(), &e.setup.model);
    if setup.tools.is_empty() {
        return;
    }
    if e.model_refuses(Feature::ChatTools) {
        e.note(Level::Refused, format!("{model} calls tools only through OpenAI Responses."));
    }
    if e.model_refuses(Feature::ChatToolsWithEffort) && setup.settings.effort.as_deref() != Some("none") {
        e.note(
            Level::Refused,
            format!("On {dialect}, {model} calls tools only with the effort set to none."),
        );
    }
}
