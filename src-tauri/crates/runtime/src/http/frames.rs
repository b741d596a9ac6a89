//! Reads and writes AWS's binary event stream.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder, write_message_to};
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use bytes::{Bytes, BytesMut};
use futures_util::{Stream, TryStreamExt};
use serde_json::json;
use toolroom_dialect::Failure;
use toolroom_json::Error;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use super::{RequestProgress, failure};
use crate::keys::Key;

pub(crate) const MEDIA_TYPE: &str = "application/vnd.amazon.eventstream";

/// A frame starts with its length in four bytes, of which the first two are zero in a stream's first frame.
pub(super) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0, 0])
}

pub(super) async fn read(
    chunks: impl Stream<Item = Result<Bytes, Failure>>,
    dialect: Dialect,
    key: &Key,
    progress: &RequestProgress,
) -> Result<Reply, Failure> {
    let (mut chunks, mut decoder, mut buffer) =
        (std::pin::pin!(chunks), MessageFrameDecoder::new(), BytesMut::new());
    while let Some(chunk) = chunks.try_next().await? {
        buffer.extend_from_slice(&chunk);
        while let Some(event) = next_event(&mut decoder, &mut buffer)? {
            progress
                .stream
                .lock()
                .get_or_insert_with(|| toolroom_dialect::Stream::new(dialect))
                .push(&key.hide_in(event))?;
            (progress.changed)();
        }
    }
    progress.stream.lock().get_or_insert_with(|| toolroom_dialect::Stream::new(dialect)).finish()
}

/// The next whole frame as JSON: its payload under its type, or under `error` if it is an exception.
fn next_event(decoder: &mut MessageFrameDecoder, buffer: &mut BytesMut) -> Result<Option<String>, Failure> {
    let frame = decoder
        .decode_frame(buffer)
        .map_err(|error| failure(format!("The event stream is malformed: {error}")))?;
    let DecodedFrame::Complete(message) = frame else { return Ok(None) };
    let header = |name: &str| {
        let found = message.headers().iter().find(|header| header.name().as_str() == name)?;
        Some(found.value().as_string().ok()?.as_str())
    };
    let payload = String::from_utf8_lossy(message.payload());
    Ok(Some(match header(":message-type") {
        Some("error") => {
            json!({"error": header(":error-message").unwrap_or("The stream failed")}).to_string()
        }
        Some("exception") => {
            format!(r#"{{"type": {}, "error": {payload}}}"#, json!(header(":exception-type")))
        }
        _ => format!("{{{}: {payload}}}", json!(header(":event-type").unwrap_or_default())),
    }))
}

/// One frame for each event, which is given as its type and its payload.
pub(crate) fn write(events: Vec<(String, String)>) -> Result<Vec<u8>, Error> {
    let header = |name, value: String| Header::new(name, HeaderValue::String(value.into()));
    let mut frames = Vec::new();
    for (kind, payload) in events {
        let message = Message::new(payload)
            .add_header(header(":message-type", "event".to_owned()))
            .add_header(header(":event-type", kind))
            .add_header(header(":content-type", "application/json".to_owned()));
        write_message_to(&message, &mut frames).map_err(|error| {
            Error::new(format!("The reply cannot be written as an event stream: {error}"))
        })?;
    }
    Ok(frames)
}
