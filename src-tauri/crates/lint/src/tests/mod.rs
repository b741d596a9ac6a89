mod faults;
mod noise;
mod pasted;
mod properties;
mod recordings;
mod refusals;
mod rules;
mod targets;

use std::sync::{Arc, LazyLock};

use toolroom_formats::import::{Imported, import};
use toolroom_model::catalog::Models;
use toolroom_model::target::Target;
use toolroom_testing::shared;

use crate::{History, LintFinding, Linter, Scope};

fn judge(imported: &Imported) -> Vec<Arc<LintFinding>> {
    judge_for(imported, &[])
}

fn judge_for(
    Imported { project, steps, repairs, .. }: &Imported,
    targets: &[Target],
) -> Vec<Arc<LintFinding>> {
    static MODELS: LazyLock<Models> = LazyLock::new(|| Models::with(&[]));
    let history = History { steps: &shared(steps), models: &MODELS, repairs };
    Linter::default().lint(project, Scope { strict: false, targets, history: Some(history) })
}

#[test]
fn after_an_edit_only_that_tool_is_judged_again() {
    let (mut project, mut linter) =
        (import("[{name: 'a'}, {name: 'b'}, {name: 'c'}]", None).unwrap().project, Linter::default());
    linter.lint(&project, Scope::default());
    project.tool_mut(2).unwrap().description.push('x');
    linter.lint(&project, Scope::default());
    assert_eq!(linter.judged, 4);
}

#[test]
fn a_rule_is_silenced_for_one_tool_or_for_all() {
    let mut project = import("[{name: 'get.a'}, {name: 'get.b'}]", None).unwrap().project;
    let named = |project: &_| -> Vec<_> {
        let findings = Linter::default().lint(project, Scope::default());
        findings
            .iter()
            .filter(|finding| finding.rule == "tool-name")
            .filter_map(|finding| finding.tool.clone())
            .collect()
    };
    project.tool_mut(1).unwrap().silenced.push("tool-name".into());
    assert_eq!(named(&project), ["get.b"]);
    project.silenced.push("tool-name".into());
    assert_eq!(named(&project), [""; 0]);
}
