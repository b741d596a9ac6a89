//! A run's results as JUnit XML, with a suite for each model and a case for each check.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};
use toolroom_eval::{Cell, Tally};

use crate::terminal::one_line;

pub(super) fn xml(tally: &Tally) -> Result<String, SerializeError> {
    let mut report = Report::new("toolroom");
    for (position, model) in tally.plan.labels().iter().enumerate() {
        let mut suite = TestSuite::new(spelt_out(model));
        for (check, row) in tally.plan.project.checks.iter().zip(&tally.cells) {
            let mut case = TestCase::new(spelt_out(&check.label()), status(&row[position]));
            case.set_classname(spelt_out(model));
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string()
}

fn status(cell: &Cell) -> TestCaseStatus {
    let mut status = match cell {
        Cell { failed: 1.., .. } => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Cell { ungraded: 1.., .. } => TestCaseStatus::non_success(NonSuccessKind::Error),
        Cell { passed: 0, .. } => TestCaseStatus::skipped(),
        _ => return TestCaseStatus::success(),
    };
    status.set_message(spelt_out(cell.reason.as_deref().unwrap_or("Not run")));
    status
}

/// XML cannot hold these characters. The library would drop the control characters, and write the other two.
fn spelt_out(text: &str) -> String {
    one_line(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
