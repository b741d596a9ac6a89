//! The copy of a reply that is read while the reply itself goes on to the agent.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::http::response;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use toolroom_dialect::{Failure, Response};
use toolroom_json::{Error, limits};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Reply, Stop};
use toolroom_model::secret::{Blanked, Secrets};

use super::body::{Body, Failed, boxed};
use super::compression::{decompressed, encoding};
use super::responses::Canned;
use super::{Event, RequestId, Shared};
use crate::tasks;

pub(super) struct Capture {
    id: RequestId,
    /// The key of the request that it answers.
    pub(super) key: u64,
    dialect: Dialect,
    status: u16,
    encoding: String,
    secrets: Secrets,
    /// Shared with the request, which puts the secrets back into an edit of this reply.
    blanked: Arc<OnceLock<Blanked>>,
    /// Absent once the reply is reported.
    bytes: Mutex<Option<Vec<u8>>>,
    events: UnboundedSender<Event>,
}

/// Reports the capture when the body that it is a copy of ends or is dropped.
struct Passing(Arc<Capture>, Arc<Shared>);

impl Capture {
    pub(super) fn new(
        shared: &Shared,
        id: RequestId,
        key: u64,
        dialect: Dialect,
        head: &response::Parts,
        secrets: Secrets,
        blanked: Arc<OnceLock<Blanked>>,
    ) -> Self {
        let (status, encoding, events) =
            (head.status.as_u16(), encoding(&head.headers), shared.events.clone());
        Self {
            id,
            key,
            dialect,
            status,
            encoding,
            secrets,
            blanked,
            bytes: Mutex::new(Some(Vec::new())),
            events,
        }
    }

    /// Gives `body` back, so that each piece is copied as it passes. Reading the copy waits until the end.
    pub(super) fn tee(self, body: Body, shared: Arc<Shared>) -> Body {
        let passing = Passing(Arc::new(self), shared);
        passing.1.captures.lock().push(passing.0.clone());
        boxed(body.map_frame(move |frame| {
            passing.copy(frame.data_ref().map_or(&[], |data| data));
            frame
        }))
    }

    /// Reports a reply that the agent has not got yet, and waits for what to send in its place, if anything.
    pub(super) async fn hold(self, whole: Bytes) -> Result<Option<Canned>, Failed> {
        let (release, released) = oneshot::channel();
        tasks::blocking(move || self.report(self.decode(&whole), Some(release))).await?;
        Ok(released.await?)
    }

    pub(super) fn report_if_whole(&self) {
        let mut bytes = self.bytes.lock();
        if let Some(decoded) =
            bytes.as_deref().map(|bytes| self.decode(bytes)).filter(|(reply, _)| reply.stop != Stop::Failed)
        {
            *bytes = None;
            self.report(decoded, None);
        }
    }

    fn report(
        &self,
        (reply, provider_id): (Reply, Option<String>),
        release: Option<oneshot::Sender<Option<Canned>>>,
    ) {
        drop(self.events.send(Event::Reply { id: self.id, reply: Box::new(reply), provider_id, release }));
    }

    fn decode(&self, bytes: &[u8]) -> (Reply, Option<String>) {
        let unread = |why: Error| {
            Response::failed(self.dialect, Failure::new(format!("The reply was not read. {why}"), ""))
        };
        // A stream has a secret in pieces, so a reply is blanked once it is whole. An error is blanked before that,
        // since it may be cut short.
        let blank =
            |text: String| if self.status < 300 { text } else { self.secrets.blank(text).into_owned() };
        let response = decompressed(bytes, &self.encoding)
            .map_or_else(unread, |body| Response::read(self.dialect, self.status, &body, blank));
        let id = response.id.clone();
        match self.secrets.blank_within(response.into_reply()) {
            Ok((reply, blanked)) => {
                self.blanked.get_or_init(|| blanked);
                (reply, id)
            }
            Err(why) => (unread(why).into_reply(), None),
        }
    }
}

impl Passing {
    fn copy(&self, data: &[u8]) {
        // One piece past the limit is enough for the reading to say that it was passed.
        if let Some(bytes) = self.0.bytes.lock().as_mut().filter(|bytes| bytes.len() <= limits::REPLY_BYTES) {
            bytes.extend_from_slice(data);
            if let Err(why) = limits::check_size("It", bytes.len(), limits::REPLY_BYTES) {
                self.1.note(format!("A reply passed on, and is not recorded or paused. {why}."));
            }
        }
    }
}

impl Drop for Passing {
    fn drop(&mut self) {
        let (capture, shared) = (self.0.clone(), self.1.clone());
        self.1.workers.spawn_blocking(move || {
            // The lock is held until the event is sent, so that a request that waits for it comes after.
            let mut bytes = capture.bytes.lock();
            bytes.take().into_iter().for_each(|bytes| capture.report(capture.decode(&bytes), None));
            shared.captures.lock().retain(|other| !Arc::ptr_eq(other, &capture));
        });
    }
}
