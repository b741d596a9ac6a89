//! The Problems pane: which findings are unfolded, the faults of a pasted request, and a client's view of a tool.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use toolroom_formats::import::Imported;
use toolroom_json::{Error, Json, bail};
use toolroom_lint::{History, LintFinding, Linter, Scope};
use toolroom_model::catalog::Models;
use toolroom_model::target::Target;
use toolroom_model::tool::ToolId;
use toolroom_project::Project;
use toolroom_schema::Severity;

use super::OpenProject;

#[derive(Deserialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FindingsIntent {
    /// Unfolds one group of findings, or none.
    Unfold {
        group: Option<String>,
    },
    /// The error that the provider gave for the pasted request.
    SetError {
        text: String,
    },
    DismissPasted,
    /// Shows each tool as this client's model sees it, or stops that.
    ViewAs {
        client: Option<Target>,
    },
}

#[derive(Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct FindingsOptions {
    pub(crate) unfolded_group: Option<String>,
    pub(crate) client: Option<Target>,
}

/// The last request that was imported, judged before reading it fixed anything. It is not saved.
pub(crate) struct PastedRequest {
    /// Its errors and warnings.
    pub(crate) findings: Vec<Arc<LintFinding>>,
    pub(crate) error: String,
}

impl PastedRequest {
    /// Judges the request for its own dialect and for the targets of the project that takes it in. There is
    /// nothing to judge if the import is no request.
    pub(super) fn of(imported: &Imported, into: &Project, models: &Models) -> Option<Self> {
        let own = imported.project.dialect.filter(|_| imported.repairs.pasted.is_request())?;
        let targets = [&[Target::from(own)], &into.targets[..]].concat();
        let steps: Vec<_> = imported.steps.iter().cloned().map(Arc::new).collect();
        let history = Some(History { steps: &steps, models, repairs: &imported.repairs });
        let mut findings =
            Linter::default().lint(&imported.project, Scope { strict: false, targets: &targets, history });
        findings.retain(|finding| finding.severity != Severity::Advice);
        Some(Self { findings, error: String::new() })
    }
}

/// A description that is missing, with what its writer needs to see.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub(crate) struct Gap {
    tool: ToolId,
    name: String,
    /// It is absent for the tool's own description.
    pointer: Option<String>,
    /// The start of the tool's description.
    about: String,
    /// The start of the parameter's schema, or of the tool's.
    schema: String,
}

/// Parameters of one name follow each other, so that one text can serve them all.
pub(super) fn gaps(
    project: &Project,
    findings: &[Arc<LintFinding>],
    only: Option<ToolId>,
) -> Result<Vec<Gap>, Error> {
    const SHOWN: usize = 400;
    let start = |text: &str| match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    let gap = |finding: &LintFinding| {
        let tool = project.tool(finding.tool_id?)?;
        let schema = tool.schema.pointer(finding.pointer.as_deref().unwrap_or_default())?;
        Some(Gap {
            tool: tool.id,
            name: tool.name.clone(),
            pointer: finding.pointer.clone(),
            about: start(tool.description.trim()),
            schema: start(&Json::from(schema).spaced()),
        })
    };
    let wanted = findings
        .iter()
        .filter(|finding| finding.wants_description && (only.is_none() || finding.tool_id == only));
    let folds = toolroom_lint::folded(wanted.map(Arc::as_ref));
    let gaps: Vec<_> = folds.iter().flat_map(|fold| fold.statements()).flatten().filter_map(gap).collect();
    if gaps.is_empty() {
        bail!("No finding asks for a description");
    }
    Ok(gaps)
}

pub(crate) fn handle(project: &mut OpenProject, intent: FindingsIntent) {
    match intent {
        FindingsIntent::Unfold { group } => project.options.findings.unfolded_group = group,
        FindingsIntent::SetError { text } => {
            project.pasted.iter_mut().for_each(|pasted| pasted.error.clone_from(&text))
        }
        FindingsIntent::DismissPasted => project.pasted = None,
        FindingsIntent::ViewAs { client } => project.options.findings.client = client,
    }
}
