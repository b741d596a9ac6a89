//! A request whose tools have been converted for its dialect. `lint` makes one, and a dialect encodes it.

use std::sync::{Arc, OnceLock};

use toolroom_model::conversation::Step;
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_model::tool::Tool;

use crate::Level;

/// One tool on its way to one dialect.
#[derive(Clone)]
pub struct Converted {
    /// Absent if it goes as written.
    pub tool: Option<Arc<Tool>>,
    pub notes: Arc<[(Level, String)]>,
    /// Its text in the body, once the dialect has written that.
    pub declaration: Arc<OnceLock<Arc<str>>>,
}

/// A request as its dialect gets it.
pub struct Conversion {
    pub setup: Arc<Setup>,
    pub steps: Vec<Arc<Step>>,
    /// For each tool, and then the output format.
    pub tools: Vec<Converted>,
}

impl Conversion {
    pub fn request(&self) -> Request<'_> {
        Request { setup: &self.setup, steps: &self.steps }
    }
}
