//! `toolroom import`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolroom_core::names;
use toolroom_core::project::Clash;
use toolroom_engine::input;

use crate::source::Source;
use crate::{Verdict, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: Source,
    /// The project's folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Take only this tool; give it once for each
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// What to do with a tool whose name the project has for another
    #[arg(long, default_value = "rename", value_parser = PossibleValuesParser::new(["rename", "replace", "skip"]).map(clash))]
    on_clash: Clash,
}

fn clash(name: String) -> Clash {
    match name.as_str() {
        "replace" => Clash::Replace,
        "skip" => Clash::Skip,
        _ => Clash::Rename,
    }
}

pub(crate) fn run(Arguments { source, output, only, on_clash }: &Arguments) -> Result<Verdict> {
    let mut imported = input::import_file(&source.input, source.from)?;
    let project = &mut imported.project;
    if let Some(name) = only.iter().find(|name| project.tool_named(name).is_none()) {
        let known: Vec<_> = project.tools.iter().map(|tool| &tool.name).collect();
        bail!("--only names `{name}`, and the tools are {}", names::listed(&known));
    }
    project.tools.retain(|tool| only.is_empty() || only.contains(&tool.name));
    let (added, notes) = input::import_into(imported, *on_clash, output)?;
    notes.iter().for_each(terminal::note);
    terminal::line(format!("Added {} to {}.", names::counted(added, "tool"), output.display()))?;
    Ok(Verdict::Fine)
}
