//! Responses that the proxy writes itself.

use std::time::{SystemTime, UNIX_EPOCH};

use http_body_util::Full;
use hyper::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use toolroom_capture::agent::Received;
use toolroom_dialect::Written;
use toolroom_json::{Error, Json};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use super::body::{Body, boxed};

pub struct Canned {
    status: u16,
    media_type: &'static str,
    body: Vec<u8>,
}

impl Canned {
    pub fn error(dialect: Dialect, status: u16, message: &str) -> Self {
        Self {
            status,
            media_type: "application/json",
            body: toolroom_dialect::error_body(dialect, status, message).into(),
        }
    }

    /// AWS's SDKs take an error's kind from a header, and its message from the top of the body.
    pub(super) fn into_bedrocks(self) -> Response<Body> {
        let kind = match self.status {
            ..400 => return self.into(),
            403 => "AccessDeniedException",
            404 => "ResourceNotFoundException",
            429 => "ThrottlingException",
            500.. => "ServiceUnavailableException",
            _ => "ValidationException",
        };
        let body = Json::parse(&String::from_utf8_lossy(&self.body)).unwrap_or_default();
        let nested = body["error"]["message"].as_str();
        let mut response = Response::from(
            nested.map(|message| Self::error(Dialect::BedrockConverse, self.status, message)).unwrap_or(self),
        );
        response.headers_mut().entry("x-amzn-errortype").or_insert(HeaderValue::from_static(kind));
        response
    }
}

/// `reply` as the agent asked for it, and the id by which the agent may refer to it.
pub fn answer(received: &Received, reply: &Reply) -> Result<(Canned, Option<String>), Error> {
    let created = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
    let (Written { media_type, body }, id) =
        received.answer(reply, &format!("{:024x}", fastrand::u128(..1 << 96)), created)?;
    Ok((Canned { status: 200, media_type, body }, id))
}

impl From<Canned> for Response<Body> {
    fn from(Canned { status, media_type, body }: Canned) -> Self {
        let mut response = Self::new(boxed(Full::new(body.into())));
        *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        if response.status() == StatusCode::TOO_MANY_REQUESTS {
            response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}
