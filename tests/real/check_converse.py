#!/usr/bin/env python3
"""Checks Converse request bodies against botocore's service model, offline.

    check_converse.py FILE.json [FILE.json ...]

A body with an `input` field is checked as a request to CountTokens. botocore's own validator checks
types, required fields, unions and lower bounds. This adds the enums, patterns and upper bounds.
"""

import json
import re
import sys

import botocore.session
from botocore.validate import ParamValidator


def constraints(value, shape, path):
    """Yields a sentence for each string that breaks its enum, pattern or greatest length."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, member in value.items():
            yield from constraints(member, shape.members[key], f"{path}.{key}")
    elif shape.type_name == "list":
        for index, item in enumerate(value):
            yield from constraints(item, shape.member, f"{path}[{index}]")
    elif shape.type_name == "string":
        rules = shape.metadata
        if value not in rules.get("enum", [value]) or len(value) > rules.get("max", len(value)):
            yield f"{path}: {value!r} is not allowed"
        if "pattern" in rules and not re.fullmatch(rules["pattern"], value):
            yield f"{path}: {value!r} does not match {rules['pattern']}"


def mistakes(body, service):
    shape = service.operation_model("CountTokens" if "input" in body else "Converse").input_shape
    report = ParamValidator().validate({"modelId": "any", **body}, shape)
    return [report.generate_report()] if report.has_errors() else list(constraints(body, shape, "body"))


def main(names):
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    found = []
    for name in names:
        with open(name, "rb") as source:
            found += [f"{name}: {mistake}" for mistake in mistakes(json.load(source), service)]
    print("\n".join(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
