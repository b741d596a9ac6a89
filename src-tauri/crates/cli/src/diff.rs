//! `toolroom diff`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use toolroom_formats::diff::{Diff, Difference, Passage, diff};
use toolroom_runtime::home::Home;
use toolroom_tokens::Counter;

use crate::source::{Mcp, Source};
use crate::terminal;
use crate::verdict::Verdict;

#[derive(Args)]
pub(crate) struct Arguments {
    /// The earlier tools. Alone, it is a project, and is compared with what it imported
    old: PathBuf,
    #[arg(conflicts_with = "mcp")]
    new: Option<PathBuf>,
    #[command(flatten)]
    mcp: Mcp,
    /// Allow a source file or a repository to be run, to read its tools
    #[arg(long)]
    run: bool,
    /// The model to count tokens for
    #[arg(long)]
    model: Option<String>,
    /// Exit 1 if a change is breaking
    #[arg(long)]
    fail_on_breaking: bool,
    /// Exit 1 if anything differs
    #[arg(long)]
    exit_code: bool,
    #[arg(long, default_value = "text", conflicts_with = "json")]
    format: Format,
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    /// A table for a pull request
    Markdown,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let first = Source::at(Some(&arguments.old), arguments.run).read()?;
    let has_second = arguments.new.is_some() || arguments.mcp.server().is_some();
    let (old, new) = match has_second.then(|| Source::at(arguments.new.as_deref(), arguments.run)) {
        Some(second) => (first.project.tools, second.read_with(&arguments.mcp, None)?),
        None if first.is_folder => (first.imported.to_vec(), first),
        None => bail!("Give two sets of tools, or one project"),
    };
    let setup = new.setup(&Home::find()?.preferences()?.models(), None, arguments.model.as_deref());
    let found = diff(&old, &new.project.tools, &setup, &mut Counter::default());
    match arguments.format {
        _ if arguments.json => terminal::json(&found),
        Format::Text => as_text(&found),
        Format::Markdown => as_markdown(&found),
    }?;
    Ok(Verdict::faulty_if(
        arguments.fail_on_breaking && found.breaking || arguments.exit_code && !found.tools.is_empty(),
    ))
}

fn as_text(found: &Diff) -> std::io::Result<()> {
    for tool in &found.tools {
        terminal::line(format!("{} ({:+} tokens)", tool.name, tool.after - tool.before))?;
        for change in &tool.changes {
            terminal::line(format!("  {}", headline(change)))?;
            // These are the marks of `git diff --word-diff`.
            let words = marked(&change.words, ["[-", "-]"], ["{+", "+}"], str::to_owned);
            words.lines().try_for_each(|line| terminal::line(format!("    {line}")))?;
        }
    }
    total(found, str::to_owned)
}

fn as_markdown(found: &Diff) -> std::io::Result<()> {
    if !found.tools.is_empty() {
        terminal::text("| Tool | Change | Tokens |\n| --- | --- | --: |\n")?;
    }
    for tool in &found.tools {
        let cell = |change: &Difference| {
            let words = marked(&change.words, ["<del>", "</del>"], ["<ins>", "</ins>"], in_markdown);
            [in_markdown(&headline(change)), words].into_iter().filter(|part| !part.is_empty())
        };
        let changes: Vec<_> = tool.changes.iter().flat_map(cell).collect();
        terminal::line(format!(
            "| {} | {} | {:+} |",
            in_markdown(&tool.name),
            changes.join("<br>"),
            tool.after - tool.before
        ))?;
    }
    total(found, in_markdown)
}

fn headline(Difference { pointer, message, breaking, .. }: &Difference) -> String {
    let place =
        pointer.as_ref().filter(|at| !at.is_empty()).map(|at| format!(", at {at}")).unwrap_or_default();
    format!("{}{message}{place}", if *breaking { "breaking: " } else { "" })
}

fn total(Diff { model, before, after, tools, .. }: &Diff, escape: fn(&str) -> String) -> std::io::Result<()> {
    terminal::text(if tools.is_empty() { "Nothing differs. " } else { "\n" })?;
    terminal::line(format!(
        "The tools take an estimated {after} tokens on {} ({:+}).",
        escape(model),
        after - before
    ))
}

fn marked(words: &[Passage], removed: [&str; 2], added: [&str; 2], escape: fn(&str) -> String) -> String {
    let passage = |passage: &Passage| match passage {
        Passage::Same(text) => escape(text),
        Passage::Removed(text) => removed.join(&escape(text)),
        Passage::Added(text) => added.join(&escape(text)),
    };
    words.iter().map(passage).collect()
}

/// The text for a table's cell, in which nothing is markup.
fn in_markdown(text: &str) -> String {
    let mut out = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let is_in_word =
            out.ends_with(char::is_alphanumeric) && chars.peek().is_some_and(|next| next.is_alphanumeric());
        match c {
            '\n' => out += "<br>",
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '_' if is_in_word => out.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            // A comment after it keeps GitHub from notifying someone, or linking an issue.
            '@' | '#' => out += &format!("{c}<!---->"),
            _ => out.push(c),
        }
    }
    out
}
