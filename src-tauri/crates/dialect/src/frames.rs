//! Reads and writes AWS's binary event stream.

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder, read_message_from, write_message_to};
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::{Bytes, BytesMut};
use futures_util::{Stream, TryStreamExt};
use serde_json::json;
use toolroom_json::{Error, Json};

use crate::Failure;

/// The type of a frame that wraps an event in the model's own dialect.
const CHUNK: &str = "chunk";

pub(crate) fn events(
    chunks: impl Stream<Item = Result<Bytes, Failure>>,
) -> impl Stream<Item = Result<String, Failure>> {
    let mut decoder = MessageFrameDecoder::new();
    let mut buffer = BytesMut::new();
    let events_in = move |chunk: Bytes| {
        buffer.extend_from_slice(&chunk);
        let mut events = Vec::new();
        while !events.last().is_some_and(Result::is_err)
            && let Some(event) = next_event(&mut decoder, &mut buffer).transpose()
        {
            events.push(event);
        }
        futures_util::stream::iter(events)
    };
    chunks.map_ok(events_in).try_flatten()
}

/// The next whole frame as JSON: its payload under its type, or under `error` if it is an exception.
fn next_event(decoder: &mut MessageFrameDecoder, buffer: &mut BytesMut) -> Result<Option<String>, Failure> {
    let frame = decoder.decode_frame(buffer).map_err(Failure::malformed_stream)?;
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
        _ if header(":event-type") == Some(CHUNK) => unwrapped(&payload)?,
        _ => format!("{{{}: {payload}}}", json!(header(":event-type").unwrap_or_default())),
    }))
}

fn unwrapped(chunk: &str) -> Result<String, Failure> {
    let chunk = Json::parse(chunk).map_err(Failure::malformed_stream)?;
    let event = BASE64_STANDARD.decode(chunk["bytes"].text()).map_err(Failure::malformed_stream)?;
    Ok(String::from_utf8_lossy(&event).into_owned())
}

/// The type and the payload of the frame that wraps `event`.
pub(crate) fn chunk(event: &Json) -> (String, String) {
    (CHUNK.to_owned(), json!({"bytes": BASE64_STANDARD.encode(event.compact())}).to_string())
}

/// One frame for each event, which is given as its type and its payload.
pub(crate) fn write(events: impl Iterator<Item = (String, String)>) -> Result<Vec<u8>, Error> {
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

/// Gives `edit` the JSON of each whole frame, and writes the frames again if it changes any.
pub(crate) fn rewrite(mut body: &[u8], edit: impl FnOnce(&[&str]) -> Option<Vec<String>>) -> Option<Vec<u8>> {
    let (mut messages, mut rest) = (Vec::new(), body);
    while let Ok(message) = read_message_from(&mut body) {
        let payload = String::from_utf8_lossy(message.payload()).into_owned();
        let event = unwrapped(&payload).ok().filter(|event| !event.is_empty());
        messages.push((message, event.is_some(), event.unwrap_or(payload)));
        rest = body;
    }
    let edited = edit(&Vec::from_iter(messages.iter().map(|(.., text)| text.as_str())))?;
    let mut frames = Vec::new();
    for ((message, is_wrapped, _), text) in messages.iter().zip(edited) {
        let payload =
            if *is_wrapped { json!({"bytes": BASE64_STANDARD.encode(text)}).to_string() } else { text };
        write_message_to(&Message::new_from_parts(message.headers().to_vec(), payload), &mut frames).ok()?;
    }
    Some([&frames, rest].concat())
}
