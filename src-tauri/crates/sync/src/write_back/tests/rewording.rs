//! Descriptions that the code has, in each kind of string and docstring.

use proptest::prelude::*;

use super::*;
use crate::write_back::code::literal::Literal;
use crate::write_back::code::syntax::Language;

fn tool(description: &str, port: &str) -> Value {
    let properties = json!({"port": {"type": "string", "description": port}});
    json!({"name": "get_tide", "description": description, "parameters": {"type": "object", "properties": properties}})
}

fn plan_for(path: &str, text: &str, old: &Value, new: &Value) -> WritePlan {
    plan_in(&code(&[(path, text)]), old, new)
}

/// The file after `get_tide` is reworded from "Tide." and "Port.", and why anything was left.
fn reworded(path: &str, text: &str, description: &str, port: &str) -> (String, Vec<String>) {
    let plan = plan_for(path, text, &tool("Tide.", "Port."), &tool(description, port));
    let left = plan.left.iter().map(|left| format!("{}: {}", left.line.unwrap_or(0), left.why)).collect();
    (plan.files.first().map_or(text, |[_, after]| &after.text).to_owned(), left)
}

/// In `marked`, `<T>` and `<P>` stand where the two descriptions must change. Nothing else may.
fn assert_written(path: &str, marked: &str) {
    let with = |tool, port| marked.replace("<T>", tool).replace("<P>", port);
    assert_eq!(
        reworded(path, &with("Tide.", "Port."), "High tide.", "A port."),
        (with("High tide.", "A port."), vec![])
    );
}

#[test]
fn the_place_that_wins_is_written_and_the_same_words_elsewhere_stay() {
    let function = |import: &str, decorator: &str, field: &str, summary: &str, entry: &str| {
        format!(
            "{import}\n\n@{decorator}\ndef get_tide(port: Annotated[str, Field(description='{field}')]):\n    \"\"\"{summary}\n\n    Args:\n        port (str): {entry}\n    \"\"\"\n    log('Tide.', description='Port.')\n\n@mcp.tool\ndef get_wind(port: str = Field(description='Port.')):\n    'Tide.'\n"
        )
    };
    assert_written("a.py", &function(FASTMCP, "mcp.tool", "<P>", "<T>", "Port."));
    assert_written(
        "a.py",
        &function(FASTMCP, "mcp.tool(description='<T>')", "<P>", "Tide.", "Port.").replace('\n', "\r\n"),
    );
    assert_written(
        "a.py",
        &function("from agents import function_tool", "function_tool", "Port.", "<T>", "<P>"),
    );
    assert_written(
        "a.py",
        "class Port(BaseModel):\n    port: str = Field(..., description=\"<P>\")\nclass Names(str, Enum):\n    TIDE = 'get_tide'\nTEXT = r'<T>'\nTool(name=Names.TIDE.value, description=TEXT, inputSchema=Port.model_json_schema())",
    );
    assert_written(
        "a.py",
        "TOOLS = [{'name': 'get_tide', 'description': '<T>', 'input_schema': {'type': 'object', 'properties': {'port': {'type': 'string', 'description': '<P>'}}}}]",
    );
    assert_written(
        "a.ts",
        "const Port = z.object({ port: z.string().describe('<P>').optional() });\nserver.registerTool('get_tide', { description: `<T>`, inputSchema: Port.shape, outputSchema: { port: z.string().describe('Port.') } }, async (input) => { const parsed = Port.parse(input); return 'Tide.' });",
    );
    assert_written(
        "a.js",
        "server.tool(\"get_tide\", \"<T>\", { port: z.string().meta({ description: \"<P>\" }) }, run);",
    );
    assert_written(
        "a.ts",
        "const tide = tool({ description: '<T>', inputSchema: z.object({ port: z.string().describe('<P>') }) });\nexport const tools = { get_tide: tide };",
    );
    assert_written(
        "a.json",
        r#"[{"name": "get_wind", "description": "Tide."}, {"name": "get_tide", "description": "<T>", "parameters": {"properties": {"port": {"description": "<P>"}}}}]"#,
    );
    assert_written(
        "a.yaml",
        "openapi: 3.1.0\npaths:\n  /tide:\n    get:\n      operationId: get_tide\n      summary: |- # Short.\n        <T>\n\n      # Tide.\n      parameters:\n        - $ref: '#/components/parameters/Port'\ncomponents:\n  parameters:\n    Port: {name: port, in: query, description: '<P>'}\n",
    );
    assert_written(
        "a.go",
        "// \"Tide.\"\nmcp.NewTool(\"get_tide\", mcp.WithDescription(\"<T>\"), mcp.WithString(\"port\", mcp.Description(\"<P>\")))",
    );
}

