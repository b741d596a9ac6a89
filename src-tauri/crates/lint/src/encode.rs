//! The one place where a request is built: the lint rules convert its tools, and its dialect writes the body.

use toolroom_dialect::{Counting, Encoded, Outline};
use toolroom_json::Error;
use toolroom_model::request::Request;

/// The exact body to send. The wire view, sending and export all read this.
pub fn encode(request: &Request) -> Encoded {
    toolroom_dialect::encode(request, crate::conversion(request))
}

/// Only the list of tools in that body.
pub fn encode_tools(request: &Request) -> Encoded {
    toolroom_dialect::encode_tools(request, crate::conversion(request))
}

/// The components of that body, from the same encoder. Token counts read this, since it takes no longer for
/// a large result than for a small one.
pub fn outline(request: &Request) -> Outline {
    toolroom_dialect::outline(request, crate::conversion(request))
}

/// The request as its provider's count endpoint takes it.
pub fn counting(request: &Request) -> Result<Counting, Error> {
    let setup = Counting::setup_for(request.setup)?;
    Counting::of(&setup, encode(&Request { setup: &setup, ..*request }))
}
