//! `toolroom tokens`.

use anyhow::Result;
use clap::Args;
use toolroom_core::dialect::Dialect;
use toolroom_core::request::Request;
use toolroom_core::tokens::{Count, Counter, Kind};

use crate::source::{self, NextRequest};
use crate::{Verdict, terminal};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    next: NextRequest,
    /// The dialect to count in
    #[arg(long)]
    dialect: Option<Dialect>,
    /// Exit 1 if the total is over this
    #[arg(long, value_name = "N")]
    max: Option<u32>,
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let (setup, steps) = arguments.next.read(arguments.dialect)?;
    let request = Request { setup: &setup, steps: &steps };
    let encoded = request.encode();
    source::report(&encoded);
    let count = Counter::default().count(&request, &encoded);
    if arguments.json { terminal::json(&count) } else { table(&count) }?;
    count.caveat().iter().for_each(terminal::note);
    let passed = arguments.max.filter(|&max| count.total > max);
    if let Some(max) = passed {
        terminal::note(format!("{} tokens is {} over the maximum of {max}.", count.total, count.total - max));
    }
    Ok(Verdict::faulty_if(passed.is_some()))
}

fn table(count: &Count) -> std::io::Result<()> {
    for component in &count.components {
        let kind = match component.kind {
            Kind::Tool => "tool ",
            Kind::Call => "call to ",
            Kind::Result => "result of ",
            Kind::Message => "message from the ",
            Kind::OutputFormat => "output format ",
            _ => "",
        };
        terminal::line(format!("{:>8}  {kind}{}", component.tokens, component.name))?;
    }
    terminal::line(format!("{:>8}  in all, for {}\n\n{}", count.total, count.model, count.accuracy.note))
}
