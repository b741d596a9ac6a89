//! A dialect's part of the exported programs.

use toolroom_json::Json;

/// The templates are in the dialect's `code` folder. Each extends the template of its language in
/// `export/templates`, and fills the blocks that it leaves empty.
pub struct Code {
    pub python: &'static str,
    pub typescript: &'static str,
    pub rust: &'static str,
    pub curl: &'static str,
    /// The fields of the body that the program fills in itself, with the history.
    pub history_fields: &'static [&'static str],
    /// The headers that the provider's SDK has to be given, since it does not add them by itself.
    pub sdk_headers: &'static [&'static str],
    /// Turns a body and a model into the arguments of the SDK's method, if those differ from the body.
    pub sdk_request: Option<fn(&Json, &str) -> Json>,
}

/// The [`Code`] with the templates in the `code` folder beside the calling file. The other fields are empty.
macro_rules! templates {
    () => {
        $crate::Code {
            python: include_str!("code/python.jinja"),
            typescript: include_str!("code/typescript.jinja"),
            rust: include_str!("code/rust.jinja"),
            curl: include_str!("code/curl.jinja"),
            history_fields: &[],
            sdk_headers: &[],
            sdk_request: None,
        }
    };
}

pub(crate) use templates;
