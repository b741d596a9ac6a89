//! The copy of a reply that is read while the reply itself goes on to the agent.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::header::HeaderMap;
use hyper::http::response;
use parking_lot::Mutex;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use toolroom_capture::compression::decompressed;
use toolroom_capture::recording::{Author, Response};
use toolroom_json::{Error, Json, limits};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;
use toolroom_model::secret::{Blanked, Secrets};

use super::body::{Body, Failed, boxed, encoding};
use super::responses::Canned;
use super::{Event, RequestId, Shared};
use crate::tasks;

/// What is known of the request that a response answers.
pub(super) struct Asked {
    pub(super) id: RequestId,
    /// Absent unless it asks for a model's reply.
    pub(super) key: Option<u64>,
    pub(super) dialect: Dialect,
    pub(super) secrets: Secrets,
    /// Shared with the request, which puts the secrets back into an edit of this reply.
    pub(super) blanked: Arc<OnceLock<Blanked>>,
}

pub(super) struct Capture {
    pub(super) asked: Asked,
    status: u16,
    headers: HeaderMap,
    author: Author,
    /// Absent once the reply is reported.
    bytes: Mutex<Option<Vec<u8>>>,
    events: UnboundedSender<Event>,
}

/// Reports the capture when the body that it is a copy of ends or is dropped.
struct Passing(Arc<Capture>, Arc<Shared>);

impl Capture {
    pub(super) fn new(shared: &Shared, asked: Asked, head: &response::Parts) -> Self {
        Self {
            asked,
            status: head.status.as_u16(),
            headers: head.headers.clone(),
            author: head.extensions.get().copied().unwrap_or_default(),
            bytes: Mutex::new(Some(Vec::new())),
            events: shared.events.clone(),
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
        let report = move || {
            let blanked = self.reply_in(&whole).and_then(|reply| self.asked.secrets.blank_within(reply).ok());
            self.asked.blanked.get_or_init(|| blanked.map(|(_, blanked)| blanked).unwrap_or_default());
            self.report(&whole, Some(release));
        };
        tasks::blocking(report).await?;
        Ok(released.await?)
    }

    pub(super) fn report_if_whole(&self) {
        let is_whole = |bytes: &mut Vec<u8>| match self.asked.key {
            Some(_) => self.reply_in(bytes).is_some(),
            None => {
                self.decoded(bytes).is_ok_and(|body| Json::parse(&String::from_utf8_lossy(&body)).is_ok())
            }
        };
        let mut bytes = self.bytes.lock();
        bytes.take_if(is_whole).into_iter().for_each(|bytes| self.report(&bytes, None));
    }

    fn report(&self, bytes: &[u8], release: Option<oneshot::Sender<Option<Canned>>>) {
        let Asked { id, dialect, secrets, .. } = &self.asked;
        let headers =
            self.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let response = match self.decoded(bytes) {
            Ok(body) => Response::new(self.status, headers, &body, secrets).by(self.author),
            Err(why) => {
                Canned::error(*dialect, 502, &format!("The reply was not read. {why}")).in_place_of_response()
            }
        };
        drop(self.events.send(Event::Reply { id: *id, response, release }));
    }

    fn decoded(&self, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        decompressed(bytes, &encoding(&self.headers))
    }

    /// With its secrets, if it is whole.
    fn reply_in(&self, bytes: &[u8]) -> Option<Reply> {
        let body = self.decoded(bytes).ok()?;
        toolroom_dialect::Response::read(self.asked.dialect, self.status, &body, |text| text).outcome.ok()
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
            bytes.take().into_iter().for_each(|bytes| capture.report(&bytes, None));
            shared.captures.lock().retain(|other| !Arc::ptr_eq(other, &capture));
        });
    }
}
