//! `toolroom apply`.

use std::path::PathBuf;

use anyhow::Result;
use toolroom_formats::diff;
use toolroom_formats::diff::Line;
use toolroom_json::names::counted;
use toolroom_runtime::home::Home;
use toolroom_runtime::sources::{self, Applied};
use toolroom_sync::write_back::WritePlan;

use crate::terminal;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder
    project: PathBuf,
    /// The folder or the file that the tools are defined in, if the project does not know it
    #[arg(long, value_name = "PATH")]
    source: Option<PathBuf>,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write nothing, and print the edits that would be left as a task in Markdown
    #[arg(long, conflicts_with = "json")]
    task: bool,
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(Arguments { project, source, dry_run, task, json }: &Arguments) -> Result<Verdict> {
    let Applied { plan, notes, task: brief } =
        sources::apply(&Home::find()?, project, source.as_deref(), *dry_run || *task).await?;
    match (task, json) {
        (true, _) => terminal::document(&brief),
        (_, true) => terminal::json(&plan),
        _ => for_people(&plan, *dry_run),
    }?;
    notes.iter().for_each(terminal::note);
    Ok(Verdict::faulty_if(!plan.left.is_empty()))
}

fn for_people(WritePlan { written, left, files }: &WritePlan, dry_run: bool) -> std::io::Result<()> {
    for line in files.iter().flat_map(|[old, new]| diff::text_lines(&old.path, &old.text, &new.text)) {
        terminal::line(match line {
            Line::Heading(path) => path,
            Line::Same(text) => format!("  {text}"),
            Line::Removed(text) => format!("- {text}"),
            Line::Added(text) => format!("+ {text}"),
        })?;
    }
    for edit in left {
        terminal::text(format!("\nLeft: {}.\n{}\n", edit.why, edit.instruction))?;
    }
    match (written.len(), left.len()) {
        (0, 0) => terminal::line("No tool differs from its imported version."),
        (written, left) => {
            let (wrote, leave) = if dry_run { ("Would write", "leave") } else { ("Wrote", "left") };
            terminal::text(format!(
                "\n{wrote} {}, and {leave} {}.\n",
                counted(written, "edit"),
                counted(left, "edit")
            ))
        }
    }
}
