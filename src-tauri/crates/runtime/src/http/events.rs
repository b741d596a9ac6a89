//! Reads a streamed reply as it arrives, and a reply that was saved.

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use toolroom_dialect::{Failure, Framing, Response};
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::Reply;

use super::{RequestProgress, failure};
use crate::files;
use crate::keys::Key;

pub(super) async fn read(
    chunks: impl Stream<Item = Result<Bytes, Failure>>,
    framing: Framing,
    dialect: Dialect,
    key: &Key,
    progress: &RequestProgress,
) -> Result<Reply, Failure> {
    let mut events = std::pin::pin!(framing.events(chunks));
    while let Some(data) = events.try_next().await? {
        let data = key.hide_in(data);
        progress.stream.lock().get_or_insert_with(|| toolroom_dialect::Stream::new(dialect)).push(&data)?;
        (progress.changed)();
    }
    progress.stream.lock().get_or_insert_with(|| toolroom_dialect::Stream::new(dialect)).finish()
}

/// Reads a reply that was saved to a file, either as a JSON body or as a raw event stream.
pub fn decode_saved(bytes: &[u8], dialect: Dialect) -> Result<Reply, Failure> {
    let read = |bytes: &[u8]| Response::read(dialect, 200, bytes, |text| text).outcome;
    if Framing::of_body(bytes) == Some(Framing::Aws) {
        return read(bytes);
    }
    read(files::decode(bytes).map_err(failure)?.as_bytes())
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn in_pieces(text: &str, dialect: Dialect, mut size: impl FnMut() -> usize) -> Result<Reply, Failure> {
        let mut rest = Bytes::copy_from_slice(text.as_bytes());
        let pieces =
            std::iter::from_fn(|| (!rest.is_empty()).then(|| Ok(rest.split_to(size().min(rest.len())))));
        read(
            futures_util::stream::iter(pieces),
            Framing::ServerSent,
            dialect,
            &Key::default(),
            &RequestProgress::new(|| ()),
        )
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
