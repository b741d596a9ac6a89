//! The stored runs of a project. `runs/N.jsonl` has the plan on its first line, and then a line for each trial
//! and for each change in what was spent.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Split};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use toolroom_eval::{Candidate, Mark, Plan, Tally, Trial};
use toolroom_json::{Error, bail};
use toolroom_project::Project;

use super::{Record, Spending};
use crate::connection::Connection;
use crate::files::at;
use crate::{files, store};

/// The runs of one project.
#[derive(Clone)]
pub struct Runs {
    folder: PathBuf,
    /// What the files' names have before the number.
    prefix: &'static str,
    /// Only one of these can be under way, and none beside a run of the checks.
    is_exclusive: bool,
}

/// A run as its file has it.
pub struct StoredRun {
    pub tally: Tally,
    pub spending: Spending,
}

/// The results in a file. A line that was cut short is skipped, so its work is open again.
pub(crate) struct Results<Line> {
    lines: Split<BufReader<File>>,
    /// As of the lines that have been read.
    pub(crate) spending: Spending,
    kind: PhantomData<Line>,
}

impl<Line: DeserializeOwned> Iterator for Results<Line> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        loop {
            let line = self.lines.next()?.ok()?;
            if let Some(spending) = Spending::in_line(&line) {
                self.spending = spending;
            } else if let Ok(result) = serde_json::from_slice(&line) {
                return Some(result);
            }
        }
    }
}

impl Runs {
    /// Those of the project in `folder`. Nothing is read yet.
    pub fn in_project(folder: &Path) -> Self {
        Self { folder: folder.join(store::RUNS_FOLDER), prefix: "", is_exclusive: true }
    }

    /// Another series of numbered files in the same folder, under the same lock.
    pub(crate) fn named(self, prefix: &'static str) -> Self {
        Self { prefix, ..self }
    }

    /// They take no lock. A second program that adds to one of their files is still noticed.
    pub(crate) fn beside_others(self) -> Self {
        Self { is_exclusive: false, ..self }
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

    /// The run that `number` is compared with. That is the pinned one, or else the last before it that graded anything.
    pub fn baseline(&self, number: u32, connections: &[Connection]) -> Result<Option<(u32, Tally)>, Error> {
        if let Some(pinned) = self.pinned().filter(|&pinned| pinned != number) {
            return Ok(Some((pinned, self.read(pinned, connections)?.tally)));
        }
        for earlier in self.numbers().into_iter().rev().filter(|&other| other < number) {
            let StoredRun { tally, .. } = self.read(earlier, connections)?;
            if tally.progress().1 > 0 {
                return Ok(Some((earlier, tally)));
            }
        }
        Ok(None)
    }

    pub(crate) fn start(&self, plan: &impl Serialize) -> Result<(u32, Record), Error> {
        let (lock, number) = (self.lock()?, self.next_number());
        files::replace(&self.path(number), &to_line(plan)?)?;
        Ok((number, Record::open(self.clone(), number, lock)?))
    }

    pub(crate) fn resume(&self, number: u32) -> Result<Record, Error> {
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

    fn lock(&self) -> Result<Option<File>, Error> {
        self.create_folder();
        if !self.is_exclusive {
            return Ok(None);
        }
        let lock = File::create(self.folder.join(".lock")).map_err(at(&self.folder))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("This project's checks are already running");
        }
        Ok(Some(lock))
    }

    /// A file's first line, and its others.
    pub(crate) fn lines<First: DeserializeOwned, Other>(
        &self,
        number: u32,
    ) -> Result<(First, Results<Other>), Error> {
        let path = self.path(number);
        let mut lines = BufReader::new(File::open(&path).map_err(at(&path))?).split(b'\n');
        let first = lines.next().transpose().map_err(at(&path))?.unwrap_or_default();
        let first = serde_json::from_slice(&first).map_err(at(&path))?;
        Ok((first, Results { lines, spending: Spending::default(), kind: PhantomData }))
    }

    fn trials(&self, number: u32) -> Result<(Plan, Results<Trial>), Error> {
        let (plan, trials) = self.lines::<Plan, Trial>(number)?;
        if plan.trials() > 10_000_000 {
            return Err(at(&self.path(number))("It plans more than the limit of 10,000,000 trials"));
        }
        Ok((plan, trials))
    }

    /// Makes a stored plan comparable with a new one. Its models get the names that `connections` have today.
    pub(crate) fn as_of_today<'a>(
        project: &mut Project,
        models: impl IntoIterator<Item = &'a mut Candidate>,
        connections: &[Connection],
    ) {
        project.format = Default::default();
        project.take_ids_from(&Project::default());
        for stored in models {
            if let Some(connection) = connection_of(stored, connections) {
                *stored = Candidate { own_models: stored.own_models, ..candidate(connection, &stored.model) };
            }
        }
    }

    pub fn read(&self, number: u32, connections: &[Connection]) -> Result<StoredRun, Error> {
        let (mut plan, mut trials) = self.trials(number)?;
        Self::as_of_today(&mut plan.project, &mut plan.models, connections);
        let mut tally = Tally::new(plan);
        trials.by_ref().for_each(|trial| tally.add(&trial));
        Ok(StoredRun { spending: trials.spending.at_least(tally.cost()), tally })
    }

    /// The trial of one check on one model that is most worth reading: a failure, if there is one.
    pub fn example(&self, number: u32, place: (usize, usize)) -> Result<Trial, Error> {
        let (plan, trials) = self.trials(number)?;
        let own = trials.filter(|trial| trial.trial < plan.trials() && plan.place(trial.trial) == place);
        own.min_by_key(|trial| (trial.grade.mark != Mark::Failed, trial.grade.mark == Mark::Ungraded))
            .ok_or_else(|| Error::new("That check has not been run yet".to_owned()))
    }
}

pub(super) fn candidate(connection: &Connection, model: &str) -> Candidate {
    let connection_id = Some(connection.id.clone()).filter(|id| !id.is_empty());
    Candidate {
        connection: connection.name.clone(),
        connection_id,
        model: model.to_owned(),
        own_models: false,
    }
}

/// An older run has only the connection's name, but an id is made from the name that it was first saved under.
pub(crate) fn connection_of<'a>(stored: &Candidate, connections: &'a [Connection]) -> Option<&'a Connection> {
    let with_id = |id: &str| connections.iter().find(|connection| connection.id == id);
    let named = || connections.iter().find(|connection| connection.name == stored.connection);
    match &stored.connection_id {
        Some(id) => with_id(id),
        None if stored.connection == Connection::DIRECT => None,
        None => named().or_else(|| with_id(&files::slug(&stored.connection))),
    }
}

pub(super) fn to_line(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(value).map_err(|error| Error::new(error.to_string()))? + "\n")
}
