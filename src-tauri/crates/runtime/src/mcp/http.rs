//! The HTTP client that rmcp is given. rmcp keeps only the fields of a tool that it knows, and reads a JSON reply
//! before anyone else can see it. So a request for the list of tools is sent from here, and its reply is kept as written.

use std::collections::HashMap;
use std::error::Error as _;
use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};
use reqwest::{Response, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::common::http_header::{EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};
use sse_stream::SseByteStream;

use super::traffic::Traffic;
use crate::http;

type Failed = StreamableHttpError<reqwest::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;
/// rmcp's type for a server-sent event, which it does not export.
type Event = <<BoxedSseResponse as Stream>::Item as IntoIterator>::Item;

#[derive(Clone)]
pub(super) struct HttpClient {
    pub(super) client: reqwest::Client,
    pub(super) traffic: Arc<Traffic>,
}

impl HttpClient {
    /// Gives nothing unless the response is a success in one of MCP's two forms.
    async fn read(&self, response: Response) -> Result<Option<StreamableHttpPostResponse>, Failed> {
        let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
        let session = header(HEADER_SESSION_ID);
        let media_type = header(CONTENT_TYPE.as_str()).unwrap_or_default().to_lowercase();
        if response.status() != StatusCode::OK {
            return Ok(None);
        }
        if media_type.starts_with(EVENT_STREAM_MIME_TYPE) {
            let events = SseByteStream::new(http::chunks(response))
                .map_ok(|own| Event { event: own.event, data: own.data, id: own.id, retry: own.retry })
                .map_err(|error| SseError::Body(error.to_string().into()));
            return Ok(Some(StreamableHttpPostResponse::Sse(self.watched(events.boxed()), session)));
        }
        if !media_type.starts_with(JSON_MIME_TYPE) {
            return Ok(None);
        }
        let body: Result<Vec<u8>, _> = http::chunks(response).map_ok(Vec::from).try_concat().await;
        let body = body.map_err(|failure| Failed::UnexpectedServerResponse(failure.message.into()))?;
        self.traffic.keep_tools(&serde_json::from_slice(&body)?);
        Ok(Some(StreamableHttpPostResponse::Json(serde_json::from_slice(&body)?, session)))
    }

    fn watched(&self, events: BoxedSseResponse) -> BoxedSseResponse {
        let traffic = self.traffic.clone();
        let watch = move |event: &Event| {
            if let Some(Ok(message)) = event.data.as_deref().map(serde_json::from_str) {
                traffic.keep_tools(&message);
            }
        };
        events.inspect_ok(watch).boxed()
    }
}

/// rmcp would leave out why a redirect was not followed.
fn explained(failed: Failed) -> Failed {
    match failed {
        Failed::Client(error) if error.is_redirect() => Failed::UnexpectedServerResponse(
            error.source().map(ToString::to_string).unwrap_or_default().into(),
        ),
        other => other,
    }
}

impl StreamableHttpClient for HttpClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Failed> {
        if let ClientJsonRpcMessage::Request(asked) = &message
            && matches!(asked.request, ClientRequest::ListToolsRequest(_))
        {
            let mut request = self.client.post(&*uri).headers(headers.clone().into_iter().collect());
            if let Some(token) = &token {
                request = request.bearer_auth(token);
            }
            if let Some(session) = &session {
                request = request.header(HEADER_SESSION_ID, &**session);
            }
            let request = request
                .header(ACCEPT, format!("{EVENT_STREAM_MIME_TYPE}, {JSON_MIME_TYPE}"))
                .header(CONTENT_TYPE, JSON_MIME_TYPE)
                .body(serde_json::to_vec(&message)?);
            if let Some(response) =
                self.read(request.send().await.map_err(Failed::Client).map_err(explained)?).await?
            {
                return Ok(response);
            }
            // A list has no effect, so it can be asked for again. rmcp knows what each failure means.
        }
        self.client.post_message(uri, message, session, token, headers).await.map_err(explained)
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Failed> {
        self.client.delete_session(uri, session, token, headers).await
    }

    /// A reply whose stream broke off arrives here.
    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, Failed> {
        Ok(self.watched(self.client.get_stream(uri, session, last_event, token, headers).await?))
    }
}
