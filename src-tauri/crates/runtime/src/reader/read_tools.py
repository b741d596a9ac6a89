"""Toolroom's reader for Python. It imports one file, and prints the tools that the file defines as JSON."""

from __future__ import annotations

import asyncio
import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

SCHEMA_KEYS = {"input_schema", "inputSchema", "parameters"}


def load(path: Path) -> ModuleType:
    """Imports the file under a name other than __main__, and as a part of its package if it has one."""
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").exists():
        root, parts = root.parent, [root.name, *parts]
    sys.path[0], sys.argv = str(root), [str(path)]
    if root != path.parent:
        return importlib.import_module(".".join(parts))
    name = "tools_module" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def function(name: str, description: str | None, parameters: object, strict: bool | None) -> object:
    tool = {"name": name, "description": description or "", "parameters": parameters}
    return {"type": "function", "function": {**tool, "strict": True} if strict else tool}


def dumped(tool: Any) -> object:
    return tool.model_dump(by_alias=True, exclude_none=True, mode="json")


async def listed_by_server(server: object) -> list[object]:
    """A low-level server has only handlers, so it is asked as a client would ask it."""
    try:
        from mcp import Client as connect
    except ImportError:
        from mcp.shared.memory import create_connected_server_and_client_session as connect
    async with connect(server) as client:
        return list((await client.list_tools()).tools)


def is_definition(value: dict[object, object]) -> bool:
    is_flat = isinstance(value.get("name"), str) and not SCHEMA_KEYS.isdisjoint(value)
    return is_flat or (value.get("type") == "function" and "function" in value)


def tools_in(value: Any, depth: int = 0) -> Iterator[object]:
    """Frameworks are known by their classes' names, so that only those which the file uses are imported."""
    kinds = {(kind.__module__.split(".")[0], kind.__name__) for kind in type(value).__mro__}
    if ("fastmcp", "FastMCP") in kinds:
        tools = (
            asyncio.run(value.list_tools())
            if hasattr(value, "list_tools")
            else asyncio.run(value.get_tools()).values()
        )
        yield from (dumped(tool.to_mcp_tool()) for tool in tools)
    elif kinds & {("mcp", "MCPServer"), ("mcp", "FastMCP")}:
        yield from map(dumped, asyncio.run(value.list_tools()))
    elif ("mcp", "Server") in kinds:
        yield from map(dumped, asyncio.run(listed_by_server(value)))
    elif kinds & {("mcp", "Tool"), ("mcp_types", "Tool")}:
        yield dumped(value)
    elif ("agents", "FunctionTool") in kinds:
        yield function(value.name, value.description, value.params_json_schema, value.strict_json_schema)
    elif ("langchain_core", "BaseTool") in kinds:
        from langchain_core.utils.function_calling import convert_to_openai_tool

        yield convert_to_openai_tool(value)
    elif ("pydantic_ai", "Tool") in kinds:
        tool = value.tool_def
        yield function(tool.name, tool.description, tool.parameters_json_schema, tool.strict)
    elif kinds & {("anthropic", "BetaFunctionTool"), ("anthropic", "BetaAsyncFunctionTool")}:
        yield value.to_dict()
    elif isinstance(value, dict) and is_definition(value):
        yield value
    elif depth < 4:
        for inner in contents(value, kinds):
            yield from tools_in(inner, depth + 1)


def contents(value: Any, kinds: set[tuple[str, str]]) -> Iterable[object]:
    if kinds & {("agents", "Agent"), ("pydantic_ai", "FunctionToolset")}:
        return [value.tools]
    if ("pydantic_ai", "Agent") in kinds:
        return list(value.toolsets)
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, (list, tuple)) else []


def main() -> None:
    # Whatever the file prints goes to standard error, and standard output gets only the tools.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.dont_write_bytecode = True
    module = load(Path(sys.argv[1]).resolve())
    tools: list[object] = []
    for name, value in list(vars(module).items()):
        if not name.startswith("__"):
            tools.extend(tool for tool in tools_in(value) if tool not in tools)
    json.dump(tools, output)
    output.close()
    # A thread that the file started must not keep this running.
    os._exit(0)


main()
