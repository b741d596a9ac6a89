//! A model that is ready to be asked, with its prices.

use toolroom_eval::Candidate;
use toolroom_model::catalog::{Model, Models};
use toolroom_model::conversation::{Reply, Usage};
use toolroom_model::setup::Setup;
use toolroom_project::Project;

use crate::connection::Connection;

#[derive(Clone)]
pub struct ConnectedModel {
    pub(crate) connection: Connection,
    pub(crate) setup: Setup,
    prices: Option<Model>,
}

impl ConnectedModel {
    /// It is sent `project`'s tools, system prompt and settings.
    pub fn new(connection: Connection, model: Option<&str>, project: &Project, models: &Models) -> Self {
        let mut setup = connection.setup(project, models, model);
        setup.stream = false;
        Self { prices: models.find(&setup.model).cloned(), connection, setup }
    }

    /// The same model, for another project.
    pub fn with_project(&self, project: &Project, models: &Models) -> Self {
        Self::new(self.connection.clone(), Some(&self.setup.model), project, models)
    }

    pub fn name(&self) -> &str {
        &self.setup.model
    }

    pub(crate) fn candidate(&self) -> Candidate {
        super::runs::candidate(&self.connection, self.name())
    }

    pub(super) fn cost(&self, usage: &Usage) -> Option<f64> {
        usage.cost(self.prices.as_ref()?)
    }

    pub(crate) fn cost_of(&self, reply: &Reply) -> Option<f64> {
        self.cost(&reply.usage?)
    }

    /// The most that a request with `setup` can cost: a reply as long as it allows, and twice the estimate of its
    /// input, which is more than the largest error measured. Input that may be cached is priced as a write.
    pub(super) fn worst_case(&self, setup: &Setup, estimated_input: u32) -> Option<f64> {
        let plain = Usage {
            input: estimated_input.saturating_mul(2),
            output: toolroom_dialect::longest_reply(setup)?,
            ..Usage::default()
        };
        let written_for_hour = if setup.settings.hour_cache.is_some() { plain.input } else { 0 };
        Some(self.cost(&plain)?.max(self.cost(&Usage { written: plain.input, written_for_hour, ..plain })?))
    }
}
