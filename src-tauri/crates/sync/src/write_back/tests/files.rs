//! Which of several files is written, and how its bytes are kept.

use super::*;

const TOOL: &str = "{name: 'get_tide', description: '«Tide.¦High.»', parameters: {type: 'object'}}";

fn definition(text: &str) -> String {
    format!("export const tool = {{ name: 'get_tide', description: '{text}', inputSchema: {{}} }};")
}

#[test]
fn a_copy_neither_takes_a_write_nor_blocks_it() {
    let (written, same) = (definition("«Tide.¦High.»"), definition("Tide."));
    for copy in ["old/tool.ts", "tool copy.ts", "tool.test.ts", "tests/tool.ts", "manifest.json"] {
        let text =
            if copy.ends_with("json") { r#"{"name": "get_tide", "description": "Tide."}"# } else { &same };
        assert_eq!(left_with(&[(copy, text), ("tool.ts", &written)], TOOL, |_| {}), [""; 0]);
    }
    let with_entry = |own: &str| {
        let files = [("src/index.ts", "import './tool.js';"), ("src/tool.ts", own), ("src/tool2.ts", &same)];
        left_with(&files, TOOL, |code| code.entries = vec!["build/index.js".to_owned()])
    };
    assert_eq!(with_entry(&written), [""; 0]);
    assert!(with_entry(&definition("Newer."))[0].contains("refresh first"));
}

#[test]
fn what_the_code_has_already_counts_as_written() {
    written("a.ts", &definition("High."), TOOL);
}

#[test]
fn a_file_in_latin_1_keeps_its_bytes_and_gets_escapes() {
    let file = |text: &[u8]| {
        [b"# coding: latin-1\n# \xe9\nTool(name='get_tide', description='", text, b"')"].concat()
    };
    let code = Code { files: vec![SourceFile::of("a.py".to_owned(), file(b"Mar\xe9e."))], ..Code::default() };
    let [old, new] = ["Marée.", "Marée 潮 😀"]
        .map(|text| json!({"name": "get_tide", "description": text, "parameters": {}}));
    assert_eq!(plan_in(&code, &old, &new).files[0][1].bytes(), file(br"Mar\u00e9e \u6f6e \U0001f600"));
}

#[test]
fn a_tools_name_is_no_trace_of_it() {
    let traces = Traces::of(&tools(
        &json!({"name": "search", "description": "Searches the \"web\".", "parameters": {}}),
    ));
    assert!(!traces.are_in(br#"[{"name": "search", "description": "A row."}]"#));
    assert!(traces.are_in(b"description: >\n  Searches\n  the \"web\"."));
}
