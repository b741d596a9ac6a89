//! Annotations, models and docstrings, as each framework reads them.

use super::*;

const SDK: &str = "from mcp.server.fastmcp import FastMCP";
const NEW_PORT: &str = "port: {type: 'string'«¦, description: 'New.'»}";

#[test]
fn a_new_description_brings_the_imports_that_it_needs() {
    let function = "s = FastMCP()\n@s.tool()\ndef get_tide(port: «str¦Annotated[str, Field(description=\"New.\")]»):\n    \"\"\"Tide.\"\"\"\n";
    for header in [
        format!("«¦from typing import Annotated\n»{SDK}«¦\nfrom pydantic import Field»"),
        format!(
            "import os«¦\nfrom typing import Annotated»\n{SDK}\nfrom pydantic import BaseModel«¦, Field»"
        ),
        format!("from typing import (\n    «¦Annotated,\n    »Any,\n)\n{SDK}\nfrom pydantic import Field"),
    ] {
        written("a.py", &format!("{header}\n{function}"), &tide(NEW_PORT));
    }
    let qualified = function.replace("Annotated[str, Field", "typing.Annotated[str, pydantic.Field");
    written(
        "a.py",
        &format!("import typing\n{SDK}«¦\nimport pydantic»\nfrom sqlmodel import Field\n{qualified}"),
        &tide(NEW_PORT),
    );
}

#[test]
fn a_docstring_takes_a_description_only_where_the_framework_reads_it() {
    let ship = |text: &str| tide(&format!("ship: {{{text}}}, {NEW_PORT}"));
    let imports = "from typing import Annotated\nfrom pydantic import Field";
    let function = |header: &str, port: &str, args: &str| {
        format!(
            "{imports}\n{header}\ndef get_tide(ship: str, port: {port}):\n    \"\"\"Tide.{args}\"\"\"\n    pass\n"
        )
    };
    let (fastmcp, agents) =
        (format!("{FASTMCP}\n@mcp.tool"), "from agents import function_tool\n@function_tool");
    let (field, args) =
        ("«str¦Annotated[str, Field(description=\"New.\")]»", "\n\n    Args:\n        ship: Ship.");
    written(
        "a.py",
        &function(&fastmcp, "str", &format!("{args}«¦\n        port: New.»\n    ")),
        &ship("description: 'Ship.'"),
    );
    written("a.py", &function(&fastmcp, field, &format!("{args}\n    ")), &ship(""));
    written("a.py", &function(&fastmcp, field, ""), &ship(""));
    written("a.py", &function(agents, "str", "«¦\n\n    Args:\n        port: New.\n    »"), &ship(""));
    written(
        "a.py",
        &function(agents, "str", &format!("«{args}¦»\n    ")),
        &tide("ship: {«description: 'Ship.'¦»}"),
    );
    written(
        "a.py",
        &function(agents, "str", "\n\n    :param ship: Ship.«¦\n    :param port: New.»\n    "),
        &ship("description: 'Ship.'"),
    );
}

fn function(parameters: &str) -> String {
    format!(
        "from typing import Annotated, Literal\nfrom pydantic import BaseModel, Field\n{FASTMCP}\n@mcp.tool\ndef get_tide({parameters}):\n    \"\"\"Tide.\"\"\"\n"
    )
}

#[test]
fn constraints_keep_the_type_that_the_handler_gets() {
    for (code, schema) in [
        ("«str¦Literal[\"a\", \"b\"]» = \"a\"", "type: 'string'«¦, enum: ['a', 'b']»"),
        ("«Literal[\"a\", \"b\"]¦str»", "type: 'string'«, enum: ['a', 'b']¦»"),
        ("«int¦Annotated[int, Field(ge=1, le=9)]»", "type: 'integer'«¦, minimum: 1, maximum: 9»"),
        (
            "str = Field(max_length=«3¦4»«¦, pattern=\"^\\\\d$\"»)",
            "type: 'string', maxLength: «3¦4, pattern: '^\\\\d$'»",
        ),
        (
            "«str¦Annotated[str, Field(json_schema_extra={\"format\": \"date\"})]»",
            "type: 'string'«¦, format: 'date'»",
        ),
        (
            "«int | None¦Annotated[int | None, Field(gt=0)]»",
            "anyOf: [{type: 'integer'«¦, exclusiveMinimum: 0»}, {type: 'null'}]",
        ),
        ("list[«str¦Literal[\"a\", \"b\"]»]", "type: 'array', items: {type: 'string'«¦, enum: ['a', 'b']»}"),
        (
            "Annotated[int, «\"P.\"¦Field(description=\"P.\", le=9)»]",
            "type: 'integer', description: 'P.'«¦, maximum: 9»",
        ),
        ("«Annotated[str, Field(description=\"P.\")]¦str»", "type: 'string'«, description: 'P.'¦»"),
    ] {
        written("a.py", &function(&format!("port: {code}")), &tide(&format!("port: {{{schema}}}")));
    }
    for properties in ["port: {«¦default: 'a'»}", "port: {}«¦, ship: {}»", "«port¦harbour»: {}"] {
        left("a.py", &function("port: str"), &tide(properties), "handler receives");
    }
}

