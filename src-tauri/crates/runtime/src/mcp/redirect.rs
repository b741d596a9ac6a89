//! Receives the browser's redirect at the end of a sign-in. It listens on loopback, and only until then.

use std::net::Ipv4Addr;

use reqwest::Url;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use toolroom_json::Error;

const MOST_REQUEST_BYTES: u64 = 64 << 10;

pub(super) struct RedirectListener {
    listener: TcpListener,
    pub(super) address: Url,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("Toolroom cannot listen for the browser: {cause}"))
}

impl RedirectListener {
    pub(super) async fn bind() -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let address = format!("http://{}/callback", listener.local_addr().map_err(failed)?);
        Ok(Self { listener, address: address.parse().map_err(failed)? })
    }

    /// Returns the first address that is asked for and that `is_ours` accepts. Browsers also ask for icons and open
    /// connections that they never use, so each connection is read by a task of its own.
    pub(super) async fn receive(&self, is_ours: impl Fn(&Url) -> bool) -> Result<Url, Error> {
        let mut reading = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    reading.spawn(read_request(accepted.map_err(failed)?.0, self.address.clone()));
                }
                Some(read) = reading.join_next() => match read.ok().flatten() {
                    Some((stream, url)) if is_ours(&url) => {
                        respond(stream, "200 OK", "You can close this page and go back to Toolroom.").await;
                        return Ok(url);
                    }
                    Some((stream, _)) => respond(stream, "404 Not Found", "Toolroom is not waiting for this page.").await,
                    None => {}
                },
            }
        }
    }
}

/// Reads the head of a request, and returns the address that it asks for.
async fn read_request(mut stream: TcpStream, base: Url) -> Option<(TcpStream, Url)> {
    let mut lines = BufReader::new((&mut stream).take(MOST_REQUEST_BYTES)).lines();
    let url = base.join(lines.next_line().await.ok()??.split(' ').nth(1)?).ok()?;
    // Closing a connection with headers unread would reset it, and the browser would show an error.
    while !lines.next_line().await.ok()??.is_empty() {}
    Some((stream, url))
}

async fn respond(mut stream: TcpStream, status: &str, text: &str) {
    let head = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\nconnection: close\r\ncontent-length: {}",
        text.len()
    );
    // The sign-in does not depend on the browser still being there.
    drop(stream.write_all(format!("{head}\r\n\r\n{text}").as_bytes()).await);
}
