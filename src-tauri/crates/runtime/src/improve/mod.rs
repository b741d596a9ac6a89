//! Drafts checks and improves descriptions with real models, for the window and the command line alike.

mod drafting;
mod forecast;
mod improving;
mod stored;

use std::sync::Arc;

use toolroom_eval::Candidate;
use toolroom_improve::Question;
use toolroom_model::catalog::Models;
use toolroom_model::conversation::{Reply, Usage};
use toolroom_model::request::Request;
use toolroom_model::setup::Setup;
use toolroom_project::Project;
use toolroom_tokens::Counter;

use crate::checks::{ConnectedModel, Dispatcher, Estimate, NoReply, input_of};

pub use drafting::{DraftRun, Draftings, StoredDrafting, add_checks, drafting_estimate};
pub use forecast::Forecast;
pub use improving::{ImproveRun, Improver, Progress, accept, plan};
pub use stored::{Improvements, StoredImprovement};

/// The length of a writer's reply, in tokens, that a forecast assumes.
const ASSUMED_WRITING: u32 = 500;

/// The model that drafts and rewrites. It is sent none of the project's tools or settings.
#[derive(Clone)]
pub struct Writer(Arc<ConnectedModel>);

impl Writer {
    pub fn new(model: &ConnectedModel, models: &Models) -> Self {
        let mut model = model.with_project(&Project::default(), models);
        Question::limit_output(&mut model.setup);
        Self(Arc::new(model))
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn candidate(&self) -> Candidate {
        self.0.candidate()
    }

    /// A server that refuses structured output is asked again without it, since the task spells out the form too.
    async fn ask(&self, dispatcher: &Dispatcher, question: &Question) -> Result<Reply, NoReply> {
        let (structured, steps) = (self.setup_for(question), &question.steps);
        match dispatcher.send(&self.0, Request { setup: &structured, steps }).await {
            Err(NoReply::Failed { status: Some(400 | 422), .. }) => {
                dispatcher.send(&self.0, Request { setup: &self.0.setup, steps }).await
            }
            outcome => outcome,
        }
    }

    fn setup_for(&self, question: &Question) -> Setup {
        let mut setup = self.0.setup.clone();
        setup.output = Some(question.output.clone());
        setup
    }

    fn estimate<'a>(
        &self,
        questions: impl Iterator<Item = &'a Question>,
        times: usize,
        counter: &mut Counter,
    ) -> Estimate {
        let mut estimate = Estimate::assuming(ASSUMED_WRITING);
        for question in questions {
            let request = Request { setup: &self.setup_for(question), steps: &question.steps };
            estimate.add(&self.0, Usage { input: input_of(&request, counter), ..Usage::default() }, times);
        }
        estimate
    }
}
