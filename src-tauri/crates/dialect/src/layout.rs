//! Where a request keeps its calls, results and tool declarations, for code that must see or edit the body as it is.

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;

use crate::protocol;

/// What each dialect's folder says about the shape of its requests.
pub(crate) struct Layout {
    /// The field that holds the history.
    pub(crate) history: &'static str,
    /// The field of a message that holds its text or its parts.
    pub(crate) content: &'static str,
    /// The field of a message that lists its calls, if they are not among its parts.
    pub(crate) calls: Option<&'static str>,
    /// Reads an item of the history, or a part of one, if it is a call or a result.
    pub(crate) part: fn(&Json) -> Option<Part<'_>>,
    /// The keys under which an element of the list of tools may hold one declaration or a list of them.
    pub(crate) wrappers: &'static [&'static str],
    /// The ways from a declaration to its schema.
    pub(crate) schema_at: &'static [&'static [&'static str]],
}

/// A call or a result as it was written. What it lacks is null.
pub enum Part<'a> {
    Call { id: &'a Json, name: &'a Json, arguments: &'a Json, is_signed: bool },
    Result { call: &'a Json, name: &'a Json, content: &'a Json, is_error: bool },
}

impl<'a> Part<'a> {
    /// Reads `item` in whichever dialect has its shape. `expected` is tried first.
    pub fn of(item: &'a Json, expected: Option<Dialect>) -> Option<Self> {
        expected.into_iter().chain(Dialect::ALL).find_map(|dialect| (protocol(dialect).layout.part)(item))
    }
}

/// Calls `edit` with each object in a request that has a tool's name and description.
pub fn edit_declarations(dialect: Dialect, body: &mut Json, mut edit: impl FnMut(&mut Json)) {
    let protocol = protocol(dialect);
    let Some(tools) = first_at(body, protocol.tools_at) else { return };
    for element in tools.one_or_more_mut() {
        match protocol.layout.wrappers.iter().find(|key| element.has(key)) {
            Some(key) => element.entry(key).one_or_more_mut().iter_mut().for_each(&mut edit),
            None => edit(element),
        }
    }
}

/// The schema in one of those declarations.
pub fn schema_in(dialect: Dialect, declaration: &mut Json) -> Option<&mut Json> {
    first_at(declaration, protocol(dialect).layout.schema_at)
}

pub(crate) fn first_at<'a>(value: &'a mut Json, paths: &[&[&str]]) -> Option<&'a mut Json> {
    let path = paths.iter().find(|path| !path.iter().fold(&*value, |value, key| &value[key]).is_null())?;
    Some(path.iter().fold(value, |value, key| value.entry(key)))
}
