//! What OpenAI's two dialects share.

use toolroom_json::{Json, object};

pub(crate) fn error(status: u16, message: &str) -> Json {
    let (kind, code) = match status {
        429 => ("requests", Some("rate_limit_exceeded")),
        500.. => ("server_error", None),
        _ => ("invalid_request_error", None),
    };
    object! {"error": object! {"message": message, "type": kind, "code": code}}
}
