//! `toolroom export`.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::json;
use toolroom_formats::export;
use toolroom_formats::export::{Framework, Language};
use toolroom_json::Ordered;
use toolroom_model::catalog::Dialect;
use toolroom_model::request::Request;
use toolroom_model::target::{Target, TargetKind, server_name};
use toolroom_model::tool::{Tool, to_mcp};

use crate::source::{Mcp, NextRequest};
use crate::verdict::Verdict;
use crate::{source, terminal};

#[derive(Args)]
#[command(mut_arg("input", Mcp::or_input))]
pub(crate) struct Arguments {
    #[command(flatten)]
    next: NextRequest,
    #[command(flatten)]
    mcp: Mcp,
    /// A dialect, mcp, an MCP client such as codex, or code that runs the cycle: python, typescript, rust or curl.
    /// For one tool: fastmcp, openai-agents, pydantic, vercel-ai or mcp-sdk
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    to: Format,
    /// Print the whole next request body instead of its tools
    #[arg(long)]
    request: bool,
    /// The dialect that the code speaks
    #[arg(long)]
    dialect: Option<Dialect>,
    /// Make every tool strict, and list what that loses
    #[arg(long)]
    strict: bool,
    /// The name of the MCP server, which a client puts before each tool's name
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// The tool to write for a framework, if the input has several
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
}

#[derive(Clone, Copy)]
enum Format {
    Dialect(Dialect),
    Mcp,
    Client(Target),
    Code(Language),
    Framework(Framework),
}

fn format(name: &str) -> Result<Format, String> {
    let clients = || Target::all().filter(|target| target.kind() == TargetKind::Client);
    if let Some(client) = clients().find(|client| client.id() == name) {
        return Ok(Format::Client(client));
    }
    if let Ok(framework) = serde_json::from_value(name.into()) {
        return Ok(Format::Framework(framework));
    }
    match (name, serde_json::from_value(name.into())) {
        ("mcp", _) => Ok(Format::Mcp),
        (_, Ok(language)) => Ok(Format::Code(language)),
        _ => name.parse().map(Format::Dialect).map_err(|why| {
            let clients = clients().map(Target::id).collect::<Vec<_>>().join(", ");
            format!("{why}; or use mcp, python, typescript, rust or curl; or a client: {clients}")
        }),
    }
}

pub(crate) fn run(
    Arguments { next, mcp, to, request: whole, dialect, strict, server, tool }: &Arguments,
) -> Result<Verdict> {
    let dialect = match *to {
        Format::Framework(_) if *whole || server.is_some() => {
            bail!("A framework takes neither --request nor --server")
        }
        Format::Framework(_) => *dialect,
        _ if tool.is_some() => bail!("--tool needs a framework after --to"),
        Format::Dialect(_) | Format::Mcp | Format::Code(_) if server.is_some() => {
            bail!("--server needs a client after --to")
        }
        Format::Mcp | Format::Client(_) | Format::Code(_) if *whole => {
            bail!("--request needs a dialect after --to")
        }
        Format::Mcp | Format::Client(_) if *strict => {
            bail!("--strict needs a dialect: MCP gets schemas as they are written")
        }
        Format::Dialect(named) if dialect.is_some_and(|other| other != named) => {
            bail!("--to and --dialect name two dialects")
        }
        Format::Dialect(named) => Some(named),
        Format::Mcp | Format::Client(_) | Format::Code(_) => *dialect,
    };
    let mut input = next.source.read_with(mcp, None)?;
    // A request and its code go as the project sends them, but a list of tools is the project's own.
    if !*whole && !matches!(to, Format::Code(_)) {
        input.project = input.project.as_written();
    }
    if *strict {
        input.project.make_strict();
    }
    let (setup, steps) = next.of(&input, dialect)?;
    let request = Request { setup: &setup, steps: &steps };
    match *to {
        Format::Mcp => terminal::document(&to_mcp(&custom(&setup.tools)))?,
        Format::Client(client) => {
            let prefix = &input.project.prefix;
            let seen = |tool: &Arc<Tool>| {
                as_seen_by(client, tool, server.as_deref().unwrap_or(server_name(prefix, tool)))
            };
            if client.rewriting_source().is_none() {
                terminal::note(format!(
                    "No rewriting by {} is known, so the tools are as written.",
                    client.label()
                ));
            }
            terminal::document(&to_mcp(&custom(&setup.tools).iter().filter_map(seen).collect::<Vec<_>>()))?;
        }
        Format::Dialect(_) => {
            let encoded =
                if *whole { toolroom_lint::encode(&request) } else { toolroom_lint::encode_tools(&request) };
            source::report(&encoded);
            terminal::document(&encoded.body)?;
        }
        Format::Framework(framework) => {
            let chosen = match (tool, &input.project.tools[..]) {
                (Some(name), _) => input
                    .project
                    .tool_named(name)
                    .with_context(|| format!("There is no tool named `{name}`"))?,
                (None, [only]) => only,
                (None, _) => bail!("Name one tool with --tool"),
            };
            terminal::document(&export::tool_code(chosen, framework)?)?;
        }
        Format::Code(language) => {
            let (code, notes) = export::code(&request, language)?;
            notes.iter().for_each(terminal::note);
            terminal::document(&code)?;
        }
    }
    Ok(Verdict::Fine)
}

/// The tools that MCP can carry. What it cannot gets a note.
fn custom(tools: &[Arc<Tool>]) -> Vec<Arc<Tool>> {
    export::left_out_of_mcp(tools).iter().for_each(terminal::note);
    tools.iter().filter(|tool| tool.provided.is_none()).cloned().collect()
}

/// The tool as the client's model sees it, if it sees it at all. What the model loses goes to standard error.
fn as_seen_by(client: Target, tool: &Tool, server: &str) -> Option<Arc<Tool>> {
    let mut seen = client.rewrite(tool, server);
    if let Some(why) = seen.omitted {
        terminal::note(format!("`{}` is left out. {why}.", tool.name));
        return None;
    }
    for change in seen.changes.iter().filter(|change| change.loss.is_some()) {
        terminal::note(format!("`{}`: {}.", tool.name, change.message));
    }
    seen.tool
        .extras
        .extend(seen.declaration.map(|text| ("mcp".to_owned(), Ordered(json!({"declaration": text})))));
    Some(Arc::new(seen.tool))
}
