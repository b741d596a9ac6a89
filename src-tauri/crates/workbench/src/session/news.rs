//! Keeps background work from finishing unseen. What it has to say stays with its conversation.

use toolroom_runtime::document::{News, NewsKind, ViewName};

use super::{OpenProject, saving};

/// An arrival does not hide a failure that is still to be read.
pub(super) fn tell(project: &mut OpenProject, conversation: &str, kind: NewsKind, text: String) {
    let document = &mut project.document;
    let Ok(index) = document.position(conversation) else { return };
    let is_worse =
        |known: &News| !known.is_seen && known.kind == NewsKind::Failure && kind == NewsKind::Arrival;
    if !document.news.get(conversation).is_some_and(is_worse) {
        let at = document.conversations[index].cursor.at();
        document.news.insert(conversation.to_owned(), News { kind, text, at, is_seen: false });
        saving::save_soon(project);
    }
}

pub(super) fn forget(project: &mut OpenProject, conversation: &str) {
    if project.document.news.remove(conversation).is_some_and(|news| !news.is_seen) {
        saving::save_soon(project);
    }
}

/// Call this before the view is built. What is on show has been seen, and goes once the user has moved on from it.
pub(crate) fn mark_seen(project: &mut OpenProject) {
    let document = &mut project.document;
    project.checks.is_unseen &= document.selection.view != ViewName::Check;
    let (id, at) = (document.conversation().id.clone(), document.conversation().cursor.at());
    let Some(news) = document.news.get_mut(&id).filter(|_| document.selection.view == ViewName::Step) else {
        return;
    };
    if news.text.is_empty() || news.is_seen && news.at != at {
        forget(project, &id);
    } else if !news.is_seen {
        (news.is_seen, news.at) = (true, at);
        saving::save_soon(project);
    }
}
