//! Responses that the proxy writes itself.

use std::time::{SystemTime, UNIX_EPOCH};

use http_body_util::Full;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use toolroom_capture::agent::Received;
use toolroom_capture::recording::{self, Author};
use toolroom_dialect::Written;
use toolroom_json::{Error, Json};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use super::body::{Body, boxed};

pub struct Canned(recording::Response);

impl Canned {
    pub fn error(dialect: Dialect, status: u16, message: &str) -> Self {
        Self::of(status, "application/json", toolroom_dialect::error_body(dialect, status, message).into())
    }

    fn of(status: u16, media_type: &str, body: Vec<u8>) -> Self {
        let headers = [(CONTENT_TYPE.to_string(), media_type.to_owned())].into();
        Self(recording::Response { status, headers, body, author: Author::Toolroom })
    }

    pub fn body(&self) -> &[u8] {
        &self.0.body
    }

    /// The copy to record, where the user has given this in answer to `received`.
    pub fn for_recording(&self, received: &Received) -> recording::Response {
        let recording::Response { status, headers, body, .. } = &self.0;
        let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        recording::Response::new(*status, headers, body, received.secrets()).by(Author::User)
    }

    /// As the response of an exchange whose own could not be kept.
    pub(super) fn in_place_of_response(self) -> recording::Response {
        self.0
    }

    /// AWS's SDKs take an error's kind from a header, and its message from the top of the body.
    pub(super) fn into_bedrocks(self) -> Response<Body> {
        let kind = match self.0.status {
            _ if self.0.author == Author::Provider => return self.into(),
            ..400 => return self.into(),
            403 => "AccessDeniedException",
            404 => "ResourceNotFoundException",
            429 => "ThrottlingException",
            500.. => "ServiceUnavailableException",
            _ => "ValidationException",
        };
        let body = Json::parse(&String::from_utf8_lossy(&self.0.body)).unwrap_or_default();
        let nested = body["error"]["message"].as_str();
        let mut response = Response::from(
            nested
                .map(|message| Self::error(Dialect::BedrockConverse, self.0.status, message))
                .unwrap_or(self),
        );
        response.headers_mut().entry("x-amzn-errortype").or_insert(HeaderValue::from_static(kind));
        response
    }
}

/// `reply` as the agent asked for it, and the id by which the agent may refer to it.
pub fn answer(received: &Received, reply: &Reply) -> Result<(Canned, Option<String>), Error> {
    let (id, created) = fresh_identity();
    let (Written { media_type, body }, id) = received.answer(reply, &id, created)?;
    Ok((Canned::of(200, media_type, body), id))
}

/// An id for a reply that Toolroom writes, and its time in seconds since 1970.
pub(crate) fn fresh_identity() -> (String, u64) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    (format!("{:024x}", fastrand::u128(..1 << 96)), now)
}

impl From<recording::Response> for Canned {
    fn from(response: recording::Response) -> Self {
        Self(response)
    }
}

impl From<Canned> for Response<Body> {
    fn from(Canned(recording::Response { status, headers, body, .. }): Canned) -> Self {
        let mut response = Self::new(boxed(Full::new(body.into())));
        *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let header = |(name, value): (String, String)| {
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
        };
        response.headers_mut().extend(headers.into_iter().filter_map(header));
        if response.status() == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
