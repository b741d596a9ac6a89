//! Fields of a body that Toolroom has no setting for. They are kept as text, and go back to their own dialect.

use toolroom_json::{Error, Json, JsonText, bail, names};
use toolroom_model::secret::remove_secrets;

use crate::body::Node;
use crate::encoder::{Encoder, Level};

/// Checks extra fields as the user has typed them, and gives them as a project keeps them.
pub fn parse_extra_fields(typed: &str) -> Result<Option<String>, Error> {
    if typed.trim().is_empty() {
        return Ok(None);
    }
    let mut fields = JsonText::lenient(typed)?.json();
    if !fields.is_object() {
        bail!("Write the fields as a JSON object, such as {{\"seed\": 7}}");
    }
    if let Some(secret) = remove_secrets(&mut fields).first() {
        bail!("`{secret}` holds a secret, and a project never does. A connection can send it as a header");
    }
    if fields.has("stream") {
        bail!("`stream` is a setting of the connection");
    }
    Ok((!fields.members().is_empty()).then(|| fields.spaced()))
}

/// Adds this dialect's extra fields to the body. Where a setting has written the same field, the setting stands.
pub(crate) fn add(e: &mut Encoder, body: &mut Node) {
    for (&dialect, text) in &e.setup.settings.extra_fields {
        match Json::parse(text) {
            Ok(fields) if fields.is_object() && dialect == e.dialect() => merge(e, body, &fields, ""),
            Ok(fields) if fields.is_object() => {
                let keys: Vec<_> = fields.members().iter().map(|(key, _)| key).collect();
                e.note(
                    Level::Dropped,
                    format!("Extra fields for {dialect} are left out: {}.", names::listed(&keys)),
                );
            }
            _ => e.note(Level::Dropped, format!("The extra fields for {dialect} are not a JSON object.")),
        }
    }
}

/// `at` is the path to `node`, with a dot at its end unless it is empty.
fn merge(e: &mut Encoder, node: &mut Node, extra: &Json, at: &str) {
    if let Node::Leaf(Json::Object(members)) = node {
        let members = std::mem::take(members);
        *node = Node::Map(members.into_iter().map(|(key, value)| (key, Node::Leaf(value))).collect());
    }
    match (node, extra) {
        (Node::Map(members), Json::Object(fields)) => {
            // The history is the body's last field, and stays so.
            let history = if at.is_empty() { members.pop() } else { None };
            let own = members.len();
            for (key, value) in fields {
                let is_history = history.as_ref().is_some_and(|(name, _)| name == key);
                match members[..own].iter_mut().find(|(name, _)| name == key) {
                    Some((_, member)) => merge(e, member, value, &format!("{at}{key}.")),
                    None if is_history => overridden(e, key),
                    None => members.push((key.clone(), Node::Leaf(value.clone()))),
                }
            }
            members.extend(history);
        }
        (Node::Leaf(same), _) if same == extra => {}
        _ => overridden(e, at.trim_end_matches('.')),
    }
}

fn overridden(e: &mut Encoder, path: &str) {
    e.note(
        Level::Dropped,
        format!("The extra field `{path}` is left out, since Toolroom writes that itself."),
    );
}
