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
use toolroom_runtime::input::{Log, Opened, Several};
use toolroom_runtime::sources::{Reading, TypedServer, Way};
use toolroom_runtime::{input, sources};
use toolroom_sync::links::Report;

use crate::source::{self, Mcp};
use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A file of tools or checks, a source file, a repository, a request, an agent's log, an OpenAPI document, a project, or - for standard input. Several files are one import
    #[arg(required_unless_present_any = ["mcp", "command", "refresh"], conflicts_with = "mcp")]
    input: Vec<PathBuf>,
    /// Allow a source file or a repository to be run, to read its tools
    #[arg(long)]
    run: bool,
    /// Take the tools that this command prints. Typing it here allows it
    #[arg(long, conflicts_with_all = ["input", "mcp", "from", "last"])]
    command: Option<String>,
    /// Merge in the changes of every source, or of the one that is given, and keep the project's edits
    #[arg(long, conflicts_with_all = ["only", "on_clash", "last"])]
    refresh: bool,
    /// With --refresh: the tool OLD, which its source no longer has, is the new tool NEW
    #[arg(long, value_name = "OLD=NEW", requires = "refresh", value_parser = renamed)]
    renamed: Vec<(String, String)>,
    /// The dialect of a request body that could be in several
    #[arg(long, value_name = "DIALECT", conflicts_with = "mcp")]
    from: Option<Dialect>,
    #[command(flatten)]
    mcp: Mcp,
    /// For an MCP address: sign in through the browser first. The tokens stay in the keychain
    #[arg(long, requires = "mcp")]
    sign_in: bool,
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
    #[arg(long, value_name = "N", conflicts_with = "mcp")]
    last: Option<NonZeroUsize>,
}

fn clash(name: String) -> Clash {
    match name.as_str() {
        "replace" => Clash::Replace,
        "skip" => Clash::Skip,
        _ => Clash::Rename,
    }
}

fn renamed(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(old, new)| (old.to_owned(), new.to_owned())).ok_or("write it as OLD=NEW")
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let (folder, only) = (&arguments.output, &arguments.only);
    if arguments.input.len() > 1 {
        return import_several(arguments);
    }
    let mut reading = match (read_by_running(arguments).await?, arguments.input.first()) {
        (Some(reading), _) => reading,
        (None, None) => return refresh(None, arguments).await,
        (None, Some(path)) => match input::open_file(path, arguments.from)? {
            Opened::Log(_) if arguments.refresh => {
                bail!("{} is a log, which cannot be refreshed from", path.display())
            }
            Opened::Log(log) => {
                return import_log(&log, Vec::new(), arguments).with_context(|| path.display().to_string());
            }
            Opened::Code(reader) => return Err(reader.needs_permission().within(path.display()).into()),
            Opened::Tools(_) if arguments.last.is_some() => {
                bail!("--last is for a log, and {} is not one", path.display())
            }
            Opened::Tools(mut imported) => match Reading::of_document(&imported) {
                Some(reading) => reading,
                None if arguments.refresh => {
                    bail!("Only a file of tools, a command or a server can be refreshed from")
                }
                None => {
                    pick(vec![&mut *imported], only)?;
                    return report(
                        "Added",
                        input::import_into(vec![*imported], arguments.on_clash, folder)?,
                        folder,
                    );
                }
            },
        },
    };
    if arguments.refresh {
        return refresh(Some(reading), arguments).await;
    }
    pick(vec![&mut reading.imported], only)?;
    // A second import of a whole server is a refresh, so the tools that were deleted stay so.
    let is_whole_server =
        reading.way.server().is_some() && only.is_empty() && arguments.on_clash == Clash::Rename;
    let taken = sources::import_into(&Home::find()?, reading, arguments.on_clash, is_whole_server, folder)?;
    report(if is_whole_server { "Brought" } else { "Added" }, taken, folder)
}

