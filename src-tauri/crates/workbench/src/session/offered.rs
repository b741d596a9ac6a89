//! Checks that wait for the user to keep, edit or drop them. A model drafted them, or they come from conversations.

use std::sync::Arc;

use serde::Deserialize;
use toolroom_json::{Error, bail, names};
use toolroom_project::Edited;
use toolroom_project::check::Check;
use toolroom_runtime::document::{Document, ViewName};
use toolroom_runtime::locked::Locked;

use super::rows::Rows;
use super::{OpenProject, Session, recordings, reply_checks};

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum OfferIntent {
    FromConversations,
    Keep { check: usize },
    Drop { check: usize },
    KeepAll,
    DropAll,
    SetPrompt { check: usize, text: String },
    SetExpectation { check: usize, text: String },
}

pub(crate) fn handle(session: &mut Locked<Session>, intent: OfferIntent) -> Result<Edited, Error> {
    let found = if matches!(intent, OfferIntent::FromConversations) {
        reply_checks::from_conversations(session)
    } else {
        Vec::new()
    };
    let project = &mut session.project;
    let field = if let OfferIntent::SetPrompt { check, .. } = intent {
        Some(format!("offered {check}"))
    } else {
        None
    };
    let offered = &project.document.offered_checks;
    let kept = match intent {
        OfferIntent::Keep { check } => offered.get(check..=check).unwrap_or_default(),
        OfferIntent::KeepAll => offered,
        _ => &[],
    };
    let mut notice = recordings::warning_for_checks(project, kept);
    project.edit_field(field, |OpenProject { document, .. }| {
        let length = document.offered_checks.len();
        let ids = Rows::OfferedChecks.ids_mut(document);
        match intent {
            OfferIntent::Keep { check } | OfferIntent::Drop { check } => ids.remove(check, length),
            OfferIntent::KeepAll | OfferIntent::DropAll => ids.replace_all(length),
            _ => {}
        }
        let Document { project, offered_checks: offered, selection, .. } = document;
        match intent {
            OfferIntent::FromConversations => {
                if found.is_empty() {
                    bail!("No conversation has a real model's reply to a question that is not a check yet");
                }
                offered.extend(found);
                selection.view = ViewName::Check;
            }
            OfferIntent::Keep { check } => project.checks.push(offered.remove(position(offered, check)?)),
            OfferIntent::Drop { check } => drop(offered.remove(position(offered, check)?)),
            OfferIntent::KeepAll => project.checks.append(offered),
            OfferIntent::DropAll => {
                notice = Some(format!("Dropped {}.", names::counted(offered.drain(..).len(), "check")))
            }
            OfferIntent::SetPrompt { check, text } => to_edit(offered, check)?.prompt = text,
            OfferIntent::SetExpectation { check, text } => to_edit(offered, check)?.expect = text.parse()?,
        }
        Ok(Edited { notice, ..Edited::default() })
    })
}

fn position(offered: &[Arc<Check>], check: usize) -> Result<usize, Error> {
    if check >= offered.len() {
        bail!("That check is no longer on offer");
    }
    Ok(check)
}

fn to_edit(offered: &mut [Arc<Check>], check: usize) -> Result<&mut Check, Error> {
    Ok(Arc::make_mut(&mut offered[position(offered, check)?]))
}
