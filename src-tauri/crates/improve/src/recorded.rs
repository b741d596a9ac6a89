//! Offers what a model did in the project's conversations as checks.

use std::collections::HashSet;
use std::sync::Arc;

use toolroom_model::conversation::{Step, Stop, Tree};
use toolroom_project::Project;
use toolroom_project::check::Check;

/// More than this could not be reviewed in one sitting.
pub const MOST_OFFERED: usize = 200;

/// A check for each question that a real model replied to, which expects the same calls again. A question that
/// the project or `offered` has already is passed over, and so is a reply that called a tool which the check lacks.
/// `adapt` gets each check with the steps down to its reply, and may change it or leave it out.
pub fn recorded_checks<'a>(
    project: &Project,
    offered: &[Arc<Check>],
    trees: impl Iterator<Item = &'a Tree>,
    adapt: impl Fn(Check, &[Arc<Step>]) -> Option<Check>,
) -> Vec<Arc<Check>> {
    let mut known: HashSet<_> =
        project.checks.iter().chain(offered).map(|check| check.prompt.clone()).collect();
    let replies = trees.flat_map(|tree| (1..=tree.newest()).map(move |id| (tree, id)));
    let check = |(tree, id): (&Tree, _)| {
        let (reply, question) = (tree.step(id)?.reply()?, tree.step(tree.parent(id))?.message()?);
        if reply.origin.is_none()
            || !matches!(reply.stop, Stop::Calls | Stop::Done)
            || known.contains(question)
        {
            return None;
        }
        let steps = tree.steps(id);
        let check =
            Check::correcting(&steps, Check::repeating(&steps)?.expect.pinned_by(question), &project.system)?;
        let check = adapt(check, &steps)?;
        (check.flaw(&project.tools).is_none() && known.insert(question.to_owned())).then(|| Arc::new(check))
    };
    replies.filter_map(check).take(MOST_OFFERED).collect()
}