/// Reads a server, a command, a repository, or a source file that may be run.
async fn read_by_running(arguments: &Arguments) -> Result<Option<Reading>> {
    let preferences = || Home::find()?.preferences();
    if let Some(server) = arguments.mcp.server() {
        let sign_in = arguments.sign_in.then_some(show_sign_in_page as fn(&str));
        return Ok(Some(TypedServer { sign_in, ..server }.read(&preferences()?, &[]).await?));
    }
    match (&arguments.command, arguments.input.first()) {
        (Some(command), _) => {
            let preferences = preferences()?;
            Ok(Some(Way::of_command(command, &preferences)?.read(&preferences).await?))
        }
        (None, Some(path)) => source::read_code(path, arguments.run, &[]).await,
        (None, None) => Ok(None),
    }
}

fn report(verb: &str, (count, notes): (usize, Vec<String>), folder: &Path) -> Result<Verdict> {
    notes.iter().for_each(terminal::note);
    terminal::line(format!("{verb} {} to {}.", names::counted(count, "tool"), folder.display()))?;
    Ok(Verdict::Fine)
}

async fn refresh(given: Option<Reading>, arguments: &Arguments) -> Result<Verdict> {
    let Arguments { output, run, renamed, .. } = arguments;
    let reports = sources::refresh(&Home::find()?, output, given, *run, renamed).await?;
    for Report { source, tools, notes, untaken } in &reports {
        notes.iter().for_each(terminal::note);
        for tool in tools {
            tool.describe(source).into_iter().try_for_each(terminal::line)?;
            for new in &tool.may_be {
                terminal::note(format!(
                    "If it is now `{new}`, refresh again with --renamed {}={new}.",
                    tool.name
                ));
            }
        }
        if !untaken.is_empty() {
            terminal::note(format!(
                "{source} also has {}, which the project lacks. To take one, import the source again with --only NAME.",
                names::listed(untaken)
            ));
        }
        terminal::line(format!("Refreshed from {source}."))?;
    }
    Ok(Verdict::faulty_if(
        reports.iter().flat_map(|report| &report.tools).any(|tool| !tool.conflicts.is_empty()),
    ))
}

fn show_sign_in_page(page: &str) {
    terminal::note(format!("Sign in at this page, with a browser on this machine:\n{page}"));
}

fn import_several(arguments: &Arguments) -> Result<Verdict> {
    if arguments.refresh || arguments.run {
        bail!("--refresh and --run take one input");
    }
    let Several { mut imports, log, refusals } = Several::open(&arguments.input, arguments.from);
    refusals.into_iter().try_for_each(Err)?;
    match log {
        Some(log) => import_log(&log, imports, arguments),
        None if arguments.last.is_some() => bail!("--last is for a log, and none of these is one"),
        None => {
            pick(imports.iter_mut().collect(), &arguments.only)?;
            report(
                "Added",
                input::import_into(imports, arguments.on_clash, &arguments.output)?,
                &arguments.output,
            )
        }
    }
}

fn import_log(log: &Log, mut others: Vec<Imported>, arguments: &Arguments) -> Result<Verdict> {
    let listing = log.list()?;
    let latest =
        listing.conversations.iter().rev().take(arguments.last.map_or(usize::MAX, NonZeroUsize::get));
    let mut taken = log.take(
        &listing,
        &Vec::from_iter(latest.map(|conversation| conversation.number)),
        &arguments.output,
    )?;
    pick(others.iter_mut().chain([&mut taken.imported]).collect(), &arguments.only)?;
    let (added, notes) = input::import_log_into(taken, others, arguments.on_clash, &arguments.output)?;
    notes.iter().for_each(terminal::note);
    terminal::line(format!("Added {added} to {}.", arguments.output.display()))?;
    Ok(Verdict::Fine)
}

/// Keeps only the tools that `only` names, if it names any.
fn pick(imports: Vec<&mut Imported>, only: &[String]) -> Result<()> {
    let known: Vec<_> = imports.iter().flat_map(|one| &one.project.tools).map(|tool| &tool.name).collect();
    if let Some(name) = only.iter().find(|name| !known.contains(name)) {
        bail!("--only names `{name}`, and the tools are {}", names::listed(&known));
    }
    for Imported { project, .. } in imports {
        project.tools.retain(|tool| only.is_empty() || only.contains(&tool.name));
    }
    Ok(())
}
