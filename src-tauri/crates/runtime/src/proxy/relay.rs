//! The way of one request through the proxy.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap};
use hyper::http::request::Parts;
use hyper::{Method, Request, Response};
use tokio::sync::oneshot;
use toolroom_capture::agent::{Received, Route};
use toolroom_capture::compression::decompressed;
use toolroom_capture::recording::{self, Author};
use toolroom_json::{Error, limits};
use toolroom_model::catalog::Dialect;
use toolroom_model::secret::{self, Credential, Secrets};

use super::body::{Body, Failed, Read, boxed, coalesced, encoding, read_up_to};
use super::capture::{Asked, Capture};
use super::responses::Canned;
use super::{Decision, Event, RequestId, Shared};
use crate::{http, tasks};

/// These describe one connection and not the message, so a proxy does not pass them on.
const HOP_BY_HOP: [&str; 10] = [
    "connection",
    "expect",
    "host",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// A request that is known to be on one of the routes.
struct Routed {
    shared: Arc<Shared>,
    head: Parts,
    route: Route,
    /// Its path and query after the route's own.
    rest: String,
    /// Errors are written in this.
    dialect: Dialect,
    credentials: Vec<Credential>,
}

/// The copy of a request that is recorded.
struct Arrived {
    request: recording::Request,
    received: Option<Box<Received>>,
    secrets: Secrets,
}

/// Tells of an agent that left, unless it is disarmed. The server drops a request's future when that happens.
struct Waiting(Option<(Arc<Shared>, RequestId)>);

pub(super) async fn handle(
    shared: Arc<Shared>,
    request: Request<Incoming>,
) -> Result<Response<Body>, Failed> {
    let (head, body) = request.into_parts();
    let routed = match Routed::of(shared, head) {
        Ok(routed) => routed,
        Err(refusal) => return Ok(refusal.into()),
    };
    if routed
        .head
        .headers
        .get(header::UPGRADE)
        .is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"))
    {
        // At this status Codex turns to HTTP at once, and at any other it tries again.
        let why = "Toolroom's proxy passes on no WebSocket, so the agent must use HTTP";
        drop(routed.shared.events.send(websocket_event(&routed.rest, format!("{why}."))));
        return Ok(routed.respond(Canned::error(routed.dialect, 426, why)));
    }
    let bytes = match read_up_to(boxed(body), limits::REQUEST_BYTES).await? {
        Read::Whole(bytes) => bytes,
        Read::Unread(body) => {
            let why = format!("It is over the limit of {} MiB", limits::REQUEST_BYTES >> 20);
            return Ok(routed.pass(reqwest::Body::wrap_stream(body.into_data_stream()), &why).await);
        }
    };
    match routed.read(bytes.clone()).await {
        Ok(arrived) => routed.exchange(arrived, bytes).await,
        Err(why) => Ok(routed.pass(bytes.into(), &why.to_string()).await),
    }
}

/// A model's reply can be asked for again over HTTP, so nothing is lost yet. A realtime session has no other way.
fn websocket_event(path: &str, note: String) -> Event {
    if Received::dialect_at(path).is_some() { Event::Note { note } } else { Event::Unrecorded { note } }
}

impl Routed {
    fn of(shared: Arc<Shared>, head: Parts) -> Result<Self, Canned> {
        // A web page can send requests to this machine, and can make a name of its own lead here.
        let own_hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", shared.port));
        // HTTP/2 has it in the address.
        let host = head
            .uri
            .authority()
            .map(|host| host.as_str())
            .or_else(|| head.headers.get(header::HOST)?.to_str().ok());
        let is_own_host = host.is_some_and(|host| own_hosts.iter().any(|own| host == own));
        if !is_own_host || head.headers.contains_key(header::ORIGIN) {
            return Err(Canned::error(
                Dialect::DEFAULT,
                403,
                "Toolroom's proxy takes no requests from a web page",
            ));
        }
        let path = head.uri.path_and_query().and_then(|path| path.as_str().strip_prefix(&shared.secret_path));
        let on_route = |route: &Route| {
            let rest = path?
                .strip_prefix(&route.path)
                .filter(|rest| rest.is_empty() || rest.starts_with(['/', '?']))?;
            Some((route.clone(), rest.to_owned()))
        };
        let found = shared.routes.lock().iter().find_map(on_route);
        let Some((route, rest)) = found else {
            return Err(Canned::error(
                Dialect::DEFAULT,
                404,
                "This is not an address of Toolroom's proxy. Copy its variables again",
            ));
        };
        let dialect = Received::dialect_at(&rest).unwrap_or(route.host.dialects[0]);
        let headers =
            head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let credentials = secret::credentials(headers, &rest);
        Ok(Self { shared, head, route, rest, dialect, credentials })
    }

    fn secrets(&self) -> Secrets {
        self.shared.secrets.clone().with(self.credentials.iter().map(|credential| &credential.value))
    }

    fn respond(&self, canned: Canned) -> Response<Body> {
        let is_bedrocks_own = self.dialect == Dialect::BedrockConverse || self.rest.starts_with("/model/");
        if is_bedrocks_own { canned.into_bedrocks() } else { canned.into() }
    }

    /// Tells both the agent and the user.
    fn refuse(&self, status: u16, why: &str) -> Response<Body> {
        self.shared.note(format!("{why}."));
        let mut response = self.respond(Canned::error(self.dialect, status, why));
        response.extensions_mut().insert(Author::Toolroom);
        response
    }

    /// Its method and its path, without the query.
    fn name(&self) -> String {
        format!("{} {}", self.head.method, self.rest.split('?').next().unwrap_or_default())
    }

    async fn read(&self, bytes: Bytes) -> Result<Arrived, Error> {
        let (mut secrets, name, encoding) = (self.secrets(), self.name(), self::encoding(&self.head.headers));
        let (shared, route, method, rest) =
            (self.shared.clone(), self.route.clone(), self.head.method.clone(), self.rest.clone());
        let read = move || {
            let body = decompressed(&bytes, &encoding)?;
            let request = recording::Request::new(&route, method.as_str(), &rest, &body, &mut secrets);
            let asks_a_model = method == Method::POST && Received::dialect_at(&rest).is_some();
            let received = asks_a_model.then(|| {
                Received::read(&rest, &crate::files::decode(&body)?, secrets.clone(), &shared.models)
            });
            let unread = |why| shared.note(format!("{name} cannot be paused or played. {why}."));
            let received = received.and_then(|received| received.map_err(unread).ok());
            // An agent can go on from a response before the end of that response is seen here.
            let previous = received
                .as_ref()
                .filter(|one| one.request.follows.is_none())
                .map(|one| one.request.previous_key());
            let may_precede = |capture: &&Arc<Capture>| {
                previous.is_none_or(|key| key.is_some() && key == capture.asked.key)
            };
            let captures = shared.captures.lock().clone();
            captures.iter().filter(may_precede).for_each(|capture| capture.report_if_whole());
            Ok(Arrived { request, received: received.map(Box::new), secrets })
        };
        tasks::blocking(read).await.flatten()
    }

    /// Forwards a request that is not recorded.
    async fn pass(&self, body: reqwest::Body, why: &str) -> Response<Body> {
        let note = format!("{} is not recorded. {why}.", self.name());
        drop(self.shared.events.send(Event::Unrecorded { note }));
        self.forward(self.head.headers.clone(), body).await
    }

    async fn exchange(
        self,
        Arrived { request, received, secrets }: Arrived,
        bytes: Bytes,
    ) -> Result<Response<Body>, Failed> {
        let id = self.shared.requests.fetch_add(1, Ordering::Relaxed);
        let key = received.as_ref().map(|received| received.request.key());
        let blanked = received.as_ref().map(|received| received.blanked_in_reply.clone()).unwrap_or_default();
        let asked = Asked { id, key, dialect: self.dialect, secrets, blanked };
        let ((decide, decided), mut waiting) = (oneshot::channel(), Waiting(Some((self.shared.clone(), id))));
        drop(self.shared.events.send(Event::Request { id, request, received, decide }));
        let (body, hold) = match decided.await? {
            Decision::Forward { body, hold } => (body, hold),
            Decision::Respond(canned) => {
                waiting.0 = None;
                return Ok(self.respond(canned));
            }
        };
        let mut headers = self.head.headers.clone();
        if body.is_some() {
            headers.remove(header::CONTENT_ENCODING);
            headers.remove(header::CONTENT_LENGTH);
        }
        let (head, body) = self.forward(headers, body.map_or(bytes, Bytes::from).into()).await.into_parts();
        let capture = Capture::new(&self.shared, asked, &head);
        let read = if hold { read_up_to(body, limits::REPLY_BYTES).await? } else { Read::Unread(body) };
        let response = match read {
            Read::Unread(body) => Response::from_parts(head, capture.tee(body, self.shared.clone())),
            Read::Whole(whole) => match capture.hold(whole.clone()).await? {
                Some(replacement) => self.respond(replacement),
                None => Response::from_parts(head, boxed(Full::new(whole))),
            },
        };
        waiting.0 = None;
        Ok(response)
    }

    /// Sends the request to its route's upstream, if it may go there. A redirect goes back to the agent and is not followed.
    async fn forward(&self, headers: HeaderMap, body: reqwest::Body) -> Response<Body> {
        let target = match self.route.target(&self.rest, &self.credentials) {
            Ok(target) => target,
            Err(why) => return self.refuse(400, &why.to_string()),
        };
        Route::caution(&self.credentials).into_iter().for_each(|note| self.shared.note(note));
        let send = async {
            let url = reqwest::Url::parse(&target).map_err(|error| error.to_string())?;
            let client = self.shared.clients.reaching(&url).map_err(|failure| failure.message)?;
            let request =
                client.request(self.head.method.clone(), url).headers(end_to_end(headers)).body(body);
            // The address is left out of the error, since its query may hold a key.
            request.send().await.map_err(|error| http::describe(&error.without_url()).message)
        };
        match send.await {
            Ok(response) => {
                let (mut head, body) = Response::from(response).into_parts();
                (head.headers, head.version) = (end_to_end(head.headers), hyper::Version::HTTP_11);
                Response::from_parts(head, coalesced(boxed(body)))
            }
            Err(why) => {
                let message = format!(
                    "Toolroom's proxy could not reach the upstream for {}: {why}",
                    self.route.variable
                );
                self.refuse(502, &message)
            }
        }
    }
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let named = headers.get_all(header::CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let named: Vec<_> = named.flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()).collect();
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
    headers
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some((shared, id)) = self.0.take() {
            drop(shared.events.send(Event::Left { id }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_websocket_counts_as_missed_only_where_http_cannot_take_its_place() {
        let is_missed = |path| matches!(websocket_event(path, String::new()), Event::Unrecorded { .. });
        assert_eq!(["/responses", "/realtime?model=m"].map(is_missed), [false, true]);
    }
}
