//! Something wrong with a tool or with arguments, and where.

use serde::Serialize;
use toolroom_json::{JsonText, Span, SyntaxError};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// It will be refused or cannot work.
    Error,
    /// It is changed, ignored or risky.
    Warning,
    /// It is a matter of style.
    Advice,
}

impl std::fmt::Display for Severity {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Advice => "advice",
        })
    }
}

/// One finding in a schema or in arguments. The message marks names and values with backticks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// Into the tool's schema, or into the arguments.
    pub pointer: String,
    pub message: String,
    /// The place in the JSON text, where there is a text.
    span: Option<Span>,
}

impl Finding {
    pub fn error(rule: &'static str, pointer: &str, message: impl ToString) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            pointer: pointer.to_owned(),
            message: message.to_string(),
            span: None,
        }
    }

    pub fn warning(rule: &'static str, pointer: &str, message: impl ToString) -> Self {
        Self { severity: Severity::Warning, ..Self::error(rule, pointer, message) }
    }

    pub fn malformed(error: &SyntaxError) -> Self {
        Self {
            span: Some(error.span),
            ..Self::error("malformed-json", "", format!("Malformed JSON: {error}"))
        }
    }

    /// Gives each finding its place in the text of `source`.
    pub fn placed_in(findings: Vec<Self>, source: &JsonText) -> Vec<Self> {
        let spans = source.locate(findings.iter().map(|finding| finding.pointer.as_str()));
        findings.into_iter().zip(spans).map(|(finding, span)| Self { span: Some(span), ..finding }).collect()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.severity, self.message)
    }
}
