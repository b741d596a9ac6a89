//! `toolroom run`: the cycle that the window steps, with results from flags, the project or the terminal.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::{Value, json};
use toolroom_cycle::stepping::DraftCall;
use toolroom_cycle::{Action, Cycle, Halt, Replies, Results, review, stepping};
use toolroom_json::{limits, names};
use toolroom_model::conversation;
use toolroom_model::conversation::{Call, Next, Reply, Stop};
use toolroom_model::request::Request;
use toolroom_model::setup::OwnNames;
use toolroom_model::tool::{Answer, Outcome, Tool};
use toolroom_runtime::connection::Connection;
use toolroom_runtime::http;
use toolroom_runtime::http::RequestProgress;
use toolroom_schema::Finding;

use crate::server::{Reached, Server, explain};
use crate::source::{NextRequest, SendAs};
use crate::verdict::Verdict;
use crate::{source, terminal};

/// How often the text of a streaming reply is printed.
const PRINT_INTERVAL: Duration = Duration::from_millis(40);

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    next: NextRequest,
    /// Answers every call to TOOL
    #[arg(long = "result", value_name = "TOOL=TEXT", value_parser = tool_and_text)]
    results: Vec<(String, String)>,
    #[command(flatten)]
    send_as: SendAs,
    #[command(flatten)]
    server: Server,
    /// Stop after this many requests
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    max_requests: u32,
    #[arg(long)]
    json: bool,
}

fn tool_and_text(pair: &str) -> Result<(String, String), &'static str> {
    pair.split_once('=').map(|(tool, text)| (tool.to_owned(), text.to_owned())).ok_or("write it as TOOL=TEXT")
}

/// The name by which `--result` and the output refer to a call's tool.
fn name_of(call: &Call) -> String {
    DraftCall::from(call).name
}

/// `--result` answers first, and the terminal is asked for whatever no saved result matches.
struct GivenResults<'a> {
    results: &'a [(String, String)],
    own_names: OwnNames,
}

impl Results for GivenResults<'_> {
    fn stops_at(&self, call: &Call, _: Option<&Tool>) -> bool {
        call.problem.is_some()
    }

    fn fixed(&self, call: &Call) -> Option<Answer> {
        let (_, text) = self.results.iter().rfind(|(tool, _)| tool == self.own_names.of(&name_of(call)))?;
        Some(Answer::plain(Outcome::Result, text))
    }

    fn fetches(&self, _: Option<&Tool>, _: bool) -> bool {
        true
    }
}

struct Run<'a> {
    arguments: &'a Arguments,
    connection: Connection,
    cycle: Cycle<GivenResults<'a>>,
    /// The text of the replies since the last results. There are several only after a pause.
    answer: String,
    calls: Vec<Value>,
}

pub(crate) async fn run(arguments: &Arguments) -> Result<Verdict> {
    let mut run = Run::prepare(arguments)?;
    let halt = run.until_halted().await?;
    let problem = run.problem(halt);
    if arguments.json {
        let (model, requests) = (&run.cycle.request().setup.model, run.cycle.requests());
        terminal::json(
            &json!({"answer": run.answer, "requests": requests, "calls": run.calls, "model": model, "problem": problem}),
        )?;
    }
    problem.iter().for_each(terminal::note);
    Ok(Verdict::faulty_if(problem.is_some()))
}

impl<'a> Run<'a> {
    fn prepare(arguments: &'a Arguments) -> Result<Self> {
        let Reached { connection, setup, steps, .. } = arguments
            .server
            .reach(&arguments.next, &arguments.send_as.applied_to(arguments.next.source.read()?)?)?;
        if arguments.next.prompt.is_none()
            && matches!(conversation::next(&steps), Next::Message | Next::Nothing)
        {
            bail!("Give a question with --prompt");
        }
        let callable: Vec<_> = setup
            .tools
            .iter()
            .flat_map(|tool| stepping::callable(tool))
            .map(|call| setup.own_names.of(&call.name).to_owned())
            .collect();
        if let Some((name, _)) = arguments.results.iter().find(|(name, _)| !callable.contains(name)) {
            bail!("--result names `{name}`, and the tools are {}", names::listed(&callable));
        }
        terminal::note(format!("Asking {} through {}.", setup.model, setup.provider.dialect));
        let given = GivenResults { results: &arguments.results, own_names: setup.own_names.clone() };
        let cycle = Cycle::new(setup, steps, Replies::Model { limit: arguments.max_requests }, given);
        source::report(&toolroom_lint::encode(&cycle.request()));
        Ok(Self { arguments, connection, cycle, answer: String::new(), calls: Vec::new() })
    }

