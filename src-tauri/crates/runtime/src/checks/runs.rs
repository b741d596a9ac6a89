//! The stored runs of a project. `runs/N.jsonl` has the plan on its first line, and then a line for each trial.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use toolroom_eval::{Candidate, Mark, Plan, Tally, Trial};
use toolroom_json::{Error, bail};
use toolroom_project::Project;

use super::Record;
use crate::connection::Connection;
use crate::files::at;
use crate::{files, store};

/// The runs of one project.
#[derive(Clone)]
pub struct Runs {
    folder: PathBuf,
    /// What the files' names have before the number.
    prefix: &'static str,
}

impl Runs {
    /// Returns `None` unless `path` is a project, since only a project keeps its runs.
    pub fn of(path: &Path) -> Option<Self> {
        store::folder_of(path).map(|folder| Self { folder: folder.join(store::RUNS_FOLDER), prefix: "" })
    }

    /// Another series of numbered files in the same folder, under the same lock.
    pub(crate) fn named(self, prefix: &'static str) -> Self {
        Self { prefix, ..self }
    }

    pub(crate) fn path(&self, number: u32) -> PathBuf {
        self.folder.join(format!("{}{number}.jsonl", self.prefix))
    }

    /// The numbers of the runs, oldest first.
    pub fn numbers(&self) -> Vec<u32> {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut numbers: Vec<_> = names
            .filter_map(|name| name.to_str()?.strip_prefix(self.prefix)?.strip_suffix(".jsonl")?.parse().ok())
            .collect();
        numbers.sort_unstable();
        numbers
    }

    pub fn pinned(&self) -> Option<u32> {
        files::read_json::<Option<u32>>(&self.folder.join("pinned.json"))
            .ok()?
            .filter(|&number| self.path(number).exists())
    }

    pub fn pin(&self, number: Option<u32>) -> Result<(), Error> {
        files::replace(&self.folder.join("pinned.json"), &files::to_json(&number)?)
    }

    /// The run that `number` is compared with, which is the pinned one or else the one before.
    pub fn baseline(&self, number: u32) -> Option<u32> {
        self.pinned()
            .filter(|&pinned| pinned != number)
            .or_else(|| self.numbers().into_iter().rfind(|&other| other < number))
    }

    pub fn start(&self, plan: &impl Serialize) -> Result<(u32, Record), Error> {
        let (lock, number) = (self.lock()?, self.next_number());
        files::replace(&self.path(number), &to_line(plan)?)?;
        Ok((number, Record::open(self.clone(), number, lock)?))
    }

    pub fn resume(&self, number: u32) -> Result<Record, Error> {
        let mut record = Record::open(self.clone(), number, self.lock()?)?;
        // The last line may have been cut short.
        record.append("\n")?;
        Ok(record)
    }

    pub(super) fn next_number(&self) -> u32 {
        self.numbers().last().map_or(1, |last| last + 1)
    }

    /// If this fails, so does the write that follows, and that reports it.
    pub(super) fn create_folder(&self) {
        drop(fs::create_dir(&self.folder));
    }

    fn lock(&self) -> Result<File, Error> {
        self.create_folder();
        let lock = File::create(self.folder.join(".lock")).map_err(at(&self.folder))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("This project's checks are already running");
        }
        Ok(lock)
    }

    /// A file's first line, and its others. One that was cut short is skipped, so its work is open again.
    pub(crate) fn lines<First: DeserializeOwned, Other: DeserializeOwned>(
        &self,
        number: u32,
    ) -> Result<(First, impl Iterator<Item = Other>), Error> {
        let path = self.path(number);
        let mut lines =
            BufReader::new(File::open(&path).map_err(at(&path))?).split(b'\n').map_while(Result::ok);
        let first = serde_json::from_slice(&lines.next().unwrap_or_default()).map_err(at(&path))?;
        Ok((first, lines.filter_map(|line| serde_json::from_slice(&line).ok())))
    }

    fn read(&self, number: u32) -> Result<(Plan, impl Iterator<Item = Trial>), Error> {
        let (mut plan, trials) = self.lines::<Plan, Trial>(number)?;
        if plan.trials() > 10_000_000 {
            return Err(at(&self.path(number))("It plans more than the limit of 10,000,000 trials"));
        }
        plan.project.take_ids_from(&Project::default());
        Ok((plan, trials))
    }

    /// Gives a stored model the name that its connection has today.
    pub(crate) fn follow_rename(stored: &mut Candidate, connections: &[Connection]) {
        if let Some(connection) = connection_of(stored, connections) {
            *stored = candidate(connection, &stored.model);
        }
    }

    /// Reads a run. Its models get the names that `connections` have today, in case those were renamed.
    pub fn tally(&self, number: u32, connections: &[Connection]) -> Result<Tally, Error> {
        let (mut plan, trials) = self.read(number)?;
        plan.models.iter_mut().for_each(|model| Self::follow_rename(model, connections));
        let mut tally = Tally::new(plan);
        trials.for_each(|trial| tally.add(&trial));
        Ok(tally)
    }

    /// The trial of one check on one model that is most worth reading: a failure, if there is one.
    pub fn example(&self, number: u32, place: (usize, usize)) -> Result<Trial, Error> {
        let (plan, trials) = self.read(number)?;
        let own = trials.filter(|trial| trial.trial < plan.trials() && plan.place(trial.trial) == place);
        own.min_by_key(|trial| (trial.grade.mark != Mark::Failed, trial.grade.mark == Mark::Ungraded))
            .ok_or_else(|| Error::new("That check has not been run yet".to_owned()))
    }
}

pub(super) fn candidate(connection: &Connection, model: &str) -> Candidate {
    let connection_id = Some(connection.id.clone()).filter(|id| !id.is_empty());
    Candidate { connection: connection.name.clone(), connection_id, model: model.to_owned() }
}

/// An older run has only the connection's name, but an id is made from the name that it was first saved under.
fn connection_of<'a>(stored: &Candidate, connections: &'a [Connection]) -> Option<&'a Connection> {
    let with_id = |id: &str| connections.iter().find(|connection| connection.id == id);
    let named = || connections.iter().find(|connection| connection.name == stored.connection);
    match &stored.connection_id {
        Some(id) => with_id(id).or_else(named),
        None if stored.connection == Connection::DIRECT => None,
        None => named().or_else(|| with_id(&files::slug(&stored.connection))),
    }
}

pub(super) fn to_line(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(value).map_err(|error| Error::new(error.to_string()))? + "\n")
}
