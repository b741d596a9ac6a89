use serde_json::json;
use toolroom_json::Ordered;
use toolroom_lint::rules;

use super::{Target, TargetKind, server_name};
use crate::tool::Tool;

fn seen_by(client: &str, name: &str, schema: serde_json::Value) -> super::Rewritten {
    let tool = Tool { schema: Ordered(schema), ..Tool::blank(name.to_owned()) };
    client.parse::<Target>().unwrap().rewrite(&tool, "harbour")
}

#[test]
fn every_limit_has_a_dated_source_and_every_exemption_names_a_rule() {
    let schema = json!({"type": "object", "properties": {"a": {"enum": [], "pattern": "", "maxLength": 1, "description": ""}}});
    let tool = Tool { schema: Ordered(schema), ..Tool::blank("f".to_owned()) };
    for target in Target::all() {
        assert!(
            target.0.exempt.iter().all(|name| rules().iter().any(|rule| rule.name == name)),
            "{target:?}"
        );
        assert!(target.rewriting_source().is_none() || target.kind() == TargetKind::Client);
        for limit in target.limits() {
            assert!(limit.source.contains("202"), "{}", limit.source);
            assert!(limit.breaches(&tool, "").iter().all(|breach| !breach.message.contains("{found}")));
        }
    }
}

#[test]
fn each_client_names_a_tool_in_its_own_way() {
    let names = |name: &str| {
        ["claude-code", "codex", "gemini-cli", "vscode", "cursor"]
            .map(|client| seen_by(client, name, json!({"type": "object"})))
    };
    assert_eq!(
        names("a.b-c").map(|seen| seen.tool.name),
        ["mcp__harbour__a_b-c", "mcp__harbour__a_b_c", "mcp_harbour_a.b-c", "mcp_harbour_a_b-c", "a.b-c"]
    );
    assert_eq!(
        names(&"n".repeat(120)).map(|seen| seen.omitted.is_none().then_some(seen.tool.name.len())),
        [None, Some(128), Some(63), Some(64), Some(120)]
    );
    assert_eq!(
        ["mcp__harbour__", ""].map(|prefix| server_name(prefix, &Tool::default()).to_owned()),
        ["harbour", "server"]
    );
}

#[test]
fn codex_drops_constraints_and_then_every_description_of_a_large_schema() {
    let with = |words: usize| {
        let day = json!({"description": "d".repeat(words), "type": "string", "format": "date"});
        seen_by("codex", "f", json!({"type": "object", "properties": {"z": day, "a": {"const": "x"}}}))
    };
    assert_eq!(
        with(1).tool.schema.to_string(),
        r#"{"type":"object","properties":{"a":{"type":"string","enum":["x"]},"z":{"type":"string","description":"d"}}}"#
    );
    let large = with(5000);
    assert_eq!(large.tool.schema["properties"]["z"], json!({"type": "string"}));
    assert_eq!(
        large.changes.iter().map(|change| change.pointer.as_deref().unwrap()).collect::<Vec<_>>(),
        ["", "/properties/z/format"]
    );
}

#[test]
fn codexs_default_model_gets_a_declaration() {
    let days = json!({"type": "array", "items": {"type": "integer"}, "description": "Days.\n From 1."});
    let properties = json!({"side": {"enum": ["port", "aft"]}, "all-days": days});
    let seen =
        seen_by("codex", "book", json!({"type": "object", "properties": properties, "required": ["side"]}));
    let arguments =
        "{\n  // Days.\n  // From 1.\n  \"all-days\"?: Array<number>;\n  side: \"port\" | \"aft\";\n}";
    let line = format!(
        "declare const tools: {{ mcp__harbour__book(args: {arguments}): Promise<CallToolResult>; }};"
    );
    assert_eq!(seen.declaration.unwrap(), format!("\n\nexec tool declaration:\n```ts\n{line}\n```"));
}