    async fn until_halted(&mut self) -> Result<Halt> {
        loop {
            match self.cycle.step() {
                Action::Request => {
                    let reply = self.ask_model().await?;
                    self.answer.push_str(&reply.text());
                    self.cycle.add_reply(reply);
                }
                Action::Answer(call, answer) => {
                    self.announce(&call);
                    self.record(&call, &answer)?;
                }
                Action::Fetch(call) => {
                    self.announce(&call);
                    let answer = ask_terminal(&call)?;
                    self.record(&call, &answer)?;
                    self.cycle.add_result(&call, answer);
                }
                Action::SendResults => self.answer.clear(),
                Action::Halt(halt) => return Ok(halt),
            }
        }
    }

    /// Says why the run did not end with a whole answer, if it did not.
    fn problem(&self, halt: Halt) -> Option<String> {
        match halt {
            Halt::UsersTurn => self.problem_with_answer(),
            Halt::RequestLimit => Some(format!(
                "No answer after {} requests. Raise --max-requests to go on.",
                self.cycle.requests()
            )),
            Halt::StoppedAt(call) | Halt::NoResult(call) => Some(format!(
                "The call to `{}` is left unanswered. {}",
                call.name,
                call.problem.unwrap_or_default()
            )),
        }
    }

    fn problem_with_answer(&self) -> Option<String> {
        let Request { setup, steps } = self.cycle.request();
        let reply = steps.last()?.reply()?;
        if reply.stop != Stop::Done {
            return Some(
                reply.detail.clone().unwrap_or_else(|| "The model did not finish its answer.".to_owned()),
            );
        }
        let broken = review::review_output(reply, setup)?.into_iter().find(Finding::is_error)?;
        Some(format!("The answer does not fit the output format: {}", broken.message))
    }

    /// Sends the request, and prints the reply's text and any retries as they come.
    async fn ask_model(&self) -> Result<Reply> {
        let progress = RequestProgress::new(|| ());
        let mut sending = std::pin::pin!(http::send(&self.connection, self.cycle.request(), &progress));
        let (mut printed, mut noted) = (String::new(), None);
        let outcome = loop {
            if let Ok(outcome) = tokio::time::timeout(PRINT_INTERVAL, &mut sending).await {
                break outcome;
            }
            self.print_more(&mut printed, progress.so_far().text())?;
            if let Some(retry) = progress.retry().filter(|retry| noted.as_ref() != Some(retry)) {
                terminal::note(&retry);
                noted = Some(retry);
            }
        };
        if let Ok(reply) = &outcome {
            self.print_more(&mut printed, reply.text())?;
        }
        if !printed.is_empty() {
            terminal::line("")?;
        }
        outcome.map_err(explain)
    }

    /// Prints the part of `text` that has not been printed yet.
    fn print_more(&self, printed: &mut String, text: String) -> Result<()> {
        if !self.arguments.json {
            terminal::text(text.strip_prefix(printed.as_str()).unwrap_or(&text))?;
            *printed = text;
        }
        Ok(())
    }

    /// Shows a call, and what is wrong with it.
    fn announce(&self, call: &Call) {
        terminal::note(format!("→ {} {}", terminal::one_line(name_of(call)), call.arguments));
        let findings = Request::answered_by(self.cycle.request().steps)
            .map(|request| review::review_call(call, &request));
        findings.iter().flatten().for_each(|finding| terminal::note(format!("  {finding}")));
    }

    fn record(&mut self, call: &Call, answer: &Answer) -> Result<()> {
        limits::check_size("The result", answer.text.len(), limits::RESULT_BYTES)?;
        self.calls.push(
            json!({"id": call.id, "name": name_of(call), "arguments": call.arguments, "result": answer.text}),
        );
        Ok(())
    }
}

fn ask_terminal(call: &Call) -> Result<Answer> {
    terminal::note("Type its result on one line:");
    let name = name_of(call);
    let lacking = || format!("`{name}` has no result. Give one with --result {name}=TEXT");
    Ok(Answer::plain(Outcome::Result, &std::io::stdin().lines().next().with_context(lacking)??))
}
