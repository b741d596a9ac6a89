//! What an improvement is expected to take, and the most that it can cost.

use serde::Serialize;
use toolroom_improve::Improvement;
use toolroom_json::Error;
use toolroom_model::request::Request;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::Improver;
use crate::checks::{self, CheckSettings, Estimate};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forecast {
    /// If every round is needed. The evidence in the writer's requests is not known yet, and is left out.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// In US dollars. It is the improvement's spending cap. Absent where no cap could hold.
    pub most_cost: Option<f64>,
}

impl std::fmt::Display for Forecast {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "If every round is needed, improving takes {}", self.estimate)?;
        match self.most_cost {
            Some(most) => write!(out, " It costs at most ${:.4}.", (most * 1e4).ceil() / 1e4),
            None => Ok(()),
        }
    }
}

impl Improver {
    pub fn forecast(
        &self,
        improvement: &Improvement,
        settings: &CheckSettings,
        counter: &mut Counter,
    ) -> Result<Forecast, Error> {
        self.can_hold(settings)?;
        let (requests, rounds) = improvement.most_rewrites();
        let writing = self.writer.estimate(requests.iter().map(|request| &request.question), rounds, counter);
        // Each stage has other tools, so it is a run of its own as far as the cache goes.
        let once = CheckSettings { repeats: 1, ..settings.clone() };
        let trials = improvement.plan.most_trials().map(|(checks, times)| {
            let model = std::slice::from_ref(&self.model);
            vec![checks::estimate(&checks, model, &once, counter, &mut Default::default()); times]
        });
        let estimate = trials.iter().flatten().fold(writing, |sum, more| sum.plus(more));
        Ok(Forecast { estimate, most_cost: self.cap(improvement, settings, counter) })
    }

    /// The user's cap, or else the sum of every request's worst case, rounded up to a cent. The improvement is held
    /// to that sum as to any cap, so it is the most even where one of its parts was guessed too low.
    pub(super) fn cap(
        &self,
        improvement: &Improvement,
        settings: &CheckSettings,
        counter: &mut Counter,
    ) -> Option<f64> {
        if settings.cap.is_some() {
            return settings.cap;
        }
        let mut sum: f64 = 0.0;
        let (requests, rounds) = improvement.most_rewrites();
        let evidence = improvement.most_evidence();
        for request in requests {
            let setup = self.writer.setup_for(&request.question);
            let input = checks::input_of(&Request { setup: &setup, steps: &request.question.steps }, counter);
            // A later round shows the writer its earlier tries too.
            let input = input.saturating_mul(rounds as u32).saturating_add(evidence);
            sum += self.writer.0.worst_case(&setup, input).ok()? * rounds as f64;
        }
        for (checks, times) in improvement.plan.most_trials() {
            for check in checks {
                sum += self.worst_trial(improvement, &check, counter)? * times as f64;
            }
        }
        Some((sum * 100.0).ceil() / 100.0)
    }

    /// Each further request of a trial repeats the reply before it, with a result.
    fn worst_trial(&self, improvement: &Improvement, check: &Check, counter: &mut Counter) -> Option<f64> {
        let model = self.model.for_check(check);
        let (setup, steps) = check.start(&model.setup);
        let first = checks::input_of(&Request { setup: &setup, steps: &steps }, counter);
        let first = first.saturating_add(improvement.most_growth(first));
        let results = improvement.plan.project.tools.iter().flat_map(|tool| &tool.results);
        let result_bytes = results.map(|saved| saved.answer.text.len()).max().unwrap_or_default();
        let step = toolroom_dialect::longest_reply(&setup)?.saturating_add(result_bytes as u32);
        let inputs = (0..check.expect.most_requests() as u32)
            .map(|done| first.saturating_add(step.saturating_mul(done)));
        inputs.map(|input| model.worst_case(&setup, input).ok()).sum()
    }
}
