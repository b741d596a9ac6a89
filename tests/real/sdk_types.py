#!/usr/bin/env python3
"""Prints the types that the providers' SDKs give to a request's history and tools, one record to a line.

    sdk_types.py > src-tauri/crates/lint/data/sdk_types.jsonl

The rule `request-shape` holds a pasted request to that file, and `sdks.test.ts` holds the file to this output.
The record of a whole request has its dialect's name.
"""

import collections.abc
import enum
import json
import typing
import warnings

import botocore.session
import typing_extensions as te
from check_request import Checker, is_catch_all, is_record, members

Shape = str | dict[str, object]
Record = dict[str, typing.Any]

# These hold schemas or a tool's own data, which other rules judge.
FREE_FIELDS = {
    "input_schema",
    "parameters",
    "parametersJsonSchema",
    "responseJsonSchema",
    "output_schema",
    "FunctionDeclaration.response",
}
SIMPLE = {bool: "boolean", int: "number", float: "number", str: "string", bytes: "string", type(None): "null"}

# The SDKs require these, and recorded requests were accepted without them.
OPTIONAL = {
    "openai-responses/FunctionToolParam": ["strict", "parameters"],
    "openai-responses/ResponseOutputMessageParam": ["id", "status", "type"],
    "openai-responses/ResponseOutputTextParam": ["annotations"],
    "openai-responses/ResponseReasoningItemParam": ["id"],
    "google-generate/FunctionResponse": ["response"],
}


def correct(records: dict[str, Record]) -> None:
    """Follows the services where their recordings and error messages differ from the types."""
    for name, fields in OPTIONAL.items():
        records[name]["required"] = [field for field in records[name]["required"] if field not in fields]
    del records["openai-responses/ResponseReasoningItemParam"]["fields"]["status"]
    records["google-generate/FunctionCall"]["required"] = ["name"]
    records["google-generate/Content"]["fields"]["role"] = [
        {"word": "user"},
        {"word": "model"},
        {"word": "function"},
    ]
    records["bedrock-converse/ToolUseBlock"]["fields"]["input"] = ["object"]
    records["bedrock-converse/ToolUseBlock"]["fields"]["type"].append({"word": "tool_use"})


class Types:
    """Collects the records that one dialect's Python types lead to."""

    def __init__(self, dialect: str, records: dict[str, Record]) -> None:
        self.dialect, self.records = dialect, records
        self.checker = Checker(proto_json=dialect == "google-generate", vertex=True)
        self.names: dict[type, str] = {}

    def request(self, fields: dict[str, object]) -> None:
        shapes = {name: self.shapes(annotation) for name, annotation in fields.items()}
        self.records[self.dialect] = {"fields": shapes, "required": []}

    def part_of(self, record: type, *names: str) -> None:
        self.request({name: self.checker.fields(record)[name].annotation for name in names})

    def shapes(self, annotation: object) -> list[Shape]:
        options = members(annotation)
        if any(map(is_record, options)):
            options = [option for option in options if not is_catch_all(option)]
        found = [shape for option in options for shape in self.shapes_of_one(option)]
        return [shape for index, shape in enumerate(found) if shape not in found[:index]]

    def shapes_of_one(self, kind: typing.Any) -> list[Shape]:
        origin, args = te.get_origin(kind), te.get_args(kind)
        if origin is te.Literal:
            return [{"word": arg} if isinstance(arg, str) else SIMPLE[type(arg)] for arg in args]
        if is_record(kind):
            return [{"record": self.record(kind)}] if self.checker.fields(kind) else ["object"]
        if origin in (dict, collections.abc.Mapping):
            return ["object"]
        is_list = origin in (list, collections.abc.Iterable, collections.abc.Sequence)
        if is_list or getattr(origin, "__name__", "") == "SequenceNotStr":
            return [{"list": self.shapes(args[0])}]
        if isinstance(kind, type) and issubclass(kind, enum.Enum):
            return ["string", "number"]
        if getattr(origin or kind, "__name__", "") in ("IO", "PathLike", "IOBase", "bytearray", "memoryview"):
            return ["string"]
        return [SIMPLE.get(kind, "any")]

    def record(self, kind: type) -> str:
        if kind in self.names:
            return self.names[kind]
        name = f"{self.dialect}/{kind.__name__}"
        while name in self.names.values():
            name += "'"
        self.names[kind] = name
        fields = self.checker.fields(kind)
        free = {key for key in fields if {key, f"{kind.__name__}.{key}"} & FREE_FIELDS}
        self.records[name] = {
            "fields": {
                key: ["any"] if key in free else self.shapes(field.annotation)
                for key, field in fields.items()
            },
            "required": [key for key, field in fields.items() if field.required],
        }
        return name


def converse_shapes(shape: typing.Any, records: dict[str, Record]) -> list[Shape]:
    """The same for a shape of botocore's service model."""
    if shape.type_name == "structure" and not shape.is_document_type:
        name = f"bedrock-converse/{shape.name}"
        fields = {key: converse_shapes(member, records) for key, member in shape.members.items()}
        records[name] = {
            "fields": fields,
            "required": shape.required_members,
            "isUnion": shape.is_tagged_union,
        }
        return [{"record": name}]
    if shape.type_name == "list":
        return [{"list": converse_shapes(shape.member, records)}]
    if shape.type_name == "string":
        return [{"word": word} for word in shape.enum] or ["string"]
    return [{"boolean": "boolean", "integer": "number", "map": "object"}.get(shape.type_name, "any")]


def collect() -> dict[str, Record]:
    from anthropic.types.beta.message_create_params import MessageCreateParamsBase as Messages
    from google.genai import types as google
    from google.genai._gaos.types.interactions.createmodelinteraction import CreateModelInteractionParam
    from openai.types.chat.completion_create_params import CompletionCreateParamsBase as Chat
    from openai.types.responses.response_create_params import ResponseCreateParamsBase as Responses

    records: dict[str, Record] = {}
    Types("anthropic", records).part_of(Messages, "messages", "system", "tools", "tool_choice")
    Types("openai-responses", records).part_of(Responses, "input", "tools", "tool_choice")
    Types("openai-chat", records).part_of(Chat, "messages", "tools", "tool_choice")
    Types("google-interactions", records).part_of(CreateModelInteractionParam, "input", "tools")
    Types("google-generate", records).request(
        {"contents": list[google.Content], "tools": list[google.Tool], "toolConfig": google.ToolConfig}
    )
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    request = service.operation_model("Converse").input_shape.members
    fields = {name: converse_shapes(request[name], records) for name in ("messages", "system", "toolConfig")}
    records["bedrock-converse"] = {"fields": fields, "required": []}
    correct(records)
    return records


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name, record in sorted(collect().items()):
        print(json.dumps([name, record], separators=(",", ":")))
