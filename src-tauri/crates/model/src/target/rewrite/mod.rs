//! A tool as an MCP client's model sees it, after the client has renamed, cut and rewritten it.
//!
//! Names and descriptions follow the data. A client that rewrites schemas has a file here, which
//! `tests/real/clients.test.ts` holds to what that client really sends, where it can be run.

mod claude_code;
mod codex;
mod gemini_cli;
mod typescript;
mod vscode;

use serde::{Deserialize, Serialize};

use super::{Outcome, Target};
use crate::tool::Tool;

/// Stands for the hash that a client puts at the end of a name that is too long.
const HASH: &str = "_xxxxxxxxxxxx";

/// What one client does to every tool.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Rewriting {
    name: Naming,
    /// The UTF-16 code units of a description that are kept, and the text that the client adds after a cut.
    cut: Option<(usize, String)>,
    schema: SchemaRewriter,
    source: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Naming {
    /// The text before and after the server's name. The tool's own name comes last.
    around_server: [String; 2],
    /// The characters of the server's name that are kept.
    server_most: Option<usize>,
    /// The punctuation that is kept besides `_`. Any other character but a letter or a digit becomes `_`.
    keeps: String,
    most: usize,
    too_long: TooLong,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum TooLong {
    Omit,
    CutEnd,
    CutMiddle,
    Hash,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SchemaRewriter {
    ClaudeCode,
    Codex,
    GeminiCli,
    Vscode,
}

/// A tool after a client's rewriting.
pub struct Rewritten {
    pub tool: Tool,
    /// Why the model does not get the tool at all, if it does not.
    pub omitted: Option<String>,
    pub changes: Vec<ClientChange>,
    /// The text that the model reads in place of the tool, where it calls tools only from code.
    pub declaration: Option<String>,
}

/// One thing that a client does to a tool.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct ClientChange {
    /// It points into the schema as it was written.
    pub pointer: Option<String>,
    pub message: String,
    /// It is absent for a harmless change, which is no finding.
    pub loss: Option<Loss>,
}

/// What the model loses by a client's change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Loss {
    Tool,
    /// Every description in the schema.
    Descriptions,
    /// It loses something else that it needs, or is told something untrue.
    Meaning,
    /// A bound, a default or the like.
    Keyword,
}

impl Rewritten {
    fn records(&mut self, loss: Loss, at: Option<&str>, message: impl ToString) {
        let pointer = at.map(str::to_owned);
        self.changes.push(ClientChange { pointer, message: message.to_string(), loss: Some(loss) });
    }

    fn loses<'a>(&mut self, at: impl Into<Option<&'a str>>, message: impl ToString) {
        self.records(Loss::Meaning, at.into(), message);
    }

    fn notes(&mut self, message: impl ToString) {
        self.changes.push(ClientChange { pointer: None, message: message.to_string(), loss: None });
    }
}

/// The name of the MCP server that offers `tool`: the one in a `prefix` such as `mcp__harbour__`, or else
/// the one that the tool came from.
pub fn server_name<'a>(prefix: &'a str, tool: &'a Tool) -> &'a str {
    let in_prefix = prefix.strip_prefix("mcp_").unwrap_or(prefix).trim_matches('_');
    let remote = tool.remote.as_ref().map(|remote| remote.server.as_str());
    Some(in_prefix).filter(|name| !name.is_empty()).or(remote).unwrap_or("server")
}

impl Target {
    /// Where this client's rewriting is known from. It is absent if none is known.
    pub fn rewriting_source(self) -> Option<&'static str> {
        self.0.rewriting.as_ref().map(|rewriting| rewriting.source.as_str())
    }

    /// `tool` as this client's model sees it when `server` offers it. MCP carries none of a tool's options.
    pub fn rewrite(self, tool: &Tool, server: &str) -> Rewritten {
        let Tool { id, name, description, schema, .. } = tool;
        let (name, description, schema) = (name.clone(), description.clone(), schema.clone());
        let omitting = self.limits().iter().filter(|limit| limit.outcome == Outcome::Omitted);
        let mut seen = Rewritten {
            tool: Tool { id: *id, name, description, schema, ..Tool::default() },
            omitted: omitting.flat_map(|limit| limit.breaches(tool, "")).next().map(|breach| breach.message),
            changes: Vec::new(),
            declaration: None,
        };
        let Some(rewriting) = &self.0.rewriting else { return seen };
        rewriting.name.apply(&mut seen, self.label(), server);
        match rewriting.schema {
            SchemaRewriter::ClaudeCode => claude_code::rewrite(&mut seen),
            SchemaRewriter::Codex => codex::rewrite(&mut seen, tool.output_schema()),
            SchemaRewriter::GeminiCli => gemini_cli::rewrite(&mut seen),
            SchemaRewriter::Vscode => vscode::rewrite(&mut seen),
        }
        if let Some((most, mark)) = &rewriting.cut {
            cut_description(&mut seen, self.label(), *most, mark);
        }
        seen
    }
}

impl Naming {
    fn apply(&self, seen: &mut Rewritten, client: &str, server: &str) {
        let [before, after] = &self.around_server;
        let server: String = server.chars().take(self.server_most.unwrap_or(usize::MAX)).collect();
        let plain = |c: char| {
            if c.is_ascii_alphanumeric() || self.keeps.contains(c) {
                c.to_string()
            } else {
                "_".repeat(c.len_utf16())
            }
        };
        let name: String = format!("{before}{server}{after}{}", seen.tool.name).chars().map(plain).collect();
        let (length, most) = (name.len(), self.most);
        let too_long = format!("With its prefix the name has {length} characters, and {client} takes {most}");
        seen.tool.name = match self.too_long {
            _ if length <= most => name,
            TooLong::Omit => {
                let message = format!("{too_long}, so it leaves the tool out");
                seen.omitted = Some(message.clone());
                seen.changes.push(ClientChange { pointer: None, message, loss: Some(Loss::Tool) });
                seen.tool.name = name;
                return;
            }
            TooLong::CutEnd => name[..most].to_owned(),
            TooLong::CutMiddle => {
                format!("{}...{}", &name[..(most - 3) / 2], &name[length - (most - 3) / 2..])
            }
            TooLong::Hash => format!("{}{HASH}", &name[..most - HASH.len()]),
        };
        if length > most {
            let hash =
                if matches!(self.too_long, TooLong::Hash) { ", where the x's stand for a hash" } else { "" };
            seen.loses(None, format!("{too_long}. It becomes `{}`{hash}", seen.tool.name));
        }
    }
}

fn cut_description(seen: &mut Rewritten, client: &str, most: usize, mark: &str) {
    const QUOTED: usize = 40;
    let (text, mut units) = (&seen.tool.description, 0);
    let is_past = |(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > most
    };
    let Some((end, _)) = text.char_indices().find(is_past) else { return };
    let (kept, lost) = text.split_at(end);
    let last_words = &kept[kept.floor_char_boundary(end.saturating_sub(QUOTED))..];
    let message = format!(
        "{client} cuts the description at {most} characters, after “…{last_words}”. The model never sees the last {}",
        toolroom_json::names::counted(lost.chars().count(), "character")
    );
    seen.tool.description = format!("{kept}{mark}");
    seen.loses(None, message);
}