#[test]
fn a_text_that_a_docstring_would_cut_goes_into_the_decorator() {
    let file = "from fastmcp import FastMCP\nmcp = FastMCP()\n@mcp.tool\ndef get_tide(port):\n    \"\"\"Tide.\n\n    Args:\n        port: Port.\n    \"\"\"\n";
    let expected = file
        .replace("@mcp.tool", r#"@mcp.tool(description="A.\nArgs: b")"#)
        .replace("Port.", "One.\n            Two.");
    assert_eq!(reworded("a.py", file, "A.\nArgs: b", "One.\nTwo."), (expected, vec![]));
    assert_eq!(reworded("a.py", file, "A.\n\nB.", "Port.").0, file.replace("Tide.", "A.\n\n    B."));
}

#[test]
fn new_lines_are_indented_as_the_docstring_is() {
    for [one, two, three] in [
        ["\t", "\t\t", "\t\t\t"],
        ["  ", "    ", "      "],
        ["\t", "\t    ", "\t        "],
        ["    ", "\t", "\t    "],
    ] {
        for quotes in ["\"\"\"", "r\"\"\""] {
            let file = |tool: &str, port: &str| {
                format!(
                    "{FASTMCP}\n@mcp.tool\ndef get_tide(port):\n{one}{quotes}{tool}\n\n{one}Args:\n{two}port: {port}\n{one}\"\"\"\n"
                )
            };
            assert_eq!(
                reworded("a.py", &file("Tide.", "Port."), "A.\n\nB.", "One.\nTwo."),
                (file(&format!("A.\n\n{one}B."), &format!("One.\n{three}Two.")), vec![])
            );
        }
    }
    let numpy = format!(
        "{FASTMCP}\n@mcp.tool\ndef get_tide(port):\n\t'''Tide.\n\n\tParameters\n\t----------\n\tport : str\n\t  Port.\n\t'''\n"
    );
    assert_eq!(reworded("a.py", &numpy, "Tide.", "One.\nTwo.").0, numpy.replace("Port.", "One.\n\t  Two."));
}

#[test]
fn a_docstring_that_is_taken_whole_reads_back_in_the_python_that_read_it() {
    let written = |header: &str, docstring: &str, old: &str, new: &str| {
        let file = format!("{header}\ndef get_tide(port):\n\t'''{docstring}'''\n");
        let plan = plan_for("a.py", &file, &tool(old, ""), &tool(new, ""));
        plan.files[0][1].text.strip_prefix(header).unwrap().replace("\ndef get_tide(port):\n\t", " ")
    };
    let sdk = "from mcp.server.fastmcp import FastMCP\ns = FastMCP()\n@s.tool";
    let langchain = "from langchain_core.tools import tool\n@tool";
    for header in [sdk, langchain] {
        assert_eq!(written(header, "A.\n\tB.", "A.\nB.", "A.\nC."), " '''A.\n\tC.'''\n");
        assert_eq!(written(header, "A.\n\tB.", "A.\n\tB.", "A.\n\tC."), " '''A.\n\tC.'''\n");
        assert_eq!(written(header, "A.", "A.", "A.\nC."), "(description=\"A.\\nC.\") '''A.'''\n");
    }
    assert_eq!(written(langchain, "\n\tA.\n\t", "A.", "A.\nC."), " '''\n\tA.\n\tC.\n\t'''\n");
}

#[test]
fn the_framework_is_that_of_what_the_decorator_is_bound_to() {
    let keyword = |header: &str, app: &str| {
        let indent = if header.contains("def ") { "  " } else { "" };
        let text = format!("from agents import Agent\n{header}\n{indent}def get_tide(port):\n    'Tide.'\n");
        let plan = plan_in(
            &code(&[("pkg/tools.py", &*text), ("pkg/app.py", app)]),
            &tool("Tide.", ""),
            &tool("A.\nArgs: b", ""),
        );
        match &plan.files[..] {
            [[_, after]] => {
                after.text.split(['(', '=']).rfind(|word| word.starts_with("descr")).unwrap().to_owned()
            }
            _ => plan.left[0].why.split(" which").next().unwrap().to_owned(),
        }
    };
    let subclass =
        "import fastmcp as f\nclass Mine(f.FastMCP[int]): pass\ndef make() -> Mine: pass\nmcp = make()";
    for (header, app) in [
        ("from app import mcp\n@mcp.tool", FASTMCP),
        ("from .app import mcp as server\n@server.tool()", subclass),
        ("from . import app\n@app.mcp.tool", FASTMCP),
        ("from pkg.app import *\n@mcp.tool", FASTMCP),
        ("from fastmcp import FastMCP\ndef add(mcp: FastMCP):\n  @mcp.tool", ""),
        ("from app import Agent as A\nagent = A()\n@agent.tool_plain", "from pydantic_ai import Agent"),
    ] {
        assert_eq!(keyword(header, app), "description", "{header}");
    }
    for (header, app) in [
        ("from agents import function_tool as expose\nfrom fastmcp import FastMCP\n@timed\n@expose", ""),
        ("from app import tool\n@tool", "from agents.decorators import tool"),
    ] {
        assert_eq!(keyword(header, app), "description_override", "{header}");
    }
    for (header, app) in [
        ("from elsewhere import mcp\n@mcp.tool", FASTMCP),
        ("from app import mcp\ndef add(mcp):\n  @mcp.tool", FASTMCP),
        ("from app import mcp\ntool = mcp.tool(name='get_tide')\n@tool", FASTMCP),
        ("from app import mcp\n@mcp.tool", "from .tools import mcp"),
        ("from livekit.agents import function_tool\n@function_tool", ""),
    ] {
        assert_eq!(keyword(header, app), "The code does not show", "{header}");
    }
}

#[test]
fn for_an_unknown_framework_only_what_all_would_read_is_written() {
    let file = |field: &str| {
        format!(
            "@mcp.tool\ndef get_tide(port = Field(description='{field}')):\n    '''<T>\n\n    Args:\n        port: <P>\n    '''\n"
        )
    };
    assert_written("a.py", &file("Another."));
    let both = file("Port.").replace("<T>", "Tide.").replace("<P>", "Port.");
    assert!(reworded("a.py", &both, "Tide.", "A port.").1[0].contains("does not show which one counts"));
}

#[test]
fn of_joined_literals_only_those_that_differ_change() {
    let file = |text| format!("x = {{name: 'get_tide', description: {text}}}");
    let written = |text, new| reworded("a.js", &file(text), new, "Port.").0;
    assert_eq!(written("'T' +\n 'id' + \"e.\"", "Tim's pipe."), file("'T' +\n 'im\\'s pip' + \"e.\""));
    assert_eq!(written("'Ti' + 'de.'", "New"), file("'New'"));
    assert_eq!(written("'Ti' + // Why.\n'de.'", "New"), file("'New' + // Why.\n''"));
}

#[test]
fn what_is_unclear_is_left_with_its_line_and_reason() {
    let cases = [
        ("a.py", "\nTool(name='get_tide', description=f'{x}.')", "2: The text is built when"),
        ("a.ts", "x = {name: 'get_tide',\n description: `${x}.`}", "2: The text is built when"),
        (
            "a.py",
            "Tool(name='get_tide', description='Tide.')\nTool(name='get_tide', description='Tide.')",
            "1: The tool is also defined",
        ),
        ("a.py", "Tool(name='get_tide', description='Newer.')", "1: The code does not have"),
        (
            "a.yaml",
            "- {name: get_tide, description: &a Tide.}\n- {name: other, description: *a}",
            "1: `other` takes it",
        ),
        ("a.rs", "a(\"Tide.\");\nb(\"Tide.\");", "1: The text occurs several times"),
        ("a.py", "", "0: The tool's definition was not found"),
    ];
    for (path, text, why) in cases {
        let (after, left) = reworded(path, text, "New.", "Port.");
        assert!(after == text && left.len() == 1 && left[0].starts_with(why), "{text}: {left:?}");
    }
    let shared = "const P = { port: z.string().describe('Port.') };\ns.tool('get_tide', 'Tide.', P, f);";
    let mut retyped = tool("Tide.", "Port.");
    retyped["parameters"]["properties"]["port"]["type"] = "integer".into();
    let left = plan_for("a.js", shared, &tool("Tide.", "Port."), &retyped).left;
    assert_eq!(
        (left.len(), left[0].line, left[0].pointer.as_deref()),
        (1, Some(1), Some("/properties/port/type"))
    );
}

#[test]
fn escapes_read_as_their_language_reads_them() {
    let read =
        |text: &str, language| Literal::read(text, 0..text.len(), &[], language).unwrap().remove(0).value;
    assert_eq!(read("'\\x41\\101\\u00e9\\U0001F600\\d\\\n!'", Language::Python), "AAé😀\\d!");
    assert_eq!(read("`\\u{1F600}\\ud83d\\ude00\\d\\${\r\n`", Language::JavaScript), "😀😀d${\n");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..toolroom_testing::seeded() })]

    #[test]
    fn any_text_reads_back_from_any_kind_of_quotes(new in r#"a(["'`\\${}\n\r\t #:é😀\x{2028}\x00]|"""|'''|Args:){0,12}z?"#) {
        for (language, opening) in [(Language::Python, ["'", "\"", "'''", "\"\"\"", "r'", "r\"\"\""].as_slice()), (Language::JavaScript, &["'", "\"", "`"])] {
            for opening in opening {
                let path = if language == Language::Python { "a.py" } else { "a.js" };
                let (before, after) = ("x = {'name': 'get_tide', 'description': ", "}");
                let (file, left) = reworded(path, &format!("{before}{opening}Tide.{}{after}", opening.trim_start_matches('r')), &new, "Port.");
                prop_assert_eq!(left, [""; 0]);
                prop_assert_eq!(&Literal::read(&file, before.len()..file.len() - after.len(), &[], language).unwrap()[0].value, &new);
            }
        }
        for scalar in ["Tide.", "'Tide.'", "\"Tide.\"", ">-\n  Tide."] {
            let (file, _) = reworded("a.yaml", &format!("name: get_tide\ndescription: {scalar}\nparameters: {{type: object}}\n"), &new, "Port.");
            prop_assert_eq!(&import(&file, None).unwrap().project.tools[0].description, &new);
        }
    }
}
