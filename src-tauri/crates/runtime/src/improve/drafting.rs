//! The one way to start, stop and resume the drafting of checks. `runs/draft-N.jsonl` has the plan on its first line,
//! and then a line for each tool that the writer has answered about.

use std::path::Path;
use std::sync::Arc;

use toolroom_improve::{DraftFilter, DraftPlan, DraftRequest, Drafted, Drafts};
use toolroom_json::Error;
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_project::check::Check;
use toolroom_tokens::Counter;

use super::Writer;
use crate::checks::{CheckSettings, Dispatcher, Ended, Estimate, Runs, Spending, StopRequest};
use crate::document::Document;
use crate::store;

pub fn drafting_estimate(
    plan: &DraftPlan,
    project: &Project,
    writer: &Writer,
    counter: &mut Counter,
) -> Estimate {
    writer.estimate(plan.requests(project, &[], &[]).iter().map(|request| &request.question), 1, counter)
}

/// The stored draftings of a project.
pub struct Draftings(Runs);

/// A drafting as its file has it.
pub struct StoredDrafting {
    pub plan: DraftPlan,
    pub answered: Vec<Drafted>,
    spending: Spending,
}

impl Draftings {
    /// Those of the project in `folder`. Nothing is read yet.
    pub fn in_project(folder: &Path) -> Self {
        Self(Runs::in_project(folder).named("draft-").beside_others())
    }

    pub fn latest(&self) -> Option<u32> {
        self.0.numbers().pop()
    }

    pub fn read(&self, number: u32) -> Result<StoredDrafting, Error> {
        let (plan, mut lines) = self.0.lines::<DraftPlan, Drafted>(number)?;
        let answered = lines.by_ref().collect();
        Ok(StoredDrafting { plan, answered, spending: lines.spending })
    }
}

/// A drafting that is ready to go. Starting and resuming read and write files.
pub struct DraftRun {
    pub number: u32,
    pub so_far: StoredDrafting,
    writer: Writer,
    dispatcher: Arc<Dispatcher>,
}

impl DraftRun {
    pub fn start(
        stored: &Draftings,
        plan: DraftPlan,
        writer: Writer,
        settings: &CheckSettings,
    ) -> Result<Self, Error> {
        settings.can_hold([&*writer.0])?;
        let (number, record) = stored.0.start(&plan)?;
        let so_far = StoredDrafting { plan, answered: Vec::new(), spending: Spending::default() };
        Ok(Self {
            number,
            writer,
            dispatcher: Dispatcher::new(settings, so_far.spending, Some(record))?,
            so_far,
        })
    }

    /// `connect` gives the writer for the stored plan, or refuses it.
    pub fn resume(
        stored: &Draftings,
        number: u32,
        settings: &CheckSettings,
        connect: impl FnOnce(&DraftPlan) -> Result<Writer, Error>,
    ) -> Result<Self, Error> {
        // The file is read only once no other program can add to it.
        let record = stored.0.resume(number)?;
        let so_far = stored.read(number)?;
        let (writer, settings) = (connect(&so_far.plan)?, settings.resuming(so_far.spending));
        settings.can_hold([&*writer.0])?;
        Ok(Self {
            number,
            writer,
            dispatcher: Dispatcher::new(&settings, so_far.spending, Some(record))?,
            so_far,
        })
    }

    /// Asks about each tool that is still open, and gives `deliver` each reply's drafts as they arrive. None repeats
    /// a check of the project or one under review. Dropping the future stops it too.
    pub async fn finish(
        self,
        Document { project, renames, offered_checks, .. }: &Document,
        stop: &StopRequest,
        mut deliver: impl FnMut(&Tool, &[Arc<Check>]) -> Result<(), Error>,
    ) -> Result<(Drafts, Ended), Error> {
        let Self { so_far: StoredDrafting { plan, answered, .. }, writer, dispatcher, .. } = self;
        let (requests, mut drafts) = (plan.requests(project, renames, &answered), Drafts::default());
        for gone in
            plan.open(&answered).into_iter().filter(|name| requests.iter().all(|one| one.planned != *name))
        {
            drafts
                .failed
                .insert(gone.to_owned(), "It is switched off, or no longer in the project".to_owned());
        }
        let mut filter = DraftFilter::new(writer.name(), project.checks.iter().chain(offered_checks));
        let job = |dispatcher: Arc<Dispatcher>, request: DraftRequest| {
            let writer = writer.clone();
            async move {
                let reply = writer.ask(&dispatcher, &request.question).await;
                let no_reply = reply.as_ref().err().cloned();
                ((request, reply), no_reply)
            }
        };
        let all = dispatcher.each(requests, stop, job, |(request, reply), _| {
            match reply {
                Ok(reply) => {
                    let drafted = filter.read(&request, &reply);
                    // In this order a crash between the two costs a request, and not the drafts.
                    deliver(&request.tool, &drafted.checks)?;
                    dispatcher.record(&drafted)?;
                    drafts.add(drafted);
                }
                Err(why) => drop(drafts.failed.insert(request.tool.name.clone(), why.to_string())),
            }
            Ok(())
        });
        let halted = all.await?;
        Ok((drafts, Ended { halted, spending: dispatcher.close()? }))
    }
}

/// Adds checks to the project in `folder`, as it is on disk now.
pub fn add_checks(folder: &Path, checks: &[Arc<Check>]) -> Result<(), Error> {
    store::change_folder(folder, |document, _| {
        document.project.checks.extend_from_slice(checks);
        Ok(())
    })
}
