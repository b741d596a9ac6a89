//! How far the estimate of one request can be trusted.

use serde::{Deserialize, Serialize};

/// How far an estimate can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Accuracy {
    /// Whether counts reported for this very model were compared.
    pub measured: bool,
    /// Whether the estimate is corrected by counts of the user's own requests to the model.
    pub calibrated: bool,
    /// For this request, in percent: the median and the 95th percentile. Absent where nothing is known.
    pub error: Option<(f64, f64)>,
    /// The same in a sentence.
    pub note: String,
}

/// What `./x fit` has measured of a family's errors. Each pair is a median and a 95th percentile, in percent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Doubt {
    /// The models with recorded requests that have tools.
    measured: Vec<String>,
    /// Of the total, on tool sets that the fit had not seen.
    error: (f64, f64),
    /// The same for a model that was never measured.
    unmeasured_error: (f64, f64),
    /// Of the tokens in unfamiliar text, besides.
    unfamiliar_error: (f64, f64),
    /// The tokens by which even the smallest request can be off.
    slack: f64,
    /// The same for a request that adds or searches for tools, whose hidden prompts rest on few recordings.
    #[serde(default)]
    added_tools_slack: f64,
}

/// What about a request makes its estimate less sure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Makeup {
    /// How many of its tokens are in unfamiliar text.
    pub(crate) unfamiliar: i64,
    pub(crate) adds_tools: bool,
}

/// The model and the request that an accuracy is stated for.
pub(crate) struct Subject<'a> {
    pub(crate) family: &'a str,
    pub(crate) model: &'a str,
    pub(crate) plain_id: &'a str,
    pub(crate) is_preamble_guessed: bool,
    pub(crate) total: i64,
    pub(crate) makeup: Makeup,
}

/// The note speaks of unfamiliar text once it is this much of a request.
const NOTABLE_SHARE: f64 = 0.1;

impl Doubt {
    /// Whether counts reported for this very model were compared.
    pub(crate) fn covers(&self, plain_id: &str) -> bool {
        self.measured.iter().any(|id| id == plain_id)
    }
}

impl Accuracy {
    pub(crate) fn of(doubt: Option<&Doubt>, subject: &Subject) -> Self {
        let Subject { family, model, .. } = subject;
        let Some(doubt) = doubt else {
            let note = format!("A rough estimate: how {model} renders and tokenizes a request is not known.");
            return Self { measured: false, calibrated: false, error: None, note };
        };
        let measured = doubt.covers(subject.plain_id);
        let usual = if measured { doubt.error } else { doubt.unmeasured_error };
        let share_of = |tokens: f64| if subject.total > 0 { tokens / subject.total as f64 } else { 0.0 };
        let unfamiliar = share_of(subject.makeup.unfamiliar as f64);
        let median = usual.0 + unfamiliar * doubt.unfamiliar_error.0;
        let slack =
            if subject.makeup.adds_tools { doubt.added_tools_slack.max(doubt.slack) } else { doubt.slack };
        let p95 = usual.1.max(100.0 * share_of(slack)) + unfamiliar * doubt.unfamiliar_error.1;
        let (median, p95) = ((10.0 * median).round() / 10.0, (10.0 * p95 - 1e-6).ceil() / 10.0);
        let mut note = if measured {
            format!("An estimate. Of requests like this one to {family}, 95 in 100 are within {p95}%.")
        } else {
            format!(
                "An estimate, never measured on {model}, and counted like {family}.{} Judging by how this provider's \
                 last two generations differ, it can be off by {p95}%.",
                if subject.is_preamble_guessed { " Its hidden preamble is a guess." } else { "" }
            )
        };
        if unfamiliar >= NOTABLE_SHARE && doubt.unfamiliar_error.1 > 0.0 {
            let percent = (100.0 * unfamiliar).round();
            note += &format!(
                " That allows for the {percent}% of it in other scripts or uncommon words, which are counted less well."
            );
        }
        Self { measured, calibrated: false, error: Some((median, p95)), note }
    }
}
