//! The dialects, tested through `encode`. That needs the lint crate, so these tests stand outside this one.

#![expect(clippy::unwrap_used, reason = "a test should fail here")]

mod agents;
mod bedrock;
mod decoding;
mod encoding;
mod messages;
mod recordings;
mod sdks;
mod settings;
mod streams;

use toolroom_model::conversation::Reply;

use toolroom_dialect::{Failure, Stream};
use toolroom_model::catalog::Dialect;

fn streamed<T: ToString>(dialect: Dialect, events: impl IntoIterator<Item = T>) -> Result<Reply, Failure> {
    let mut stream = Stream::new(dialect);
    events.into_iter().try_for_each(|event| stream.push(&event.to_string()))?;
    stream.finish()
}
