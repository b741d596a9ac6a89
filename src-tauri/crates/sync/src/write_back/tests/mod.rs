//! Code is written here as `«before¦after»`, so that a test shows the whole change and that nothing else changes.

mod documents;
mod files;
mod go;
mod python;
mod rewording;
mod zod;

use serde_json::{Value, json};
use toolroom_formats::import::import;

use super::*;

const FASTMCP: &str = "from fastmcp import FastMCP\nmcp = FastMCP()";

fn tools(all: &Value) -> Vec<Arc<Tool>> {
    import(&all.to_string(), None).unwrap().project.tools
}

fn code(files: &[(&str, &str)]) -> Code {
    let file = |&(path, text): &(&str, &str)| SourceFile::of(path.to_owned(), text.into());
    Code { files: files.iter().map(file).collect(), ..Code::default() }
}

fn plan_in(code: &Code, old: &Value, new: &Value) -> WritePlan {
    plan(&tools(old), &tools(new), code)
}

/// A marked text as it is before, and as it is after.
fn sides(marked: &str) -> [String; 2] {
    let side = |index: usize| {
        let part = |(count, part): (usize, &str)| {
            if count % 2 == 0 { part } else { part.split('¦').nth(index).unwrap() }.to_owned()
        };
        marked.split(['«', '»']).enumerate().map(part).collect()
    };
    [side(0), side(1)]
}

/// A marked tool, as JSON. Its description is “Tide.”.
fn tide(properties: &str) -> String {
    named("get_tide", properties)
}

fn named(name: &str, properties: &str) -> String {
    format!(
        "{{name: '{name}', description: 'Tide.', parameters: {{type: 'object', properties: {{{properties}}}}}}}"
    )
}

/// Checks that each file changes as it is marked when the tools do, and gives the reasons of what is left.
#[track_caller]
fn left_with(files: &[(&str, &str)], marked_tools: &str, adjust: impl FnOnce(&mut Code)) -> Vec<String> {
    let both: Vec<_> = files.iter().map(|(_, marked)| sides(marked)).collect();
    let mut code =
        code(&files.iter().zip(&both).map(|((path, _), [before, _])| (*path, &**before)).collect::<Vec<_>>());
    adjust(&mut code);
    let [old, new] =
        sides(marked_tools).map(|text| import(&format!("[{text}]"), None).unwrap().project.tools);
    let plan = plan(&old, &new, &code);
    let left: Vec<_> = plan.left.iter().map(|edit| edit.why.clone()).collect();
    for ((path, _), [before, after]) in files.iter().zip(&both) {
        let changed = plan.files.iter().find(|[file, _]| file.path == *path);
        assert_eq!(changed.map_or(before, |[_, file]| &file.text), after, "{left:?}");
    }
    assert_eq!(has_edits(&plan.applied_to(&old), &new), !left.is_empty());
    left
}

#[track_caller]
fn written(path: &str, marked: &str, marked_tools: &str) {
    assert_eq!(left_with(&[(path, marked)], marked_tools, |_| {}), [""; 0]);
}

/// Nothing else may be written than is marked, and the first edit that is left has this in its reason.
#[track_caller]
fn left(path: &str, marked: &str, marked_tools: &str, why: &str) {
    let left = left_with(&[(path, marked)], marked_tools, |_| {});
    assert!(left.first().is_some_and(|first| first.contains(why)), "{left:?}");
}

#[test]
fn the_task_has_each_place_its_reason_the_schema_now_and_as_wanted_and_the_command() {
    let tool = |name, required| {
        let port = json!({"type": "string", "description": "``` or ````"});
        json!({"name": name, "parameters": {"type": "object", "properties": {"port": port}, "required": required}})
    };
    let file = format!("{FASTMCP}\n@mcp.tool\ndef get_tide(port: str = ''): pass\n");
    let plan =
        plan_in(&code(&[("a.py", &file)]), &tool("get_tide", json!([])), &tool("high_tide", json!(["port"])));
    let task = task(&plan.left, "toolroom diff p a.py --run --exit-code");
    for part in [
        "# Make 2 changes",
        "## `get_tide`",
        "- `name` in `a.py:4`. A rename changes what the tool's handler receives.",
        "Wanted:\n\n```json\n{\n  \"name\": \"high_tide\"\n}\n```",
        "- `required` of `port` in `a.py:4`. It would change what the tool's handler receives.",
        "Now:\n\n`````json\n{\n  \"type\": \"object\"",
        "```sh\ntoolroom diff p a.py --run --exit-code\n```",
    ] {
        assert!(task.contains(part), "{part}\n{task}");
    }
}
