//! Cuts the body of a streamed reply into its events, whether it is arriving or was saved.

use bytes::Bytes;
use futures_util::future::Either;
use futures_util::{Stream, StreamExt};
use sse_stream::SseByteStream;

use crate::{Failure, frames};

/// How the events of a stream are parted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    ServerSent,
    /// AWS's binary frames.
    Aws,
}

impl Framing {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::ServerSent => "text/event-stream",
            Self::Aws => "application/vnd.amazon.eventstream",
        }
    }

    /// The framing that a `Content-Type` header names. A plain reply has none.
    pub fn named(content_type: &[u8]) -> Option<Self> {
        [Self::ServerSent, Self::Aws]
            .into_iter()
            .find(|framing| content_type.starts_with(framing.media_type().as_bytes()))
    }

    /// The framing of a body that was kept without its headers.
    pub fn of_body(body: &[u8]) -> Option<Self> {
        // A frame starts with its length in four bytes, of which the first two are zero in a stream's first frame.
        if body.starts_with(&[0, 0]) {
            return Some(Self::Aws);
        }
        // No line of a JSON text can start like this.
        let mut lines = body.trim_ascii_start().split(|&byte| matches!(byte, b'\n' | b'\r'));
        lines.any(|line| line.starts_with(b"data:")).then_some(Self::ServerSent)
    }

    /// The data of each event in `chunks`, as [`crate::Stream::push`] takes it.
    pub fn events(
        self,
        chunks: impl Stream<Item = Result<Bytes, Failure>>,
    ) -> impl Stream<Item = Result<String, Failure>> {
        match self {
            Self::ServerSent => Either::Left(server_sent(chunks)),
            Self::Aws => Either::Right(frames::events(chunks)),
        }
    }
}

fn server_sent(
    chunks: impl Stream<Item = Result<Bytes, Failure>>,
) -> impl Stream<Item = Result<String, Failure>> {
    // An event ends at a blank line, which some servers and most saved files leave off the last one.
    let closing = futures_util::stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
    SseByteStream::new(chunks.chain(closing)).map(|event| match event {
        Ok(event) => Ok(event.data.unwrap_or_default()),
        Err(sse_stream::Error::Body(cause)) => Err(Failure::new(cause.to_string(), "")),
        Err(error) => Err(Failure::malformed_stream(error)),
    })
}
