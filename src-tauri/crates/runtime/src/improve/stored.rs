//! The stored improvements of a project. `runs/improve-N.jsonl` has the plan on its first line, and then a line for
//! each event.

use std::collections::HashSet;
use std::path::Path;

use toolroom_improve::{Event, ImprovePlan, Improvement};
use toolroom_json::Error;
use toolroom_project::Project;

use crate::checks::{Record, Runs};
use crate::connection::Connection;
use crate::files::at;

pub struct Improvements(Runs);

impl Improvements {
    /// Returns `None` unless `path` is a project.
    pub fn of(path: &Path) -> Option<Self> {
        Runs::of(path).map(|runs| Self(runs.named("improve-")))
    }

    pub fn latest(&self) -> Option<u32> {
        self.0.numbers().pop()
    }

    pub fn start(&self, plan: &ImprovePlan) -> Result<(u32, Record), Error> {
        self.0.start(plan)
    }

    pub fn resume(&self, number: u32) -> Result<Record, Error> {
        self.0.resume(number)
    }

    /// Keeps the window from showing it again.
    pub fn close(&self, number: u32) -> Result<(), Error> {
        self.resume(number)?.add(&Event::Closed)
    }

    /// Its models get the names that `connections` have today, in case those were renamed.
    pub fn read(&self, number: u32, connections: &[Connection]) -> Result<Improvement, Error> {
        let (mut plan, events) = self.0.lines::<ImprovePlan, Event>(number)?;
        if !plan.is_whole() {
            return Err(at(&self.0.path(number))("Its plan names a check that it does not have"));
        }
        plan.project.take_ids_from(&Project::default());
        [&mut plan.model, &mut plan.writer]
            .into_iter()
            .for_each(|model| Runs::follow_rename(model, connections));
        let mut improvement = Improvement::new(plan);
        events.for_each(|event| improvement.add(event));
        Ok(improvement)
    }

    /// The prompts that the improvements before `number` ran. One that cannot be read has none.
    pub fn used_before(&self, number: u32) -> HashSet<String> {
        let earlier = self.0.numbers().into_iter().filter(|&other| other < number);
        let prompts = |earlier: Improvement| Vec::from_iter(earlier.used_prompts().map(str::to_owned));
        earlier.filter_map(|other| self.read(other, &[]).ok()).flat_map(prompts).collect()
    }
}
