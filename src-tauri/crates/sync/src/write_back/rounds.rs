//! Writes the edits in rounds. Each round reads the code again and takes one step for each edit that it does not yet
//! give, so edits to one place never collide, and an edit counts as written only once it has been read back.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use toolroom_json::splice::Splices;
use toolroom_model::tool::Tool;

use super::code::Program;
use super::code::syntax::NodeId;
use super::edits::{self, Edit};
use super::survey::{Searched, Survey};
use super::ways::{Obstacle, Step, Wishes};

/// One edit takes at most so many steps.
const MOST_STEPS: usize = 12;
const MISREAD: &str = "It would not read back as it was written";

/// For each edit, where it is written in the code as it was, or why it is not.
pub(super) type Outcome = Result<NodeId, Obstacle>;

/// Gives the code as it will be.
pub(super) fn write<'p>(
    program: &Program<'p>,
    tools: &[Tool],
    edits: &[Edit],
) -> (Program<'p>, Vec<Outcome>) {
    let searched = Searched::of(program, tools);
    let survey = Survey::of(program, tools, &searched);
    let reworked = survey.reworked_files();
    let mut outcomes: Vec<_> = edits.iter().map(|edit| admit(&survey, edit, &reworked)).collect();
    loop {
        while leave_dependents(&survey, edits, &mut outcomes) {}
        let mut attempt = Attempt::of(&survey, program.clone(), edits, &outcomes);
        let failures = attempt.run(&searched);
        let is_spoilt = |index: usize| attempt.progress[index].steps > 0;
        let must_repeat = failures.iter().any(|&(index, _)| is_spoilt(index));
        // An edit that was never begun may only have been in the way of one that is now given up.
        for (index, why) in failures.iter().filter(|&&(index, _)| is_spoilt(index) || !must_repeat) {
            outcomes[*index] = Err(survey.obstacle(&edits[*index], why));
        }
        if !must_repeat && !leave_dependents(&survey, edits, &mut outcomes) {
            let written = outcomes.iter_mut().zip(&attempt.progress).filter(|(outcome, _)| outcome.is_ok());
            written.for_each(|(outcome, own)| *outcome = own.first.map_or(outcome.clone(), Ok));
            return (attempt.program, outcomes);
        }
    }
}

/// An edit is tried only where the code has what was imported, or already has what is wanted.
fn admit(survey: &Survey, edit: &Edit, reworked: &HashSet<usize>) -> Outcome {
    if let Some(why) = edit.refusal {
        return Err(survey.obstacle(edit, why));
    }
    let reading = survey.reading(edit)?;
    if edit.pointer.is_none() && reading.node().is_some_and(|(file, ..)| reworked.contains(&file)) {
        return Err(survey.obstacle(edit, "The code adds to its tools' descriptions when it runs"));
    }
    let is_done = edit.new.is_some() && reading.says(edit.new.as_ref());
    let is_as_imported =
        reading.says(edit.old.as_ref()) || edit.new.is_some() && reading.says(edit.replaced());
    reading.node().filter(|_| is_as_imported || is_done).ok_or_else(|| survey.mismatch(edit, &reading))
}

/// Says whether there were any.
fn leave_dependents(survey: &Survey, edits: &[Edit], outcomes: &mut [Outcome]) -> bool {
    let mut by_tool = HashMap::<_, Vec<_>>::new();
    edits
        .iter()
        .zip(&*outcomes)
        .filter(|(_, outcome)| outcome.is_err())
        .for_each(|(edit, _)| by_tool.entry(edit.tool).or_default().push(edit));
    let mut has_any = false;
    for (edit, outcome) in edits.iter().zip(outcomes.iter_mut()).filter(|(_, outcome)| outcome.is_ok()) {
        if let Some(other) = by_tool.get(&edit.tool).into_iter().flatten().find(|other| edit.needs(other)) {
            let why = format!("It goes with the change to `{}`, which is left", other.keyword.name);
            (*outcome, has_any) = (Err(survey.obstacle(edit, &why)), true);
        }
    }
    has_any
}

