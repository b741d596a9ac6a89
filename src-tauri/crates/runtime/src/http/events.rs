//! Reads server-sent events into a reply.

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt};
use serde::Deserialize;
use sse_stream::SseByteStream;
use toolroom_dialect::Failure;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use super::{RequestProgress, failure, frames};
use crate::files;
use crate::keys::Key;

pub(super) async fn read(
    chunks: impl Stream<Item = Result<Bytes, Failure>>,
    dialect: Dialect,
    key: &Key,
    progress: &RequestProgress,
) -> Result<Reply, Failure> {
    // An event ends at a blank line, which some servers and most saved files leave off the last one.
    let closing = futures_util::stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
    let mut events = std::pin::pin!(SseByteStream::new(chunks.chain(closing)));
    while let Some(event) = events.next().await {
        let event = event.map_err(|error| match error {
            sse_stream::Error::Body(cause) => failure(cause),
            malformed => failure(format!("The event stream is malformed: {malformed}")),
        })?;
        let data = key.hide_in(event.data.unwrap_or_default());
        progress.stream.lock().get_or_insert_with(|| toolroom_dialect::Stream::new(dialect)).push(&data)?;
        (progress.changed)();
    }
    progress.stream.lock().get_or_insert_with(|| toolroom_dialect::Stream::new(dialect)).finish()
}

/// Reads a reply that was saved to a file, either as a JSON body or as a raw event stream.
pub async fn decode_saved(bytes: &[u8], dialect: Dialect) -> Result<Reply, Failure> {
    read_whole(bytes, dialect, &RequestProgress::new(|| ())).await
}

/// Reads a copy of a response that passed through the proxy. Besides the outcome, it gives as much of the reply
/// as arrived, and the provider's id for it.
pub(crate) fn decode_copy(bytes: &[u8], dialect: Dialect) -> (Result<Reply, Failure>, Reply, Option<String>) {
    #[derive(Deserialize)]
    struct Identified {
        id: String,
    }
    let progress = RequestProgress::new(|| ());
    let outcome = read_whole(bytes, dialect, &progress).now_or_never().expect("all of the bytes are at hand");
    match progress.stream.lock().take() {
        Some(stream) => (outcome, stream.so_far(), stream.id()),
        None => {
            (outcome, Reply::default(), serde_json::from_slice(bytes).ok().map(|body: Identified| body.id))
        }
    }
}

async fn read_whole(bytes: &[u8], dialect: Dialect, progress: &RequestProgress) -> Result<Reply, Failure> {
    if frames::starts(bytes) {
        let whole = futures_util::stream::iter([Ok(Bytes::copy_from_slice(bytes))]);
        return frames::read(whole, dialect, &Key::default(), progress).await;
    }
    let text = files::decode(bytes).map_err(failure)?;
    let text = text.trim_start();
    if ["data:", "event:", "id:", "retry:", ":"].iter().any(|field| text.starts_with(field)) {
        let whole = futures_util::stream::iter([Ok(Bytes::copy_from_slice(text.as_bytes()))]);
        return read(whole, dialect, &Key::default(), progress).await;
    }
    toolroom_dialect::decode(dialect, text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_pieces(text: &str, dialect: Dialect, mut size: impl FnMut() -> usize) -> Result<Reply, Failure> {
        let mut rest = Bytes::copy_from_slice(text.as_bytes());
        let pieces =
            std::iter::from_fn(|| (!rest.is_empty()).then(|| Ok(rest.split_to(size().min(rest.len())))));
        read(futures_util::stream::iter(pieces), dialect, &Key::default(), &RequestProgress::new(|| ()))
            .now_or_never()
            .unwrap()
    }

    #[test]
    fn a_split_inside_a_character_or_a_line_ending_changes_nothing() {
        let text =
            ": hello\r\n\r\ndata: {\"choices\": [{\"delta\": {\"content\": \"é😀\"}}]}\r\n\r\ndata: [DONE]";
        for size in 1..text.len() {
            assert_eq!(in_pieces(text, Dialect::OpenaiChat, || size).unwrap().text(), "é😀");
        }
    }

    #[test]
    #[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
    fn every_recorded_stream_gives_the_same_reply_however_it_is_split() {
        let data = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data");
        let mut random = fastrand::Rng::with_seed(2026);
        for (dialect, folder) in
            Dialect::USUAL.into_iter().flat_map(|dialect| [(dialect, "exchanges"), (dialect, "responses")])
        {
            for line in std::fs::read_to_string(data.join(folder).join(format!("{}.jsonl", dialect.name())))
                .unwrap()
                .lines()
            {
                let record: serde_json::Value = serde_json::from_str(line).unwrap();
                let Some(text) = record["sse"].as_str().filter(|_| record["status"] == 200) else { continue };
                let whole = in_pieces(text, dialect, || usize::MAX);
                assert_eq!(whole.is_err(), text.contains("insufficient_quota"), "{}", record["id"]);
                assert_eq!(in_pieces(text, dialect, || random.usize(1..40)), whole, "{}", record["id"]);
            }
        }
    }
}
