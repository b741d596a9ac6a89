//! `toolroom decode`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;
use toolroom_json::limits;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Call, Reply};
use toolroom_runtime::{files, http};

use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    /// A JSON body or a raw event stream, or - for standard input
    file: PathBuf,
    #[arg(long)]
    dialect: Dialect,
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(Arguments { file, dialect, json }: &Arguments) -> Result<Verdict> {
    let mut reply = http::decode_saved(&files::read_bytes(file, limits::FILE_BYTES)?, *dialect)
        .map_err(files::at(file))?;
    reply.name_calls(&[]);
    if *json { as_json(&reply) } else { for_people(&reply) }?;
    Ok(Verdict::Fine)
}

fn as_json(reply: &Reply) -> std::io::Result<()> {
    let call = |Call { id, kind, name, arguments, problem, .. }: &Call| json!({"id": id, "kind": kind, "name": name, "arguments": arguments, "problem": problem});
    let calls: Vec<_> = reply.calls().map(call).collect();
    let usage =
        reply.usage.map(|used| json!({"input": used.input, "cached": used.cached, "output": used.output}));
    terminal::json(&json!({
        "text": reply.text(), "stop": reply.stop, "detail": reply.detail, "usage": usage, "calls": calls,
    }))
}

fn for_people(reply: &Reply) -> std::io::Result<()> {
    let mut lines: Vec<_> = Some(reply.text()).filter(|text| !text.is_empty()).into_iter().collect();
    for call in reply.calls() {
        lines.push(format!("call {}: {} {}", call.id, call.name, call.arguments));
        lines.extend(call.problem.iter().map(|problem| format!("  must not be run: {problem}")));
    }
    lines.push(format!("stop: {}", json!(reply.stop).as_str().unwrap_or_default()));
    lines.extend(reply.detail.clone());
    lines.extend(
        (reply.usage)
            .map(|used| format!("tokens: {} in ({} cached), {} out", used.input, used.cached, used.output)),
    );
    terminal::text(lines.join("\n") + "\n")
}