#[derive(Clone, Default)]
struct Progress {
    steps: usize,
    /// Whether one of its steps was more than a detour.
    has_written: bool,
    files: HashSet<usize>,
    /// Where the first round would write it.
    first: Option<NodeId>,
}

struct Attempt<'a, 'p> {
    before: &'a Survey<'a>,
    program: Program<'p>,
    /// The imported versions, with the edits that are written so far.
    tools: Vec<Tool>,
    edits: &'a [Edit],
    /// The positions of those that are tried.
    tried: Vec<usize>,
    progress: Vec<Progress>,
}

type Failures = Vec<(usize, String)>;

impl<'a, 'p> Attempt<'a, 'p> {
    fn of(before: &'a Survey<'a>, program: Program<'p>, edits: &'a [Edit], outcomes: &[Outcome]) -> Self {
        let tried = (0..edits.len()).filter(|&index| outcomes[index].is_ok()).collect();
        Self {
            before,
            program,
            tools: before.tools.to_vec(),
            edits,
            tried,
            progress: vec![Progress::default(); edits.len()],
        }
    }

    /// Gives the edits that the code does not have in the end.
    fn run(&mut self, searched: &Searched) -> Failures {
        let (mut steps, mut failures) = self.next_steps(self.before);
        steps.iter().for_each(|(index, step)| self.progress[*index].first = Some(step.node));
        while !steps.is_empty() {
            let broken = self.take(steps);
            if !broken.is_empty() {
                return broken;
            }
            let survey = Survey::of(&self.program, &self.tools, searched);
            (steps, failures) = self.next_steps(&survey);
            if steps.is_empty() {
                failures.extend(self.harmful(&survey));
            }
        }
        failures
    }

    fn next_steps(&self, survey: &Survey) -> (Vec<(usize, Step)>, Failures) {
        let tried = || self.tried.iter().map(|&index| (index, &self.edits[index]));
        let wishes: Wishes =
            tried().map(|(_, edit)| ((edit.tool, &edit.pointer, &edit.keyword), edit)).collect();
        let (mut steps, mut failures) = (Vec::new(), Vec::new());
        for (index, edit) in tried() {
            let Progress { steps: taken, has_written, .. } = self.progress[index];
            let next = survey.reading(edit).and_then(|reading| match reading.says(edit.new.as_ref()) {
                // A template, or a text that differs only in the blanks around it, says both.
                true if has_written || !reading.says(edit.old.as_ref()) => Ok(None),
                _ if taken == MOST_STEPS => Err(survey.obstacle(edit, MISREAD)),
                _ => survey.step(edit, &reading, &wishes, taken > 0 && !has_written).map(Some),
            });
            match next {
                Ok(step) => steps.extend(step.map(|step| (index, step))),
                Err(Obstacle { why, .. }) => failures
                    .push((index, if has_written && edit.new.is_some() { MISREAD.to_owned() } else { why })),
            }
        }
        (steps, failures)
    }

    /// Takes those of the steps that do not touch one another, and gives any that break their file's syntax.
    fn take(&mut self, steps: Vec<(usize, Step)>) -> Failures {
        let (mut by_file, mut at_node) = (BTreeMap::<_, (Batch, Vec<_>)>::new(), HashMap::new());
        for (index, Step { node, splices, is_detour }) in steps {
            let file = &self.program.code.files[node.0];
            let splices =
                Splices(splices.0.into_iter().map(|(bytes, text)| (bytes, file.holding(&text))).collect());
            let (batch, taken) = by_file.entry(node.0).or_default();
            let is_first = is_detour || *at_node.entry(node).or_insert_with(|| splices.clone()) == splices;
            if !is_first || !batch.add(&splices, is_detour.then_some(node)) {
                continue;
            }
            let own = &mut self.progress[index];
            (own.steps, own.has_written) = (own.steps + 1, own.has_written || !is_detour);
            own.files.insert(node.0);
            if !is_detour {
                self.edits[index].apply(&mut self.tools[self.edits[index].tool]);
            }
            taken.push((index, splices));
        }
        let mut broken = Vec::new();
        for (file, (batch, taken)) in by_file {
            let (old, was_sound) =
                (self.program.text(file).to_owned(), !self.program.module(file).has_errors);
            self.program.set_text(file, batch.splices.apply(&old));
            if was_sound && self.program.module(file).has_errors {
                let breaks = |(_, splices): &&(usize, Splices)| {
                    self.program.parse(file, &splices.clone().apply(&old)).has_errors
                };
                let guilty: Vec<_> = taken.iter().filter(breaks).collect();
                let guilty = if guilty.is_empty() { taken.iter().collect() } else { guilty };
                broken.extend(guilty.into_iter().map(|(index, _)| (*index, MISREAD.to_owned())));
            }
        }
        broken
    }

