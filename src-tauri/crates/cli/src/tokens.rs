//! `toolroom tokens`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use toolroom_model::conversation;
use toolroom_model::conversation::{Next, Step};
use toolroom_model::request::Request;
use toolroom_project::Budgets;
use toolroom_runtime::counting::{count_exactly, keep_calibration};
use toolroom_runtime::home::Home;
use toolroom_tokens::{Count, Counter, Kind};

use crate::server::{Reached, Server, explain};
use crate::source::{Mcp, NextRequest, SendAs};
use crate::verdict::Verdict;
use crate::{source, terminal};

#[derive(Args)]
#[command(mut_arg("input", Mcp::or_input))]
pub(crate) struct Arguments {
    #[command(flatten)]
    next: NextRequest,
    #[command(flatten)]
    mcp: Mcp,
    /// Use the tools of this input in place of the project's, which is left as it is
    #[arg(long, value_name = "INPUT", conflicts_with = "mcp")]
    tools: Option<PathBuf>,
    /// Ask the provider's count endpoint, through --connection or --base-url
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    send_as: SendAs,
    #[command(flatten)]
    server: Server,
    /// Exit 1 if the total is over this
    #[arg(long, value_name = "N")]
    max: Option<u32>,
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let (count, budgets) = count(arguments).await?;
    if arguments.json { terminal::json(&count) } else { table(&count) }?;
    let max = arguments.max.map(i64::from).filter(|&max| count.total > max);
    let mut overruns = toolroom_budget::overruns(&budgets, &count);
    overruns.extend(max.map(|max| {
        format!("The request takes {} tokens, {} over the maximum of {max}.", count.total, count.total - max)
    }));
    count.caveat().iter().chain(&overruns).for_each(terminal::note);
    Ok(Verdict::faulty_if(!overruns.is_empty()))
}

async fn count(
    Arguments { next, mcp, tools, send_as, server, exact, .. }: &Arguments,
) -> Result<(Count, Budgets)> {
    // The vocabulary loads while the input is read.
    std::thread::spawn(toolroom_tokens::warm_up);
    let input = send_as.applied_to(next.source.read_with(mcp, tools.as_deref())?)?;
    let (home, mut counter) = (Home::find()?, Counter::default());
    counter.calibrations = home.preferences()?.calibrations;
    let (setup, steps, budgets) = if *exact || server.is_given() {
        let Reached { connection, setup, mut steps, budgets } = server.reach(next, &input)?;
        if *exact {
            match conversation::next(&steps) {
                Next::Reply => {}
                Next::Results(_) => {
                    bail!("The last calls have no results yet, so no provider would count the request")
                }
                Next::Message | Next::Nothing => {
                    terminal::note(
                        "A provider counts only a request that ends with a question, so “Hi” is added.",
                    );
                    steps.push(Arc::new(Step::question("Hi")));
                }
            }
            let request = Request { setup: &setup, steps: &steps };
            counter.reported = count_exactly(&home, &connection, request).await.map_err(explain)?;
            if let Some(Err(why)) =
                counter.observe_exact_count(&request).map(|seen| keep_calibration(&home, seen))
            {
                terminal::note(format!("The count could not be kept for later estimates. {why}."));
            }
        }
        (setup, steps, budgets)
    } else {
        let (setup, steps) = next.of(&input, server.dialect)?;
        (setup, steps, input.project.budgets)
    };
    let request = Request { setup: &setup, steps: &steps };
    source::report(&toolroom_lint::encode(&request));
    Ok((counter.count(&request).lacking(&input.left_out), budgets))
}

fn table(count: &Count) -> std::io::Result<()> {
    for component in count.components.iter() {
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
    let extent = if count.caveat().is_some() { "at least" } else { "in all" };
    terminal::line(format!("{:>8}  {extent}, for {}", count.total, count.model))?;
    terminal::text(format!("\n{}\n", count.explanation()))
}