#[test]
fn a_model_takes_fields_and_a_shared_alias_is_overridden() {
    let model = "class Base(BaseModel):\n    name: str«¦ = Field(description=\"N.\")»\nclass Ship(Base):\n«¦    \"\"\"S.\"\"\"\n»    tons: int = «3¦Field(default=3, description=\"T.\")»\n";
    written(
        "a.py",
        &(function("ship: Ship") + model),
        "{name: 'get_tide', description: 'Tide.', parameters: {type: 'object', properties: {ship: {$ref: '#/$defs/Ship'}}, $defs: {Ship: {«¦description: 'S.',» properties: {name: {«¦description: 'N.'»}, tons: {«¦description: 'T.'»}}}}}}",
    );
    let alias = |text: &str| format!("Port = Annotated[str, Field(description=\"{text}\")]\n");
    let ports =
        |other: &str| tide(&format!("a: {{description: '«P.¦New.»'}}, b: {{description: '«P.¦{other}»'}}"));
    written("a.py", &(function("a: Port, b: Port") + &alias("«P.¦New.»")), &ports("New."));
    written(
        "a.py",
        &(function("a: «Port¦Annotated[Port, Field(description=\"New.\")]», b: Port") + &alias("P.")),
        &ports("P."),
    );
}

#[test]
fn a_function_needs_no_decorator() {
    let function = "from typing import Annotated\nfrom pydantic import Field\ndef tide(port: «str¦Annotated[str, Field(description=\"New.\")]»):\n    \"\"\"«Tide.¦High.»\"\"\"\n";
    let tool = tide(NEW_PORT).replace("Tide.", "«Tide.¦High.»");
    for registration in [
        "mcp.add_tool(tide, name=\"get_tide\")",
        "mcp.tool(name=\"get_tide\")(tide)",
        "mcp.add_tool(Tool.from_function(tide, name=\"get_tide\"))",
    ] {
        written(
            "a.py",
            &format!("{function}from fastmcp.tools import Tool\n{FASTMCP}\n{registration}"),
            &tool,
        );
    }
    written(
        "a.py",
        &(function.replace("def tide", "def get_tide") + "import langgraph\nTOOLS = [get_tide]"),
        &tool,
    );
    // Neither a helper of the same name nor a call of the tool is its place.
    let helper = "def get_tide(port: str):\n    return call_tool(\"get_tide\", {\"port\": {}})\n";
    left("a.py", helper, &tool, "not found");
}

#[test]
fn a_mounted_server_gives_its_prefix() {
    let server = |text: &str| format!("{FASTMCP}\n@mcp.tool\ndef search():\n    \"\"\"{text}\"\"\"\n");
    let main = format!(
        "from . import tide, wind\n{FASTMCP}\ninner = FastMCP()\ninner.mount(tide.mcp, namespace=\"tide\")\ninner.mount(\"wind\", wind.mcp)\nmcp.mount(inner, prefix=\"sea\")"
    );
    let files =
        [("p/main.py", &*main), ("p/tide.py", &server("Tide.")), ("p/wind.py", &server("«Tide.¦Wind.»"))];
    let both = format!(
        "{}, {}",
        named("sea_tide_search", ""),
        named("sea_wind_search", "").replace("Tide.", "«Tide.¦Wind.»")
    );
    assert_eq!(left_with(&files, &both, |_| {}), [""; 0]);
}

#[test]
fn a_tools_own_description_comes_and_goes() {
    let (comes, goes) = (
        "{name: 'get_tide'«¦, description: 'Tide.'», parameters: {type: 'object'}}",
        "{name: 'get_tide'«, description: 'Tide.'¦», parameters: {type: 'object'}}",
    );
    written(
        "a.py",
        &format!("{FASTMCP}\n@mcp.tool\ndef get_tide():\n«¦    \"\"\"Tide.\"\"\"\n»    # Soon.\n    pass\n"),
        comes,
    );
    written(
        "a.py",
        &format!(
            "{FASTMCP}\n@mcp.tool(«description=\"Tide.\"¦»)\ndef get_tide():\n«    \"\"\"Older.\"\"\"\n¦»    pass\n"
        ),
        goes,
    );
    written("a.py", "Tool(name=\"get_tide\", «¦description=\"Tide.\", »inputSchema={})", comes);
}

#[test]
fn python_3_10_cannot_annotate_a_parameter_that_defaults_to_none() {
    let left = left_with(&[("a.py", &function("port: str | None = None"))], &tide(NEW_PORT), |code| {
        code.python_version = Some(10)
    });
    assert!(left[0].contains("Before Python 3.11"));
}

#[test]
fn a_docstring_that_becomes_one_line_closes_on_that_line() {
    let file =
        format!("{FASTMCP}\n@mcp.tool\ndef get_tide():\n    \"\"\"«Tide.\n\n    More.\n    ¦High.»\"\"\"\n");
    written("a.py", &file, &tide("").replace("Tide.", "«Tide.\\n\\nMore.¦High.»"));
}