    /// The edits after which another description no longer reads as it should.
    fn harmful(&self, after: &Survey) -> Failures {
        let is_edited: HashSet<_> =
            self.tried.iter().map(|&index| (self.edits[index].tool, &self.edits[index].pointer)).collect();
        let mut failures = Vec::new();
        for (tool, own) in self
            .before
            .chosen
            .iter()
            .enumerate()
            .filter_map(|(tool, all)| Some((tool, &self.before.sites[*all.first()?])))
        {
            let is_kept = |pointer| {
                after.chosen[tool]
                    .first()
                    .is_some_and(|&site| after.has_description(&after.sites[site], pointer))
            };
            let is_still_wanted = |pointer| !edits::description(&self.tools[tool], pointer).is_empty();
            let is_lost = |pointer| {
                !is_edited.contains(&(tool, pointer))
                    && is_still_wanted(pointer)
                    && self.before.has_description(own, pointer)
                    && !is_kept(pointer)
            };
            let files: HashSet<_> = own
                .spots
                .iter()
                .filter(|(pointer, _)| is_lost(*pointer))
                .flat_map(|(_, layers)| layers)
                .map(|layer| layer.place().node.0)
                .collect();
            let mut suspects: Vec<_> = self
                .tried
                .iter()
                .filter(|_| !files.is_empty())
                .filter(|&&index| !self.progress[index].files.is_disjoint(&files))
                .collect();
            if suspects.iter().any(|&&index| self.edits[index].tool == tool) {
                suspects.retain(|&&index| self.edits[index].tool == tool);
            }
            failures.extend(
                suspects
                    .into_iter()
                    .map(|&index| (index, "Another description would no longer read as it does".to_owned())),
            );
        }
        failures
    }
}

/// The splices of one round in one file. Several edits may ask for the same one, as for an import.
#[derive(Default)]
struct Batch {
    splices: Splices,
    /// By their starts: how far they reach, the node whose detours they are, and their positions among the splices.
    by_start: BTreeMap<usize, (usize, Option<NodeId>, Vec<usize>)>,
}

impl Batch {
    /// Adds all of them, or none if one touches another that is there. The detours of one node may stand side by side.
    fn add(&mut self, Splices(all): &Splices, detour: Option<NodeId>) -> bool {
        let is_there = |one: &(Range<usize>, String)| {
            self.by_start
                .get(&one.0.start)
                .is_some_and(|(.., there)| there.iter().any(|&index| self.splices.0[index] == *one))
        };
        let new: Vec<_> = all.iter().filter(|one| !is_there(one)).cloned().collect();
        let touches = |(bytes, _): &(Range<usize>, String)| {
            let before = self.by_start.range(..=bytes.end).next_back();
            before.is_some_and(|(_, (end, other, _))| {
                *end >= bytes.start && (detour.is_none() || detour != *other)
            })
        };
        let is_free = !new.iter().any(touches);
        for (bytes, text) in new.into_iter().filter(|_| is_free) {
            let (end, _, there) = self.by_start.entry(bytes.start).or_insert((0, detour, Vec::new()));
            *end = bytes.end.max(*end);
            there.push(self.splices.0.len());
            self.splices.replace(bytes, text);
        }
        is_free
    }
}
