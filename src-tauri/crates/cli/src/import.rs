//! `toolroom import`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolroom_formats::import::Imported;
use toolroom_json::names;
use toolroom_model::catalog::Dialect;
use toolroom_project::Clash;
use toolroom_runtime::home::Home;
use toolroom_runtime::input::{Log, Opened};
use toolroom_runtime::reader::ToolCommand;
use toolroom_runtime::sources::Report;
use toolroom_runtime::{input, mcp, sources};

use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A file of tools or checks, a source file, a request, an agent's log, an OpenAPI document, a project, or - for standard input
    #[arg(required_unless_present_any = ["mcp", "command", "refresh"])]
    input: Option<PathBuf>,
    /// Allow a source file to be run, to read its tools
    #[arg(long)]
    run: bool,
    /// Take the tools that this command prints. Typing it here allows it
    #[arg(long, conflicts_with_all = ["input", "mcp", "from", "last"])]
    command: Option<String>,
    /// Merge in the changes of every source, or of the one that is given, and keep the project's edits
    #[arg(long, conflicts_with_all = ["mcp", "only", "on_clash", "last"])]
    refresh: bool,
    /// The dialect of a request body that could be in several
    #[arg(long, value_name = "DIALECT")]
    from: Option<Dialect>,
    /// Take the tools of a live MCP server, or refresh them. Typing the command here allows it
    #[arg(long, value_name = "COMMAND_OR_URL", conflicts_with_all = ["input", "from", "only", "on_clash", "last"])]
    mcp: Option<String>,
    /// For an MCP address. In the value, ${env:NAME} stands for a variable
    #[arg(long, value_name = "NAME: VALUE", requires = "mcp")]
    header: Vec<String>,
    /// For an MCP address: sign in through the browser first. The tokens stay in the keychain
    #[arg(long, requires = "mcp")]
    sign_in: bool,
    /// For an MCP command: the folder to run it in
    #[arg(long, value_name = "DIR", requires = "mcp")]
    cwd: Option<PathBuf>,
    /// The project's folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Take only this tool; give it once for each
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// What to do with a tool whose name the project has for another
    #[arg(long, default_value = "rename", value_parser = PossibleValuesParser::new(["rename", "replace", "skip"]).map(clash))]
    on_clash: Clash,
    /// Of a log, take only the latest N conversations
    #[arg(long, value_name = "N")]
    last: Option<NonZeroUsize>,
}

fn clash(name: String) -> Clash {
    match name.as_str() {
        "replace" => Clash::Replace,
        "skip" => Clash::Skip,
        _ => Clash::Rename,
    }
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let (folder, file) = (&arguments.output, arguments.input.as_deref());
    if let Some(target) = &arguments.mcp {
        let (headers, directory) = (&arguments.header, arguments.cwd.as_deref());
        let sign_in = arguments.sign_in.then_some(show_sign_in_page as fn(&str));
        let server = mcp::TypedServer { target, headers, directory, sign_in };
        return report("Brought", mcp::import_from(&Home::find()?, server, folder).await?, folder);
    }
    let reader = arguments.command.as_deref().map(ToolCommand::typed).transpose()?;
    let imported = match (reader.or_else(|| ToolCommand::of_file(file?).filter(|_| arguments.run)), file) {
        (Some(reader), _) => sources::run(&Home::find()?, &reader, file).await?,
        (None, None) => return refresh(None, arguments).await,
        (None, Some(path)) => match input::open_file(path, arguments.from)? {
            Opened::Log(_) if arguments.refresh => {
                bail!("{} is a log, which cannot be refreshed from", path.display())
            }
            Opened::Log(log) => {
                return import_log(&log, arguments).with_context(|| path.display().to_string());
            }
            Opened::Code(reader) => return Err(reader.needs_permission().within(path.display()).into()),
            Opened::Tools(_) if arguments.last.is_some() => {
                bail!("--last is for a log, and {} is not one", path.display())
            }
            Opened::Tools(imported) => *imported,
        },
    };
    if arguments.refresh {
        return refresh(Some(imported), arguments).await;
    }
    report(
        "Added",
        input::import_into(picked(imported, &arguments.only)?, arguments.on_clash, folder)?,
        folder,
    )
}

fn report(verb: &str, (count, notes): (usize, Vec<String>), folder: &Path) -> Result<Verdict> {
    notes.iter().for_each(terminal::note);
    terminal::line(format!("{verb} {} to {}.", names::counted(count, "tool"), folder.display()))?;
    Ok(Verdict::Fine)
}

async fn refresh(given: Option<Imported>, arguments: &Arguments) -> Result<Verdict> {
    let reports = sources::refresh(&Home::find()?, &arguments.output, given, arguments.run).await?;
    for Report { name, tools, notes } in &reports {
        notes.iter().for_each(terminal::note);
        tools.iter().flat_map(|tool| tool.describe(&format!("In {name}"))).try_for_each(terminal::line)?;
        terminal::line(format!("Refreshed from {name}."))?;
    }
    Ok(Verdict::faulty_if(
        reports.iter().flat_map(|report| &report.tools).any(|tool| !tool.conflicts.is_empty()),
    ))
}

fn show_sign_in_page(page: &str) {
    terminal::note(format!("Sign in at this page, with a browser on this machine:\n{page}"));
}

fn import_log(log: &Log, arguments: &Arguments) -> Result<Verdict> {
    let listing = log.list()?;
    let latest =
        listing.conversations.iter().rev().take(arguments.last.map_or(usize::MAX, NonZeroUsize::get));
    let mut taken = log.take(&listing, &Vec::from_iter(latest.map(|conversation| conversation.number)))?;
    taken.imported = picked(taken.imported, &arguments.only)?;
    let (added, notes) = input::import_log_into(taken, arguments.on_clash, &arguments.output)?;
    notes.iter().for_each(terminal::note);
    terminal::line(format!("Added {added} to {}.", arguments.output.display()))?;
    Ok(Verdict::Fine)
}

fn picked(mut imported: Imported, only: &[String]) -> Result<Imported> {
    let project = &mut imported.project;
    if let Some(name) = only.iter().find(|name| project.tool_named(name).is_none()) {
        let known: Vec<_> = project.tools.iter().map(|tool| &tool.name).collect();
        bail!("--only names `{name}`, and the tools are {}", names::listed(&known));
    }
    project.tools.retain(|tool| only.is_empty() || only.contains(&tool.name));
    Ok(imported)
}
