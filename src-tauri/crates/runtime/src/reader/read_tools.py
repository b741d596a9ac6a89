"""Toolroom's reader for Python. It imports the files that it is given, and prints two lines of JSON: notes, and tools."""

from __future__ import annotations

import asyncio
import importlib
import importlib.util
import inspect
import json
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

SCHEMA_KEYS = {"input_schema", "inputSchema", "parameters"}
MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", ".git")
AGENT_MAKERS = ("create_agent", "create_react_agent")
DEEPEST = 4

modules: list[ModuleType] = []
notes: list[str] = []


def load(path: Path) -> ModuleType:
    """Imports the file under a name other than __main__, and as a part of its package if it has one."""
    root, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (root / "__init__.py").exists() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path[0], sys.argv = str(root), [str(path)]
    # The file may be meant to run from any folder up to its project's. These come last, so that a neighbour such as
    # `agents.py` hides no package.
    project = next(
        (folder for folder in path.parents if any((folder / name).exists() for name in MANIFESTS)), root
    )
    sys.path.extend(str(folder) for folder in path.parents if folder.is_relative_to(project))
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get("__file__") == str(path):
            return module
    if root != path.parent:
        return importlib.import_module(".".join(parts))
    name = f"{path.stem}_of_{len(sys.modules)}" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python module")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def kinds_of(value: object) -> set[tuple[str, str]]:
    """Frameworks are known by their classes' names, so that only those which the file uses are imported."""
    return {(str(kind.__module__).split(".")[0], kind.__name__) for kind in type(value).__mro__}


def function(name: str, description: str | None, parameters: object, strict: bool | None) -> object:
    tool = {"name": name, "description": description or "", "parameters": parameters}
    return {"type": "function", "function": {**tool, "strict": True} if strict else tool}


def defined(tool: Any) -> object:
    """One of pydantic-ai's definitions."""
    return function(tool.name, tool.description, tool.parameters_json_schema, tool.strict)


def dumped(tool: Any) -> object:
    return tool.model_dump(by_alias=True, exclude_none=True, mode="json")


async def listed_by_fastmcp(server: Any) -> list[object]:
    if hasattr(server, "list_tools"):
        return [tool.to_mcp_tool() for tool in await server.list_tools()]
    # Before version 3, the prefix of a mounted server is in a tool's key alone.
    return [tool.to_mcp_tool(name=key) for key, tool in (await server.get_tools()).items()]


async def listed_by_server(server: object) -> list[object]:
    """A low-level server has only handlers, so it is asked as a client would ask it."""
    try:
        from mcp import Client as connect
    except ImportError:
        from mcp.shared.memory import create_connected_server_and_client_session as connect
    async with connect(server) as client:
        page = await client.list_tools()
        tools = list(page.tools)
        while cursor := page.model_dump(by_alias=True).get("nextCursor"):
            page = await client.list_tools(cursor=cursor)
            tools.extend(page.tools)
        return tools


def in_toolset(toolset: Any) -> Iterator[object]:
    """A wrapper renames, filters or rewrites the tools inside it, so it is asked as an agent would ask it."""
    kinds = kinds_of(toolset)
    if ("pydantic_ai", "CombinedToolset") in kinds:
        yield from (tool for inner in toolset.toolsets for tool in in_toolset(inner))
        return
    if ("pydantic_ai", "FunctionToolset") in kinds:
        yield from (defined(tool.tool_def) for tool in toolset.tools.values())
        return
    from pydantic_ai import RunContext
    from pydantic_ai.models.test import TestModel
    from pydantic_ai.usage import RunUsage

    leaves: list[object] = []
    toolset.apply(leaves.append)
    local = {("pydantic_ai", "FunctionToolset"), ("pydantic_ai", "ExternalToolset")}
    try:
        if not leaves or not all(kinds_of(leaf) & local for leaf in leaves):
            raise LookupError("its tools are known only while an agent runs")
        tools = asyncio.run(toolset.get_tools(RunContext(deps=None, model=TestModel(), usage=RunUsage())))
    except Exception as error:  # noqa: BLE001 (a filter or a hook of the user's may raise anything)
        notes.append(f"The toolset {toolset.label} is left out: {error}. Record the agent to get its tools.")
    else:
        yield from (defined(tool.tool_def) for tool in tools.values())


def is_definition(value: dict[object, object]) -> bool:
    is_flat = isinstance(value.get("name"), str) and not SCHEMA_KEYS.isdisjoint(value)
    return is_flat or (value.get("type") == "function" and "function" in value) or "toolSpec" in value


