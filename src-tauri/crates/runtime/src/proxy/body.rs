//! Bodies on their way through the proxy.

use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use bytes::{Bytes, BytesMut};
use futures_util::{FutureExt, StreamExt, stream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::body::{Frame, SizeHint};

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
pub(super) fn coalesced(body: Body) -> Body {
    boxed(Coalesced { body, joined: BytesMut::new(), has_yielded: false, last: None })
}

type Next = Option<Result<Frame<Bytes>, Failed>>;

struct Coalesced {
    body: Body,
    joined: BytesMut,
    /// The upstream's connection has had its turn since the last piece.
    has_yielded: bool,
    /// The end, the error or the trailers that come after `joined`.
    last: Option<Next>,
}

impl hyper::body::Body for Coalesced {
    type Data = Bytes;
    type Error = Failed;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context) -> Poll<Next> {
        let this = self.get_mut();
        while this.last.is_none() && this.joined.len() < JOINED_BYTES {
            match Pin::new(&mut this.body).poll_frame(context) {
                Poll::Ready(Some(Ok(frame))) if frame.is_data() => {
                    this.joined.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
                    this.has_yielded = false;
                }
                Poll::Ready(last) => this.last = Some(last),
                Poll::Pending if this.joined.is_empty() => return Poll::Pending,
                Poll::Pending if this.has_yielded => break,
                Poll::Pending => return this.yield_turn(context),
            }
        }
        if !this.joined.is_empty() {
            this.has_yielded = false;
            return Poll::Ready(Some(Ok(Frame::data(this.joined.split().freeze()))));
        }
        // At an error the server drops what it has not written yet.
        if matches!(this.last, Some(Some(Err(_)))) && !this.has_yielded {
            return this.yield_turn(context);
        }
        Poll::Ready(this.last.take().flatten())
    }

    fn size_hint(&self) -> SizeHint {
        if self.joined.is_empty() { self.body.size_hint() } else { SizeHint::new() }
    }
}

impl Coalesced {
    /// The upstream's connection is another task, which hands over one piece in each of its turns. This asks to be
    /// polled again once every task that is ready has run.
    fn yield_turn(&mut self, context: &mut Context) -> Poll<Next> {
        self.has_yielded = true;
        pin!(tokio::task::yield_now()).poll_unpin(context).map(|()| None)
    }
}
