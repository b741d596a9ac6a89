//! A loopback proxy between an agent and its providers.
//!
//! Bytes pass through unchanged and unbuffered, and a copy is read on the side. Whoever started the proxy gets
//! each request as an [`Event`], and decides whether it goes on, is altered or is answered here.

mod body;
mod capture;
mod node;
mod outset;
mod relay;
mod responses;

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::runtime::{self, Handle};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;
use toolroom_capture::agent::{Changes, Outset, Received, Route};
use toolroom_capture::recording::{Request, Response};
use toolroom_json::Error;
use toolroom_model::catalog::Models;
use toolroom_model::secret::{self, Secrets};

use crate::child;
use crate::http::Clients;
use crate::settings::Preferences;

pub use node::node_options;
pub(crate) use outset::outset;
pub(crate) use responses::fresh_identity;
pub use responses::{Canned, answer};

/// Numbers the requests of one proxy.
pub type RequestId = u64;

/// A request's events come in order, and its reply comes before any request that goes on from it.
pub enum Event {
    /// `received` is absent unless it asks for a model's reply, and can be read.
    Request {
        id: RequestId,
        request: Request,
        received: Option<Box<Received>>,
        decide: oneshot::Sender<Decision>,
    },
    /// With `release` the agent has not got it yet, and gets what is sent there instead of it, if anything.
    Reply { id: RequestId, response: Response, release: Option<oneshot::Sender<Option<Canned>>> },
    /// The agent stopped waiting before its response began.
    Left { id: RequestId },
    /// Why a request has no other event.
    Unrecorded { note: String },
    /// Why a request was not sent on, or is not recorded in full.
    Note { note: String },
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
    _stop: oneshot::Sender<()>,
}

struct Shared {
    port: u16,
    /// The first segment of every path. Other programs on this machine cannot guess it.
    secret_path: String,
    routes: Mutex<Vec<Route>>,
    /// The keys in Toolroom's environment, which an agent's tool could print.
    secrets: Secrets,
    models: Models,
    clients: Clients,
    /// The program's own runtime, for work that must finish even if the proxy stops.
    workers: Handle,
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
            Ok((listener.local_addr()?.port(), listener, u128::from_le_bytes(secret)))
        };
        let failed = |error: std::io::Error| Error::new(format!("The proxy cannot start: {error}"));
        let (port, listener, secret) = listen().map_err(failed)?;
        let ((events, received), (requests, captures)) = (mpsc::unbounded_channel(), Default::default());
        let secret_path = format!("/{secret:032x}");
        let (models, key_variables) = (preferences.models(), preferences.key_variables());
        let is_key =
            |(name, value): &(String, String)| key_variables.contains(name) || secret::holds_key(name, value);
        let keys = child::variables().into_iter().filter(is_key);
        let secrets = Secrets::OF_RECORDING.with(keys.map(|(_, key)| key));
        let (clients, workers) = (Clients::without_redirects(), Handle::current());
        let shared = Arc::new(Shared {
            port,
            secret_path,
            routes: Mutex::new(routes),
            secrets,
            models,
            clients,
            workers,
            events,
            requests,
            captures,
        });
        let stop = serve(listener, shared.clone()).map_err(failed)?;
        Ok((Self { shared, _stop: stop }, received))
    }

    /// What points an agent here.
    pub fn environment(&self, outset: &Outset) -> Changes {
        let Shared { port, secret_path, routes, .. } = &*self.shared;
        outset.changes(&format!("http://127.0.0.1:{port}{secret_path}"), &routes.lock())
    }

    /// Sends later requests elsewhere. The proxy keeps its address, and the requests under way go on.
    pub fn reroute(&self, routes: Vec<Route>) {
        *self.shared.routes.lock() = routes;
    }
}

impl Shared {
    fn note(&self, note: String) {
        drop(self.events.send(Event::Note { note }));
    }
}

/// Serves until what it returns is dropped. It has one thread of its own, because each piece of a stream passes from one
/// task to another, and waking a second thread for that costs more than all else that is done with it.
fn serve(listener: std::net::TcpListener, shared: Arc<Shared>) -> std::io::Result<oneshot::Sender<()>> {
    let ((stop, stopped), (tell_start, started)) = (oneshot::channel(), std::sync::mpsc::channel());
    let run = move || {
        let runtime = runtime::Builder::new_current_thread()
            .thread_stack_size(crate::STACK_BYTES)
            .enable_all()
            .build()?;
        runtime.block_on(async {
            tokio::spawn(accept(TcpListener::from_std(listener)?, shared));
            tell_start.send(()).map_err(std::io::Error::other)?;
            stopped.await.unwrap_or_default();
            Ok(())
        })
    };
    let thread = std::thread::Builder::new().name("proxy".to_owned()).spawn::<_, std::io::Result<()>>(run)?;
    if started.recv().is_err() {
        thread.join().map_err(|_| std::io::Error::other("its thread failed"))??;
    }
    Ok(stop)
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    // AWS's SDK for JavaScript speaks HTTP/2 from its first byte, also without TLS.
    let mut server = auto::Builder::new(TokioExecutor::new());
    server.http1().auto_date_header(false).http2().auto_date_header(false);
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
        let connection = server.serve_connection(TokioIo::new(stream), service).into_owned();
        tokio::spawn(async { drop(connection.await) });
    }
}

/// What to tell someone whose agent has sent nothing that could be recorded.
pub const NOTHING_ARRIVED: &str = "No request for a model has arrived. If the agent has sent one, it \
    was probably started without the variables, or it sets a base URL of its own, which wins over them. Requests for Azure, \
    Vertex AI and Bedrock come here only if their variable had a value, and those signed with AWS credentials cannot be recorded.";
