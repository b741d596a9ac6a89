//! The HTTP clients. They trust the certificates that the user's SDKs are told to, and use no proxy for this machine.

use std::net::IpAddr;
use std::sync::OnceLock;

use reqwest::redirect::{Action, Attempt, Policy};
use reqwest::{Certificate, Client, StatusCode, Url};
use toolroom_dialect::Failure;

use super::describe;

/// Each names a file of certificates for Node, OpenSSL, Python's `requests`, curl, AWS's SDKs or Deno.
const CERTIFICATE_VARIABLES: [&str; 6] = [
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "DENO_CERT",
];
const MOST_REDIRECTS: usize = 5;

/// Each client is made when it is first needed. Its connections belong to the runtime that opened them.
pub(crate) struct Clients {
    redirect: fn(Attempt) -> Action,
    local: OnceLock<Result<Client, Failure>>,
    remote: OnceLock<Result<Client, Failure>>,
}

impl Clients {
    /// A redirect would carry `x-api-key` along to wherever it leads.
    pub(crate) const fn without_redirects() -> Self {
        Self { redirect: |attempt| attempt.stop(), local: OnceLock::new(), remote: OnceLock::new() }
    }

    /// Servers on Starlette answer `/mcp/` with a redirect to `/mcp`, or the other way round.
    pub(crate) const fn with_redirects_within_server() -> Self {
        Self { redirect: within_server, local: OnceLock::new(), remote: OnceLock::new() }
    }

    pub(crate) fn reaching(&self, url: &Url) -> Result<&Client, Failure> {
        let host = url.host_str().unwrap_or_default();
        let is_local = host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let build = |certificates: Vec<Certificate>| {
            let builder = if is_local { Client::builder().no_proxy() } else { Client::builder() };
            builder.redirect(Policy::custom(self.redirect)).tls_certs_merge(certificates).build()
        };
        let client = if is_local { &self.local } else { &self.remote }.get_or_init(|| {
            build(named_certificates())
                .inspect_err(
                    |error| tracing::warn!(%error, "The certificates that variables name are not used"),
                )
                .or_else(|_| build(Vec::new()))
                .map_err(|error| describe(&error))
        });
        client.as_ref().map_err(Failure::clone)
    }
}

/// As in Node, a file that cannot be read stops nothing, since the system's certificates may be enough.
fn named_certificates() -> Vec<Certificate> {
    let read = |variable: &str| {
        let bundle = std::fs::read(std::env::var_os(variable).filter(|path| !path.is_empty())?);
        let certificates = bundle.ok().and_then(|bundle| Certificate::from_pem_bundle(&bundle).ok());
        if certificates.is_none() {
            tracing::warn!(variable, "A file of certificates cannot be read");
        }
        certificates
    };
    CERTIFICATE_VARIABLES.into_iter().filter_map(read).flatten().collect()
}

fn within_server(attempt: Attempt) -> Action {
    let (earlier, mut next) = (attempt.previous(), attempt.url().clone());
    let keeps_request =
        [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT].contains(&attempt.status());
    if keeps_request
        && earlier.len() <= MOST_REDIRECTS
        && earlier.iter().all(|url| url.origin() == next.origin())
    {
        return attempt.follow();
    }
    // A query may hold a key.
    next.set_query(None);
    attempt.error(format!("it redirects to {next}. If you trust that address, give it in place of this one"))
}
