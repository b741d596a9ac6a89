use toolroom_model::tool::Callers;

use crate::encoder::{Encoder, Level};

pub(super) fn predict(e: &mut Encoder) {
    crate::claude::predict(e);
    let setup = e.setup;
    if !setup.tools.is_empty() && setup.tools.iter().all(|tool| tool.options.defer) {
        e.note(Level::Refused, "At least one tool must not be deferred.");
    }
    for tool in setup.tools.iter().filter(|tool| tool.options.callers != Callers::Direct) {
        if tool.options.strict || setup.settings.one_call {
            e.note_on(
                tool,
                Level::Refused,
                "Programmatic calls go with neither strict nor one call at a time.",
            );
        }
    }
}
