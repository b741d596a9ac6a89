//! `toolroom export`.

use anyhow::{Result, bail};
use clap::Args;
use toolroom_core::dialect::Dialect;
use toolroom_core::request::Request;
use toolroom_core::tool::to_mcp;

use crate::source::{self, NextRequest};
use crate::{Verdict, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    next: NextRequest,
    /// A dialect, or mcp
    #[arg(long, value_name = "FORMAT", value_parser = format)]
    to: Format,
    /// Print the whole next request body instead of its tools
    #[arg(long)]
    request: bool,
}

#[derive(Clone, Copy)]
enum Format {
    Dialect(Dialect),
    Mcp,
}

fn format(name: &str) -> Result<Format, String> {
    match name {
        "mcp" => Ok(Format::Mcp),
        _ => name.parse().map(Format::Dialect).map_err(|why| format!("{why}; or use mcp")),
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    match arguments.to {
        Format::Mcp if arguments.request => bail!("--request needs a dialect: MCP has tools, and no request"),
        Format::Mcp => {
            let (setup, ..) = arguments.next.read(None)?;
            for tool in setup.tools.iter().filter(|tool| tool.provided.is_some()) {
                terminal::note(format!("`{}` is a provider's own tool and has no MCP form.", tool.name));
            }
            terminal::data(&to_mcp(&setup.tools))?;
        }
        Format::Dialect(dialect) => {
            let (setup, steps, _) = arguments.next.read(Some(dialect))?;
            let request = Request { setup: &setup, steps: &steps };
            let encoded = if arguments.request { request.encode() } else { request.encode_tools() };
            source::report(&encoded);
            terminal::data(&encoded.body)?;
        }
    }
    Ok(Verdict::Fine)
}
