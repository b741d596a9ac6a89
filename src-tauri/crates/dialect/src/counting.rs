//! A request as its provider's count endpoint takes it.

use toolroom_json::{Error, Json, JsonText, bail};
use toolroom_model::catalog::Dialect;
use toolroom_model::setup::{Provider, Settings, Setup};

use crate::{Encoded, Failure};

/// Turns the body of a request into the path and the body that count it.
type CountRequest = fn(&Setup, Json) -> Result<(String, Json), Error>;

/// How a dialect's requests are counted by the provider.
#[derive(Clone, Copy)]
pub(crate) enum CountEndpoint {
    None,
    /// The request is counted in another dialect of the same provider.
    Via(Dialect),
    Own {
        request: CountRequest,
        /// The field of the answer that holds the count.
        field: &'static str,
    },
}

/// What to post, and where.
pub struct Counting {
    /// The dialect of the count endpoint, which need not be the request's own.
    pub dialect: Dialect,
    pub path: String,
    pub(crate) betas: Vec<&'static str>,
    pub body: String,
}

impl Counting {
    /// The setup to encode for the count endpoint.
    pub fn setup_for(setup: &Setup) -> Result<Setup, Error> {
        let own = &setup.provider;
        if own.is_vertex() {
            bail!("Toolroom cannot use Vertex AI's count endpoints. A reply's usage gives the exact count");
        }
        let dialect = match crate::protocol(own.dialect).http.count {
            CountEndpoint::Via(other) => other,
            _ => own.dialect,
        };
        // Count endpoints refuse the fields that are only about generating.
        let settings = Settings {
            temperature: None,
            top_p: None,
            extra_fields: Default::default(),
            ..setup.settings.clone()
        };
        Ok(Setup { provider: Provider { dialect, ..own.clone() }, stream: false, settings, ..setup.clone() })
    }

    pub fn of(setup: &Setup, encoded: Encoded) -> Result<Self, Error> {
        let dialect = setup.provider.dialect;
        let CountEndpoint::Own { request, .. } = crate::protocol(dialect).http.count else {
            bail!("{dialect} has no count endpoint. A reply's usage gives the exact count")
        };
        // A body wraps the user's JSON in a few more levels than the limit on input allows.
        let (path, body) = request(setup, JsonText::stored(&encoded.body)?.json())?;
        Ok(Counting { dialect, path, betas: encoded.betas, body: body.compact() })
    }

    /// The count in the endpoint's answer.
    pub fn read(answer: &str) -> Result<u32, Failure> {
        let json = Json::parse(answer).unwrap_or_default();
        let count = Dialect::ALL.into_iter().find_map(|dialect| match crate::protocol(dialect).http.count {
            CountEndpoint::Own { field, .. } => json[field].as_count(),
            _ => None,
        });
        count.ok_or_else(|| Failure::new("The server's answer holds no token count".to_owned(), answer))
    }
}
