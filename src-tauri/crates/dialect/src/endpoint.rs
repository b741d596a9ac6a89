//! Where a request goes and with which headers. The key itself never passes through here.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use toolroom_json::Json;
use toolroom_model::catalog::{Dialect, Feature};
use toolroom_model::setup::{Provider, Setup};

use crate::counting::CountEndpoint;
use crate::{Counting, Encoded, Failure};

const UNSAFE_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'@');

/// Text as one segment of a path or one value of a query.
pub(crate) fn segment(text: &str) -> String {
    utf8_percent_encode(text, UNSAFE_IN_SEGMENT).to_string()
}

/// The part of a query that asks for a page after the first.
pub(crate) fn page_query(name: &str, page: Option<&str>) -> String {
    page.map(|page| format!("&{name}={}", segment(page))).unwrap_or_default()
}

pub(crate) type Headers = Vec<(&'static str, String)>;

/// How a dialect travels over HTTP.
pub(crate) struct Http {
    /// What follows the base address.
    pub(crate) path: fn(&Setup) -> String,
    /// How those paths end, by which a pasted address is known.
    pub(crate) path_ends: &'static [&'static str],
    /// The model that such a path names.
    pub(crate) model_in_path: fn(&str) -> Option<String>,
    /// The header that carries an API key.
    pub(crate) key_header: &'static str,
    /// Any other headers, given the betas that a request needs.
    pub(crate) headers: fn(&Provider, &[&str]) -> Headers,
    /// The path of a page of the list of models, if there is a list.
    pub(crate) model_list: Option<fn(Option<&str>) -> String>,
    pub(crate) count: CountEndpoint,
    pub(crate) retries: Retries,
}

/// How the provider's own SDK tries again. Each wait, in seconds, is twice the one before.
#[derive(Clone, Copy)]
pub struct Retries {
    pub attempts: u32,
    pub first_wait: f64,
    pub longest_wait: f64,
}

impl Retries {
    pub(crate) const USUAL: Self = Self { attempts: 3, first_wait: 0.5, longest_wait: 8.0 };
}

pub fn retries(dialect: Dialect) -> Retries {
    crate::protocol(dialect).http.retries
}

/// The dialect and the model that a request's address names, as far as it names them.
pub fn dialect_of_url(url: &str) -> (Option<Dialect>, Option<String>) {
    let path = url.split('?').next().unwrap_or(url);
    let fits =
        |dialect: &Dialect| crate::protocol(*dialect).http.path_ends.iter().any(|end| path.ends_with(end));
    let model =
        Dialect::ALL.into_iter().find_map(|dialect| (crate::protocol(dialect).http.model_in_path)(path));
    (Dialect::ALL.into_iter().find(fits).filter(|_| !crate::anthropic::is_for_another(path)), model)
}

/// A server, as a connection describes it.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub provider: &'a Provider,
    pub base_url: &'a str,
    /// The secret is an OAuth or Entra token, not an API key.
    pub token: bool,
}

/// One HTTP request, short of its body and its key.
#[derive(Clone)]
pub struct Endpoint {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    /// The connection's own headers.
    pub added_headers: Vec<(String, String)>,
    /// The header for the key, and what goes before the key in it.
    pub key_header: (&'static str, &'static str),
}

/// One page of a server's models.
pub struct ModelPage {
    pub ids: Vec<String>,
    /// What to ask for the next page with.
    pub next: Option<String>,
}

impl Address<'_> {
    pub fn endpoint(&self, setup: &Setup, encoded: &Encoded) -> Endpoint {
        self.posting(&(crate::protocol(self.provider.dialect).http.path)(setup), &encoded.betas)
    }

    pub fn counting(&self, counting: &Counting) -> Endpoint {
        let provider = Provider { dialect: counting.dialect, ..self.provider.clone() };
        Address { provider: &provider, ..*self }.posting(&counting.path, &counting.betas)
    }

    fn posting(&self, path: &str, betas: &[&str]) -> Endpoint {
        let mut endpoint = self.at(path, betas);
        endpoint.headers.insert(0, ("content-type", "application/json".to_owned()));
        endpoint
    }

    /// Where to list models, from `page` on. Some hosts have no list.
    pub fn model_list(&self, page: Option<&str>) -> Option<Endpoint> {
        let path = crate::protocol(self.provider.dialect).http.model_list?(page);
        let has_list = self.provider.host().is_none_or(|host| !host.lacks.contains(&Feature::ModelList));
        has_list.then(|| self.at(&path, &[]))
    }

    fn at(&self, path: &str, betas: &[&str]) -> Endpoint {
        let http = &crate::protocol(self.provider.dialect).http;
        let key_header =
            self.provider.host().and_then(|host| host.key_header.as_deref()).unwrap_or(http.key_header);
        let is_bearer = self.token || key_header == "authorization";
        Endpoint {
            url: format!("{}{path}", self.base_url.trim_end_matches('/')),
            headers: (http.headers)(self.provider, betas),
            added_headers: Vec::new(),
            key_header: if is_bearer { ("authorization", "Bearer ") } else { (key_header, "") },
        }
    }
}

impl ModelPage {
    pub fn parse(body: &str) -> Result<Self, Failure> {
        let json = Json::parse(body).unwrap_or_default();
        let Json::Array(models) = json.any(&["data", "models"]) else {
            return Err(Failure::new("The server's answer is not a list of models".to_owned(), body));
        };
        let ids = models
            .iter()
            .map(|model| model.any(&["id", "name"]).text().trim_start_matches("models/").to_owned());
        let next = if json["has_more"].is_true() { &json["last_id"] } else { &json["nextPageToken"] };
        Ok(Self {
            ids: ids.collect(),
            next: next.as_str().filter(|next| !next.is_empty()).map(str::to_owned),
        })
    }
}

impl Endpoint {
    /// Every header but the key's.
    pub fn all_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let added = self.added_headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        self.headers.iter().map(|(name, value)| (*name, value.as_str())).chain(added)
    }

    /// A shell command that sends `body` byte for byte, with the key read from a variable.
    pub fn curl(&self, body: &str, key_variable: Option<&str>) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let mut words = vec![format!("curl {}", quote(&self.url))];
        words.extend(
            self.all_headers().map(|(name, value)| format!("-H {}", quote(&format!("{name}: {value}")))),
        );
        let (name, prefix) = self.key_header;
        let variable =
            key_variable.map(|variable| variable.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        words.extend(variable.map(|variable| format!("-H \"{name}: {prefix}${variable}\"")));
        // No line of a JSON text can be the bare word that ends the here-document.
        format!("{} \\\n  --data-binary @- <<'JSON'\n{body}JSON\n", words.join(" \\\n  "))
    }
}
