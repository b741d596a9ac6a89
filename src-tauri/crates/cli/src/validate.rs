//! `toolroom validate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use toolroom_json::names;
use toolroom_runtime::files;
use toolroom_schema::{Finding, arguments};

use crate::source::Source;
use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The tool's name
    #[arg(long, value_name = "NAME")]
    tool: String,
    /// The arguments as JSON, or - for standard input
    arguments_file: PathBuf,
}

pub(crate) fn run(Arguments { source, tool: name, arguments_file }: &Arguments) -> Result<Verdict> {
    if [source.input(), arguments_file.as_path()] == [Path::new("-"); 2] {
        bail!("Only one of the tools and the arguments can come from standard input");
    }
    let project = source.read()?.project;
    let Some(tool) = project.tool_named(name) else {
        let known: Vec<_> = project.tools.iter().map(|tool| &tool.name).collect();
        bail!("There is no tool named `{name}`. The tools are {}", names::listed(&known));
    };
    if tool.provided.is_some() {
        bail!("`{name}` is a provider's own tool, and has no schema to check against");
    }
    if let Some(mistake) = tool.schema_mistake() {
        bail!("The schema of `{name}` is broken at `{}`: {}", mistake.pointer, mistake.message);
    }
    let findings = arguments::validate(&tool.schema, &files::read_text(arguments_file)?);
    for finding in &findings {
        terminal::line(finding)?;
    }
    let faulty = findings.iter().any(Finding::is_error);
    if !faulty {
        terminal::line(format!("The arguments match the schema of `{name}`."))?;
    }
    Ok(Verdict::faulty_if(faulty))
}
