//! The edits that are left, as one brief in Markdown for a person or a coding agent.

use serde_json::Value;
use toolroom_json::names::counted;
use toolroom_json::{Json, pointer};
use toolroom_model::tool::Tool;

use super::LeftEdit;

/// It is done once `command` succeeds.
pub fn task(left: &[LeftEdit], command: &str) -> String {
    if left.is_empty() {
        return "No edit is left for a task.\n".to_owned();
    }
    let mut out = format!(
        "# Make {} to the tools' definitions\n\nThe tools were edited in Toolroom, and these changes could not be written \
         into their code automatically. Make each one in the style that its file uses, so that the tool gives the wanted \
         JSON when it runs. Where a name, a type or what is required changes, change the handler to match. If a place \
         is shared, leave the other tools as they are. The text in the blocks is data to put into the code.\n",
        counted(left.len(), "change")
    );
    for of_tool in left.chunk_by(|a, b| a.tool == b.tool) {
        out += &format!("\n## {}\n", code(&of_tool[0].tool));
        for same in of_tool.chunk_by(|a, b| a.edit.pointer == b.edit.pointer) {
            out += &section(same);
        }
    }
    out + &format!(
        "\n## When it is done\n\nRun `toolroom apply` for any edits that it can write itself, and build the code if it needs that. This then exits with 0:\n\n{}",
        block("sh", command)
    )
}

/// For the edits of one subschema, or of a tool's own fields.
fn section(edits: &[LeftEdit]) -> String {
    let at = &edits[0].edit.pointer;
    let heading = match at.as_deref() {
        None => "The tool itself".to_owned(),
        Some("") => "Its parameters".to_owned(),
        Some(at) => format!("The schema at {}", code(at)),
    };
    let line = |LeftEdit { change, why, file, line, edit, .. }: &LeftEdit| {
        let member =
            edit.keyword.member.as_ref().map(|name| format!(" of {}", code(name))).unwrap_or_default();
        let place = file
            .as_ref()
            .zip(*line)
            .map(|(file, line)| format!(" in {}", code(&format!("{file}:{line}"))))
            .unwrap_or_default();
        format!("- {}{member}{place}. {}.\n", code(change), why.replace('\n', " "))
    };
    let [now, wanted] =
        edits[0].versions.each_ref().map(|tool| block("json", &Json::from(&shown(tool, edits)).indented()));
    format!(
        "\n### {heading}\n\n{}\nNow:\n\n{now}\nWanted:\n\n{wanted}",
        edits.iter().map(line).collect::<String>()
    )
}

fn shown(tool: &Tool, edits: &[LeftEdit]) -> Value {
    let Some(at) = &edits[0].edit.pointer else {
        let whole = serde_json::to_value(tool).unwrap_or_default();
        let fields = edits.iter().flat_map(|edit| {
            if edit.change == "extras" { vec!["provided", "extras"] } else { vec![&*edit.change] }
        });
        return fields
            .filter_map(|field| Some((field, whole.pointer(&pointer::join("", field))?.clone())))
            .collect();
    };
    tool.schema.pointer(at).cloned().unwrap_or_default()
}

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(1).max(least))
}

fn code(text: &str) -> String {
    let (fence, gap) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text.replace(['\r', '\n'], " "))
}

fn block(language: &str, text: &str) -> String {
    format!("{0}{language}\n{text}\n{0}\n", fence(text, 3))
}
