use serde_json::{Value, json};
use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Content, Step};
use toolroom_testing::{encode, records, setup, shared_data, tide_project};

use super::import;

#[test]
fn a_tool_comes_back_from_every_wrapper() {
    let project = tide_project();
    let listed = toolroom_model::tool::to_mcp(&project.tools);
    let mut texts = vec![format!(r#"{{"jsonrpc": "2.0", "id": 1, "result": {listed}}}"#), listed];
    for dialect in Dialect::ALL {
        let setup = setup(&project, dialect);
        let list =
            toolroom_lint::encode_tools(&toolroom_model::request::Request { setup: &setup, steps: &[] }).body;
        let first = serde_json::from_str::<Value>(&list).unwrap()[0].to_string();
        let request = encode(&setup, &[toolroom_testing::message("Hi")]).body;
        assert_eq!(import(&request, None).unwrap().project.dialect, Some(dialect));
        texts.extend([format!(r#"{{"tools": {list}}}"#), list, first, request]);
    }
    for text in texts {
        let imported = import(&text, None).unwrap();
        assert_eq!((&imported.project.tools, imported.notes), (&project.tools, vec![]), "{text}");
    }
}

#[test]
fn fault_wrapper_chat_vs_responses() {
    let pasted = r#"{"tools": [{"type": "function", "function": {"name": "get_tide", "parameters": {"type": "object"}}}],
        "tool_choice": {"type": "function", "function": {"name": "get_tide"}}}"#;
    let project = import(pasted, None).unwrap().project;
    let body: Value =
        serde_json::from_str(&encode(&setup(&project, Dialect::OpenaiResponses), &[]).body).unwrap();
    assert_eq!(
        (&body["tools"][0]["name"], &body["tool_choice"]),
        (&json!("get_tide"), &json!({"type": "function", "name": "get_tide"}))
    );
}

#[test]
fn json_as_people_type_it_gives_the_same_tool() {
    let typed = "// Tides\r\n[{name: 'get_tide', description: 'Next high tide.', /* schema */ parameters:\r\n\
        {type: 'object', properties: {port: {type: 'string'},}, required: ['port']},},]";
    assert_eq!(import(typed, None).unwrap().project.tools, tide_project().tools);
}

#[test]
fn every_change_on_the_way_in_has_a_note() {
    let text = r#"[{"name": "a", "parameters": {"type": "OBJECT", "maximum": 123456789012345678901}}, {"name": "a"},
        {"name": "b", "parameters": {}, "api_key": "hunter2"},
        {"type": "mcp", "server_label": "x", "authorization": "hunter2"}]"#;
    let imported = import(text, None).unwrap();
    assert_eq!(
        imported.notes,
        [
            "In `a`, types have JSON Schema's names.",
            "`a` has no schema, so it takes no parameters.",
            "`api_key` of `b` is left out: a project holds no secrets.",
            "`authorization` of `mcp` is left out: a project holds no secrets.",
            "`a` is taken, so the new tool is named `a_2`.",
            "At /0/parameters/maximum, 123456789012345678901 cannot be held exactly and becomes 1.2345678901234568e+20.",
        ]
    );
    assert!(!imported.project.to_text().contains("hunter2"));
}

#[test]
fn what_is_not_a_tool_is_refused_with_its_cause_and_place() {
    for (text, cause) in [
        ("", "It is empty: expected a JSON value at line 1, column 1"),
        ("[\n{\"name\": \"a\" \"x\": 1}]", "Expected comma at line 2"),
        ("[]", "There are no tools in it"),
        ("7", "This is not a tool"),
        (
            "name: app\nparameters:\n  database_password: hunter2",
            "This is not a tool: it seems to be a config",
        ),
        (
            "name: app\nparameters:\n  type: mysql\n  login: {password: hunter2}",
            "This is not a tool: it seems to be a config",
        ),
        (
            "- name: app\n  schema: {host: db, password: hunter2}",
            "This is not a tool: it seems to be a config",
        ),
        (r#"{"city": "Oslo"}"#, "This is not a tool"),
        (r#"[{"name": "a"}, {"input_schema": {}}]"#, "Tool 2: The tool has no `name`"),
        (r#"{"name": "a", "parameters": []}"#, "The schema of `a` is not a JSON object"),
        (&format!("[{}]", r#"{"name": "a"},"#.repeat(10_001)), "10001 tools is over the limit of 10,000"),
    ] {
        let refusal = import(text, None).unwrap_err().to_string();
        assert!(refusal.starts_with(cause), "{refusal}");
    }
}

#[test]
fn text_as_people_bring_it_gives_the_same_tool() {
    let schema = r#"{"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}"#;
    let tool = format!(r#"{{"name": "get_tide", "description": "Next high tide.", "parameters": {schema}}}"#);
    let yaml = "# Tools\r\ntools:\r\n  - name: get_tide\r\n    description: Next high tide.\r\n    parameters:\r\n      type: object\r\n      \
        properties:\r\n        port: {type: string}\r\n      required: [port]\r\n";
    for text in [
        format!("\u{feff}{tool}"),
        format!("Here it is:\n\n```json\n{tool}\n```\nEnjoy."),
        format!(
            "import openai\n\ntools = [  # one\n  {},\n]\n",
            tool.replace('"', "'").replace("'name'", "'strict': False, 'cache_control': None, 'name'")
        ),
        format!("export const tools: Tool[] = [{tool}] as const;"),
        format!("{tool}\n\n{tool}\n"),
        format!(r#"{{"functions": [{tool}]}}"#),
        format!(
            r#"{{"toolConfig": {{"tools": [{{"toolSpec": {{"name": "get_tide", "description": "Next high tide.", "inputSchema": {{"json": {schema}}}}}}}]}}}}"#
        ),
        format!(
            r#"{{"id": "simple_1", "question": [], "function": [{}]}}"#,
            tool.replace("object", "dict").replace("string", "String")
        ),
        format!(
            "curl https://api.example.com/v1/chat/completions \\\r\n  -H \"Authorization: Bearer $KEY\" \\\r\n  -d '{{\"messages\": [], \"tools\": [{tool}]}}'"
        ),
        yaml.to_owned(),
        yaml.replace("\r\n", "\r"),
        format!("{tool}\r{tool}\r"),
        tool.replace(r#""Next high tide.""#, "(\n  'Next '  # why\n  \"high tide.\"\n)"),
        tool.replace(r#""Next high tide.""#, r#""Next " + "high " "tide.""#),
        tool.replace(r#""Next high tide.""#, "\"\"\"Next high \\\ntide.\"\"\""),
        tool.replace(r#""Next high tide.""#, "`Next high tide.`"),
        tool.replace(r#""object""#, "types.Type.OBJECT").replace(r#""string""#, "Type.STRING"),
        tool.replace(r#""parameters""#, r#""is_enabled": True, "params_json_schema""#),
    ] {
        assert_eq!(import(&text, None).unwrap().project.tools, tide_project().tools, "{text}");
    }
}

#[test]
fn a_mistake_inside_a_wrapper_keeps_its_own_line() {
    for text in [
        "Look:\n```\n[{name: 'a' x: 1}]\n```",
        "\n\ntools = [{name: 'a' x: 1}]",
        "{\"name\": \"a\"}\n\n{\"name\" 1}",
        "a: 1\nb: 2\nc: d: e",
        "{a: 'b'\n 'c',\n required: ['d' 'e']}",
        "{a: \"\"\"b\n\"\"\",\n c: ]}",
    ] {
        let refusal = import(text, None).unwrap_err().to_string();
        assert!(refusal.contains("line 3"), "{refusal}");
    }
}

#[test]
fn fault_result_without_id() {
    let text = r#"{"messages": [{"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "count_hives", "arguments": "{}"}}]},
        {"role": "count_hives", "content": "7"}]}"#;
    let imported = import(text, None).unwrap();
    assert_eq!(imported.steps[1], toolroom_testing::results(&[("c1", Default::default(), "7")]));
    assert!(imported.notes[0].contains("the result of the call `c1`"));
}

#[test]
fn fault_array_result_import() {
    let (project, result) = (tide_project(), r#"[{"bay":1}, {"bay":2.0}]"#);
    let steps = [
        toolroom_testing::calls(&[("c", "get_tide", "{}")]),
        toolroom_testing::results(&[("c", Default::default(), result)]),
    ];
    for dialect in Dialect::ALL {
        assert_eq!(
            import(&encode(&setup(&project, dialect), &steps).body, Some(dialect)).unwrap().steps[1],
            steps[1]
        );
    }
}

#[test]
fn other_files_are_named_for_what_they_seem_and_none_of_their_values_is_shown() {
    let server = r#"{"harbour": {"command": "harbour-mcp", "env": {"KEY": "hunter2"}}}"#;
    let config = "an MCP client's config. It holds no tools, but names 1 server: `harbour`";
    for (text, seems) in [
        (format!(r#"{{"mcpServers": {server}}}"#), config),
        (format!(r#"{{"tools": {{"sandbox": true}}, "mcpServers": {server}}}"#), config),
        (format!("// VS Code\n{{servers: {server}, inputs: []}}"), config),
        (format!(r#"{{"projects": {{"/a": {{"mcpServers": {server}}}}}}}"#), config),
        ("model = 'a'\n[mcp_servers.harbour]\ncommand = 'a'\nenv = {KEY = 'hunter2'}".to_owned(), config),
        ("mcpServers:\n- {name: harbour, command: a, env: {KEY: hunter2}}".to_owned(), config),
        ("[mcp_servers.harbour]\nKEY = hunter2".to_owned(), "at line 2"),
        (r#"{"name": "hunter2", "type": "module", "scripts": {}}"#.to_owned(), "a package's manifest"),
        (r#"{"name": "hunter2", "version": "1.0.0"}"#.to_owned(), "other data, with `name` and `version`"),
        (r#"[{"name": "Ada", "password": "hunter2"}]"#.to_owned(), "other data, with `name` and `password`"),
        (r#"{"type": "hunter2", "properties": {"town": "Hull"}}"#.to_owned(), "other data, with `type` and"),
        (r#"{"type": "error", "error": {"message": "hunter2"}}"#.to_owned(), "an error from an API"),
        ("query,tool\nWhen is: hunter2?,get_tide\n".to_owned(), "CSV, but no column is headed `prompt`"),
        ("ask;expect\nhunter2;no calls\n".to_owned(), "CSV, but no column is headed `prompt`"),
    ] {
        let refusal = import(&text, None).unwrap_err().to_string();
        assert!(refusal.contains(seems) && !refusal.contains("hunter2"), "{text}: {refusal}");
    }
}

#[test]
fn fault_extension_manifest() {
    let tide = &tide_project().tools[0];
    let declared = json!({"name": "get_tide", "displayName": "Tide", "modelDescription": tide.description, "inputSchema": *tide.schema});
    let manifest =
        json!({"name": "harbour", "scripts": {}, "contributes": {"languageModelTools": [declared]}});
    let imported = import(&manifest.to_string(), None).unwrap();
    assert_eq!(
        (imported.project.tools, imported.notes),
        (
            vec![tide.clone()],
            ["Left out of the manifest: `name`.", "Left out of `get_tide`: `displayName`."]
                .map(String::from)
                .into()
        )
    );
}

#[test]
fn fault_wrapper_mixed_list() {
    let dialect_of_last = |list: Value| {
        import(&list.to_string(), None)
            .unwrap()
            .project
            .tools
            .pop()
            .unwrap()
            .provided
            .as_ref()
            .unwrap()
            .dialect
    };
    let (chat, flat) =
        (json!({"type": "function", "function": {"name": "a"}}), json!({"type": "function", "name": "b"}));
    assert_eq!(dialect_of_last(json!([chat, flat, {"type": "web_search"}])), Dialect::OpenaiResponses);
    assert_eq!(dialect_of_last(json!([{"type": "web_search_preview"}])), Dialect::OpenaiResponses);
    assert_eq!(dialect_of_last(json!([chat, {"type": "web_search_20250305"}])), Dialect::Anthropic);
    assert_eq!(dialect_of_last(json!([{"type": "code_execution"}])), Dialect::GoogleInteractions);
    assert_eq!(
        dialect_of_last(json!([{"functionDeclarations": []}, {"type": "file_search"}])),
        Dialect::GoogleInteractions
    );
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_reply_with_calls_and_no_tools_becomes_a_step() {
    let folder = shared_data("exchanges");
    let mut count = 0;
    for dialect in Dialect::ALL {
        for record in records(&folder, dialect) {
            let (response, calls) = (&record["response"], record["calls"].items().len());
            if response.is_object() && !response.has("tools") && calls > 0 {
                let imported = import(&response.compact(), None)
                    .unwrap_or_else(|why| panic!("{}: {why}", record["id"].text()));
                assert_eq!(
                    (imported.project.dialect, imported.steps[0].reply().unwrap().calls().count()),
                    (Some(dialect), calls)
                );
                count += 1;
            }
        }
    }
    assert!(count > 500);
}

#[test]
fn a_pasted_reply_becomes_a_step_and_no_tool() {
    let reply = json!({"type": "message", "role": "assistant", "model": "claude-opus-5", "stop_reason": "tool_use",
        "content": [{"type": "tool_use", "id": "a", "name": "get_tide", "input": {"port": "Hull"}}]});
    let imported = import(&reply.to_string(), None).unwrap();
    assert_eq!((imported.project.tools.len(), imported.project.dialect), (0, Some(Dialect::Anthropic)));
    assert_eq!(imported.steps[0].reply().unwrap().calls().next().unwrap().arguments, r#"{"port":"Hull"}"#);
}

#[test]
fn an_operation_becomes_a_tool() {
    let document = "openapi: 3.0.3\npaths:\n  /pets/{id}:\n    parameters: [{name: id, in: path, schema: {type: integer}}]\n    put:\n      summary: Change a pet.\n      \
        requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Pet'}}}}\n\
        components:\n  schemas:\n    Pet: {type: object, required: [name], properties: {name: {type: string, nullable: true}, born: {readOnly: true}}}";
    let tool = import(document, None).unwrap().project.tools.remove(0);
    assert_eq!((&*tool.name, &*tool.description), ("put_pets_id", "Change a pet."));
    assert_eq!(
        *tool.schema,
        json!({"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": ["string", "null"]}}, "required": ["id", "name"]})
    );
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_openapi_document_and_bfcl_file_gives_valid_schemas() {
    let mut files = 0;
    for folder in ["openapi", "bfcl", "bfcl/functions"].into_iter().map(shared_data) {
        for path in std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file())
        {
            let imported = import(&std::fs::read_to_string(&path).unwrap(), None)
                .unwrap_or_else(|why| panic!("{}: {why}", path.display()));
            imported.project.tools.iter().for_each(|tool| {
                assert_eq!(tool.schema_mistake(), None, "{}: {}", path.display(), tool.name)
            });
            files += 1;
        }
    }
    assert!(files == 0 || files == 19);
}

/// What a history means, without the ids that a request may replace.
fn meaning(steps: &[Step]) -> Vec<String> {
    let one = |step: &Step| match step {
        Step::Reply(reply) => {
            (reply.blocks.iter().filter(|block| block.content != Content::Text(String::new())))
                .map(|block| {
                    block.call().map_or_else(
                        || format!("{:?}", block.content),
                        |call| format!("{} {}", call.name, call.arguments),
                    )
                })
                .collect()
        }
        Step::Results { results } => results.iter().map(|result| format!("{:?}", result.answer)).collect(),
        other => vec![format!("{other:?}")],
    };
    steps.iter().flat_map(one).collect()
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_request_with_tools_comes_back_from_its_own_dialect() {
    let folder = shared_data("exchanges");
    let (mut count, mut wrong) = (0, Vec::new());
    for dialect in Dialect::ALL {
        for record in
            records(&folder, dialect).iter().filter(|record| !record["request"]["tools"].items().is_empty())
        {
            let first = import(&record["request"].compact(), Some(dialect))
                .unwrap_or_else(|why| panic!("{}: {why}", record["id"].text()));
            let second =
                import(&encode(&setup(&first.project, dialect), &first.steps).body, Some(dialect)).unwrap();
            let tools = |imported: &super::Imported| {
                let mut tools: Vec<_> = imported.project.tools.iter().map(|tool| tool.as_sent()).collect();
                tools.sort_by_key(|tool| tool.provided.is_some());
                tools
            };
            // A schema that the provider refused is fixed on the way out.
            let same_tools = tools(&first) == tools(&second) || record["status"] != Json::from(200);
            if !same_tools
                || first.project.system.trim() != second.project.system.trim()
                || meaning(&first.steps) != meaning(&second.steps)
            {
                wrong.push(record["id"].text().to_owned());
            }
            count += 1;
        }
    }
    // The first answers a tool search as if it were a function, and gets the item that belongs there. The
    // second is strict and not closed, which OpenRouter let pass; it is closed, with a note.
    assert_eq!(wrong, ["dbac997bd04219e5", "15be0b43941093be"]);
    assert!(count > 2000);
}

#[test]
fn one_yaml_anchor_can_serve_many_tools() {
    let rest: String = (0..200).map(|n| format!("- {{name: t{n}, parameters: *none}}\n")).collect();
    let yaml = format!("- {{name: first, parameters: &none {{type: object}}}}\n{rest}");
    assert_eq!(import(&yaml, None).unwrap().project.tools.len(), 201);
}
