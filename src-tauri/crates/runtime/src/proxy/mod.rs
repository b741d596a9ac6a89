//! A loopback proxy between an agent and its providers.
//!
//! Bytes pass through unchanged and unbuffered, and a copy is read on the side. Whoever started the proxy gets
//! each request as an [`Event`], and decides whether it goes on, is altered or is answered here.

mod capture;
mod node;
mod relay;
mod responses;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use toolroom_capture::agent;
use toolroom_capture::agent::{Received, Route, Variables};
use toolroom_json::Error;
use toolroom_model::catalog::Models;
use toolroom_model::conversation::Reply;
use toolroom_model::secret::{self, Secrets};

use crate::child;
use crate::settings::Preferences;

pub use node::node_options;
pub use responses::{Canned, answer};

/// Numbers the requests of one proxy.
pub type RequestId = u64;

/// A request's events come in order, and its reply comes before any request that goes on from it.
pub enum Event {
    Request {
        id: RequestId,
        received: Box<Received>,
        decide: oneshot::Sender<Decision>,
    },
    /// An error from the provider is a reply that failed. With `release` the agent has not got it yet, and
    /// gets what is sent there instead of it, if anything.
    Reply {
        id: RequestId,
        reply: Box<Reply>,
        provider_id: Option<String>,
        release: Option<oneshot::Sender<Option<Canned>>>,
    },
    /// The agent stopped waiting before its response began.
    Left {
        id: RequestId,
    },
    /// Why a request is not recorded, or was not sent on.
    Note {
        note: String,
    },
}

pub enum Decision {
    /// `body` replaces the agent's. With `hold`, the reply waits to be released.
    Forward {
        body: Option<String>,
        hold: bool,
    },
    Respond(Canned),
}

/// It stops, and ends its connections, when this is dropped.
pub struct Proxy {
    shared: Arc<Shared>,
    /// Those of the user's connections.
    key_variables: Vec<String>,
    _accepting: JoinSet<()>,
}

struct Shared {
    port: u16,
    /// The first segment of every path. Other programs on this machine cannot guess it.
    secret_path: String,
    routes: Vec<Route>,
    /// The keys in Toolroom's environment, which an agent's tool could print.
    secrets: Secrets,
    models: Models,
    events: UnboundedSender<Event>,
    requests: AtomicU64,
    /// The replies that are passing through now.
    captures: Mutex<Vec<Arc<capture::Capture>>>,
}

impl Proxy {
    /// Call this within the runtime.
    pub fn start(
        routes: Vec<Route>,
        preferences: &Preferences,
    ) -> Result<(Self, UnboundedReceiver<Event>), Error> {
        let listen = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            let mut secret = [0; 16];
            getrandom::fill(&mut secret).map_err(|error| std::io::Error::other(error.to_string()))?;
            Ok((listener.local_addr()?.port(), TcpListener::from_std(listener)?, u128::from_le_bytes(secret)))
        };
        let (port, listener, secret) = listen()
            .map_err(|error: std::io::Error| Error::new(format!("The proxy cannot start: {error}")))?;
        let ((events, received), (requests, captures)) = (mpsc::unbounded_channel(), Default::default());
        let secret_path = format!("/{secret:032x}");
        let (models, key_variables) = (preferences.models(), preferences.key_variables());
        let is_key =
            |(name, value): &(String, String)| key_variables.contains(name) || secret::holds_key(name, value);
        let keys = child::variables().into_iter().filter(is_key);
        let secrets = Secrets::OF_RECORDING.with(keys.map(|(_, key)| key));
        let shared =
            Arc::new(Shared { port, secret_path, routes, secrets, models, events, requests, captures });
        let mut accepting = JoinSet::new();
        accepting.spawn(accept(listener, shared.clone()));
        Ok((Self { shared, key_variables, _accepting: accepting }, received))
    }

    /// The variables that point an agent here.
    pub fn environment(&self, earlier: &Variables) -> Vec<(String, String)> {
        let Shared { port, secret_path, routes, .. } = &*self.shared;
        agent::environment(
            &format!("http://127.0.0.1:{port}{secret_path}"),
            routes,
            earlier,
            &self.key_variables,
        )
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The program may have run out of file handles, which only time can change.
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            continue;
        };
        // Otherwise the system holds back small events to send them together.
        drop(stream.set_nodelay(true));
        let shared = shared.clone();
        let service = service_fn(move |request| relay::handle(shared.clone(), request));
        let connection =
            http1::Builder::new().auto_date_header(false).serve_connection(TokioIo::new(stream), service);
        connections.spawn(async { drop(connection.await) });
        while connections.try_join_next().is_some() {}
    }
}

/// What to tell someone whose agent has sent nothing that could be recorded.
pub const NOTHING_ARRIVED: &str = "No request for a model has arrived. If the agent has sent one, it \
    was probably started without the variables, or it sets a base URL of its own, which wins over them.";
