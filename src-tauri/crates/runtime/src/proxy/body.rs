//! Bodies on their way through the proxy.

use bytes::{Bytes, BytesMut};
use futures_util::{StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::Frame;
use hyper::header::{CONTENT_ENCODING, HeaderMap};
use tokio::sync::mpsc::{self, error::SendError};

pub(super) type Failed = Box<dyn std::error::Error + Send + Sync>;
pub(super) type Body = UnsyncBoxBody<Bytes, Failed>;

/// Pieces are joined up to about this size.
const JOINED_BYTES: usize = 64 << 10;

pub(super) fn boxed(
    body: impl hyper::body::Body<Data = Bytes, Error: Into<Failed>> + Send + 'static,
) -> Body {
    body.map_err(Into::into).boxed_unsync()
}

pub(super) enum Read {
    Whole(Bytes),
    /// It is past the limit, so here it is from its start.
    Unread(Body),
}

pub(super) async fn read_up_to(mut body: Body, limit: usize) -> Result<Read, Failed> {
    let mut bytes = BytesMut::new();
    while bytes.len() <= limit {
        let Some(frame) = body.frame().await.transpose()? else { return Ok(Read::Whole(bytes.freeze())) };
        bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
    }
    let start = stream::iter([Ok(Frame::data(bytes.freeze()))]);
    Ok(Read::Unread(boxed(StreamBody::new(start.chain(BodyStream::new(body))))))
}

/// Joins the pieces that have already arrived, so that a burst of events costs one write. It waits for no others.
pub(super) fn coalesced(mut body: Body) -> Body {
    // With room for one, the server has written a piece before it meets an error, at which it drops what it holds.
    let (pieces, mut received) = mpsc::channel(1);
    tokio::spawn(async move {
        tokio::select! {
            () = pieces.closed() => {}
            _ = join_pieces(&mut body, &pieces) => {}
        }
    });
    boxed(StreamBody::new(stream::poll_fn(move |context| received.poll_recv(context))))
}

type Piece = Result<Frame<Bytes>, Failed>;

async fn join_pieces(body: &mut Body, pieces: &mpsc::Sender<Piece>) -> Result<(), SendError<Piece>> {
    let mut joined = BytesMut::new();
    loop {
        let next = tokio::select! {
            biased;
            next = body.frame(), if joined.len() < JOINED_BYTES => next,
            // The upstream's connection is another task, which hands over one piece in each of its turns. This
            // finishes once it has had a turn and had none to give.
            () = tokio::task::yield_now(), if !joined.is_empty() => {
                pieces.send(Ok(Frame::data(joined.split().freeze()))).await?;
                continue;
            }
        };
        if let Some(Ok(frame)) = &next
            && let Some(data) = frame.data_ref()
        {
            joined.extend_from_slice(data);
            continue;
        }
        // After the data come only trailers, an error or the end.
        let rest = (!joined.is_empty()).then(|| Ok(Frame::data(joined.freeze())));
        for piece in rest.into_iter().chain(next) {
            pieces.send(piece).await?;
        }
        return Ok(());
    }
}

/// How a body is compressed.
pub(super) fn encoding(headers: &HeaderMap) -> String {
    let named = headers.get(CONTENT_ENCODING).and_then(|value| value.to_str().ok());
    named.unwrap_or_default().trim().to_lowercase()
}
