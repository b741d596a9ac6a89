//! The stored improvements of a project. `runs/improve-N.jsonl` has the plan on its first line, and then a line for
//! each event.

use std::collections::HashSet;
use std::path::Path;

use toolroom_improve::{Conclusion, Event, ImprovePlan, Improvement};
use toolroom_json::Error;
use toolroom_model::catalog::Models;
use toolroom_tokens::Counter;

use crate::checks::{Runs, Spending};
use crate::connection::Connection;
use crate::files::at;

pub struct Improvements(pub(super) Runs);

/// An improvement as its file has it.
pub struct StoredImprovement {
    pub improvement: Improvement,
    pub spending: Spending,
    /// The prompts that earlier improvements ran.
    used: HashSet<String>,
}

impl Improvements {
    /// Those of the project in `folder`. Nothing is read yet.
    pub fn in_project(folder: &Path) -> Self {
        Self(Runs::in_project(folder).named("improve-"))
    }

    /// The oldest first.
    pub fn numbers(&self) -> Vec<u32> {
        self.0.numbers()
    }

    /// Keeps the window from showing it unasked.
    pub fn close(&self, number: u32) -> Result<(), Error> {
        self.0.resume(number)?.add(&Event::Closed)
    }

    pub fn read(&self, number: u32) -> Result<StoredImprovement, Error> {
        let (improvement, spending) = self.replay(number, &[])?;
        // One that cannot be read has used no prompt.
        let earlier = self.0.numbers().into_iter().filter(|&other| other < number);
        let prompts =
            |(earlier, _): (Improvement, _)| Vec::from_iter(earlier.used_prompts().map(str::to_owned));
        let used = earlier.filter_map(|other| self.replay(other, &[]).ok()).flat_map(prompts).collect();
        Ok(StoredImprovement { improvement, spending, used })
    }

    /// Its models get the names that `connections` have today, in case those were renamed.
    pub(super) fn replay(
        &self,
        number: u32,
        connections: &[Connection],
    ) -> Result<(Improvement, Spending), Error> {
        let (mut plan, mut events) = self.0.lines::<ImprovePlan, Event>(number)?;
        if !plan.is_whole() {
            return Err(at(&self.0.path(number))("Its plan names a check that it does not have"));
        }
        Runs::as_of_today(&mut plan.project, [&mut plan.model, &mut plan.writer], connections);
        let mut improvement = Improvement::new(plan);
        events.by_ref().for_each(|event| improvement.add(event));
        let spending = events.spending.at_least(improvement.cost.unwrap_or_default());
        // A trial that broke off after its first reply was billed, and left no event.
        improvement.cost = improvement.cost.map(|_| spending.billed);
        Ok((improvement, spending))
    }
}

impl StoredImprovement {
    /// There is none until it has finished.
    pub fn conclusion(&self, models: &Models, counter: &mut Counter) -> Option<Conclusion> {
        let mut conclusion = self.improvement.conclusion(&self.used, models, counter)?;
        conclusion.notes.extend(self.spending.note());
        Some(conclusion)
    }
}
