//! What has happened in a conversation by itself.

use serde::{Deserialize, Serialize};
use toolroom_model::conversation::StepId;

/// The latest that background work has to say in one conversation. It lasts until the user has seen it and moved on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub kind: NewsKind,
    /// Empty where the conversation speaks for itself.
    pub text: String,
    /// Where the user's cursor was.
    pub at: StepId,
    #[serde(skip)]
    pub is_seen: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NewsKind {
    /// A reply or a result has arrived.
    Arrival,
    /// “Run on” has stopped short of an answer.
    Stop,
    Failure,
}
