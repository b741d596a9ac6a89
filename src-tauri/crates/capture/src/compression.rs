//! Reads a copy of a compressed body.

use std::io::{self, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use toolroom_json::{Error, bail, limits};

/// One byte past the limit is enough to tell that it was passed.
const MOST_READ: usize = limits::REPLY_BYTES + 1;

/// `encoding` is the value of `Content-Encoding`, in lower case.
pub fn decompressed(bytes: &[u8], encoding: &str) -> Result<Vec<u8>, Error> {
    let mut plain = Vec::new();
    let read = match encoding {
        "" | "identity" => append(bytes, &mut plain),
        "gzip" | "x-gzip" => append(flate2::read::MultiGzDecoder::new(bytes), &mut plain),
        "deflate" => append(flate2::read::ZlibDecoder::new(bytes), &mut plain),
        "br" => append(brotli_decompressor::Decompressor::new(bytes, 4096), &mut plain),
        "zstd" => append_zstd(bytes, &mut plain),
        _ => bail!("It is compressed as `{encoding}`, which Toolroom does not know"),
    };
    match read {
        // An SDK leaves at a stream's last event, which comes before the end of its compression.
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof || plain.is_empty() => {
            bail!("Its {encoding} compression is broken: {error}")
        }
        _ => limits::check_size("It", plain.len(), limits::REPLY_BYTES).map(|()| plain),
    }
}

fn append(reader: impl Read, plain: &mut Vec<u8>) -> io::Result<()> {
    reader.take((MOST_READ - plain.len()) as u64).read_to_end(plain).map(drop)
}

/// A server that flushes each event may give each a frame of its own.
fn append_zstd(mut rest: &[u8], plain: &mut Vec<u8>) -> io::Result<()> {
    let mut decoder = FrameDecoder::new();
    while !rest.is_empty() && plain.len() < MOST_READ {
        let mut unread = rest;
        let skipped = match StreamingDecoder::new_with_decoder(&mut unread, &mut decoder) {
            Ok(frame) => append(frame, plain).map(|()| 0),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length, ..
            })) => Ok(length as usize),
            Err(error) => Err(io::Error::other(error)),
        };
        rest = match skipped {
            Ok(length) => unread.get(length..).unwrap_or_default(),
            Err(_) if unread.is_empty() => return Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) => return Err(error),
        };
    }
    Ok(())
}
