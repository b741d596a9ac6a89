//! `toolroom lint`.

mod report;

use std::sync::Arc;

use anyhow::Result;
use clap::{Args, ValueEnum};
use toolroom_formats::import::Places;
use toolroom_json::names;
use toolroom_lint::{History, LintFinding, Linter, Scope};
use toolroom_model::target::Target;
use toolroom_project::Project;
use toolroom_runtime::home::Home;
use toolroom_runtime::{files, input};
use toolroom_schema::Severity;

use crate::source::{Mcp, Source};
use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
#[command(mut_arg("input", Mcp::or_input))]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    mcp: Mcp,
    /// Judge for this dialect, host or MCP client, in place of the project's targets; give it once for each
    #[arg(long = "for", value_name = "TARGET")]
    targets: Vec<Target>,
    /// A provider's error message; only the findings that explain it are listed
    #[arg(long, value_name = "TEXT")]
    error: Option<String>,
    /// Treat every tool as strict
    #[arg(long)]
    strict: bool,
    /// Judge the tools as `export` gives them, not as they are written
    #[arg(long, conflicts_with = "fix")]
    converted: bool,
    /// Apply the fixes that keep the same arguments valid, in the project or the JSON file
    #[arg(long, conflicts_with = "mcp")]
    fix: bool,
    /// What a host puts before each name, such as mcp__server__
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
    /// Overrides the input's model
    #[arg(long)]
    model: Option<String>,
    /// Also list each tool's open points on the design checklist
    #[arg(long)]
    checklist: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let (project, findings) = judge(arguments)?;
    let checklist = arguments.checklist.then(|| report::open_points(&project));
    let findings = narrowed(findings, arguments.error.as_deref());
    let findings: Vec<_> = findings.into_iter().map(Arc::unwrap_or_clone).collect();
    let path = input::file_of(arguments.source.input());
    let text = || path.is_file().then(|| files::read_text(&path).ok()).flatten().unwrap_or_default();
    match if arguments.json { Format::Json } else { arguments.format } {
        Format::Text => terminal::text(report::for_people(&findings, checklist.as_deref())),
        Format::Json => terminal::json(&report::as_json(&findings, checklist.as_deref())),
        Format::Sarif => terminal::json(&report::sarif(&findings, &path, Places::of(&text()).as_ref())),
        Format::Github => report::github(&findings, &path, Places::of(&text()).as_ref())
            .iter()
            .try_for_each(|command| terminal::workflow_command(command)),
    }?;
    Ok(Verdict::faulty_if(findings.iter().any(|finding| finding.severity == Severity::Error)))
}

fn judge(arguments: &Arguments) -> Result<(Project, Vec<Arc<LintFinding>>)> {
    let (input, models) =
        (arguments.source.read_with(&arguments.mcp, None)?, Home::find()?.preferences()?.models());
    let history = Some(History { steps: &input.written, models: &models, repairs: &input.repairs });
    let scope = Scope { strict: arguments.strict, targets: &arguments.targets, history };
    let (mut linter, mut project) = (Linter::default(), input.project.clone());
    if arguments.fix {
        let fixed = input::fix_in_place(arguments.source.input(), &mut project, |project| {
            linter.fix_safely(project, scope).len()
        })?;
        terminal::note(format!("Fixed {}.", names::counted(fixed, "finding")));
    }
    project.prefix = arguments.prefix.clone().unwrap_or(project.prefix);
    project.model = arguments.model.clone().or(project.model);
    if arguments.converted && arguments.strict {
        project.make_strict();
    }
    let findings = match arguments.converted {
        true => linter.lint_converted(&project, Scope { strict: false, ..scope }, &models),
        false => linter.lint(&project, scope),
    };
    Ok((project, findings))
}

/// The findings that explain `error`, or all of them if none does.
fn narrowed(findings: Vec<Arc<LintFinding>>, error: Option<&str>) -> Vec<Arc<LintFinding>> {
    match error.map(|error| toolroom_lint::explaining(&findings, error)) {
        Some(causes) if !causes.is_empty() => return causes,
        Some(_) => terminal::note("No finding explains that error, so all of them are listed."),
        None => {}
    }
    findings
}