def of_plain_function(value: Any, name: str) -> Iterator[object]:
    """A function becomes a tool only when a framework is handed it, so the one that the code uses gives the schema."""
    frameworks = ("langchain_core", "pydantic_ai")
    usable = [one for one in frameworks if one in sys.modules] or list(
        filter(importlib.util.find_spec, frameworks)
    )
    if usable == ["langchain_core"]:
        from langchain_core.tools import tool
        from langchain_core.utils.function_calling import convert_to_openai_tool

        # `bind_tools` takes a docstring's `Args:` for the parameters, and a ready-made agent does not.
        is_for_agent = any(maker in vars(module) for module in modules for maker in AGENT_MAKERS)
        yield convert_to_openai_tool(tool(value) if is_for_agent else value)
    elif usable == ["pydantic_ai"]:
        from pydantic_ai import Tool

        yield defined(Tool(value).tool_def)
    else:
        notes.append(
            f"`{value.__name__}` in `{name}` is left out: its schema depends on the framework, which is not known."
        )


def tools_in(value: Any, name: str, depth: int = 0) -> Iterator[object]:
    """`name` is that of the variable which holds `value`."""
    kinds = kinds_of(value)
    if ("fastmcp", "FastMCP") in kinds:
        yield from map(dumped, asyncio.run(listed_by_fastmcp(value)))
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
        yield defined(value.tool_def)
    elif ("pydantic_ai", "AbstractToolset") in kinds:
        yield from in_toolset(value)
    elif kinds & {("anthropic", "BetaFunctionTool"), ("anthropic", "BetaAsyncFunctionTool")}:
        yield value.to_dict()
    elif isinstance(value, dict) and is_definition(value):
        yield value
    elif depth < DEEPEST:
        is_list_of_tools = isinstance(value, (list, tuple)) and name.lower().endswith("tools")
        for inner in contents(value, kinds):
            is_plain = is_list_of_tools and inspect.isfunction(inner)
            yield from of_plain_function(inner, name) if is_plain else tools_in(inner, name, depth + 1)


def contents(value: Any, kinds: set[tuple[str, str]]) -> Iterable[object]:
    if ("agents", "Agent") in kinds:
        return [value.tools]
    if ("pydantic_ai", "Agent") in kinds:
        return list(value.toolsets)
    if ("langgraph", "Pregel") in kinds:
        return [node.bound for node in value.nodes.values()]
    if ("langgraph", "ToolNode") in kinds:
        return list(value.tools_by_name.values())
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, (list, tuple)) else []


def parts_of(whole: object) -> set[int]:
    """The servers, toolsets and tools inside a server, a toolset or an agent. A model knows them only as that names them."""

    def is_frameworks(value: object) -> bool:
        return any(package in ("fastmcp", "pydantic_ai") for package, _ in kinds_of(value))

    seen, waiting = {id(whole)}, [whole] if is_frameworks(whole) else []
    while waiting:
        value = waiting.pop()
        members = value if isinstance(value, (dict, list, tuple)) else getattr(value, "__dict__", {})
        for inner in members.values() if isinstance(members, dict) else members:
            if id(inner) not in seen and (isinstance(inner, (dict, list, tuple)) or is_frameworks(inner)):
                seen.add(id(inner))
                waiting.append(inner)
    return seen - {id(whole)}


def loaded(paths: list[str]) -> Iterator[ModuleType]:
    """Of several files, one that fails gets a note, unless all do."""
    failures = 0
    for path in [Path(path).resolve() for path in paths]:
        try:
            yield load(path)
        except (Exception, SystemExit) as error:
            failures += 1
            if failures == len(paths):
                raise
            cause = traceback.format_exception_only(type(error), error)[-1].strip()
            notes.append(f"{path.name} could not be loaded, so any tools in it are left out: {cause}")


def main() -> None:
    # Whatever the files print goes to standard error, and standard output gets only the tools.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.dont_write_bytecode = True
    modules.extend(loaded(sys.argv[1:]))
    named = {
        id(value): (name, value) for one in modules for name, value in vars(one).items() if name[:2] != "__"
    }
    parts = {key: parts_of(value) for key, (_, value) in named.items()}
    inner = {part for key, own in parts.items() for part in own if key not in parts.get(part, ())}
    tools: list[object] = []
    for key, (name, value) in named.items():
        found = [] if key in inner else list(tools_in(value, name))
        # A graph holds its own reading of the plain functions in a list, and the model is bound to the list's.
        if any(package == "langgraph" for package, _ in kinds_of(value)):
            found = [tool for tool in found if name_of(tool) not in map(name_of, tools)]
        tools.extend(tool for tool in found if tool not in tools)
    print(json.dumps(list(dict.fromkeys(notes))), json.dumps(tools), sep="\n", file=output)
    output.close()
    # A thread that a file started must not keep this running.
    os._exit(0)


def name_of(tool: Any) -> object:
    return tool.get("function", tool).get("name")


main()
