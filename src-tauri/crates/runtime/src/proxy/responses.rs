//! Responses that the proxy writes itself.

use std::time::{SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Response, StatusCode};
use toolroom_capture::agent::Received;
use toolroom_dialect::Written;
use toolroom_json::Error;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

pub(super) type Failed = Box<dyn std::error::Error + Send + Sync>;
pub(super) type Body = UnsyncBoxBody<Bytes, Failed>;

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

pub(super) fn boxed(
    body: impl hyper::body::Body<Data = Bytes, Error: Into<Failed>> + Send + 'static,
) -> Body {
    body.map_err(Into::into).boxed_unsync()
}
