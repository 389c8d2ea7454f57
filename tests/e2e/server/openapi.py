#!/usr/bin/python3
"""Reads docs/openapi.yaml for the tests.

openapi.py routes       prints METHOD PATH ?PARAMETER=&... for each operation, without the
                        parameters that only some questions take
openapi.py check PATH   fails unless the JSON on stdin is that path's answer, as described
"""
import json
import pathlib
import subprocess
import sys

import yaml

ROOT = pathlib.Path(__file__).parents[3]
API = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
TYPES = {"object": dict, "array": list, "string": str, "boolean": bool, "integer": int,
         "number": (int, float), "null": type(None)}


def print_routes():
    for path, operations in API["paths"].items():
        for method, operation in operations.items():
            names = [one["name"] for one in operation.get("parameters", [])
                     if one["in"] == "query" and "x-questions" not in one]
            query = "&".join(f"{name}=" for name in names)
            print(method.upper(), path, f"?{query}" if query else "")


def check(value, schema, place):
    if schema.get("$ref") == "report.schema.json":
        subprocess.run([ROOT / "tests/schema/validate.js", "-"], input=json.dumps(value), text=True,
                       check=True)
        return
    if "$ref" in schema:
        schema = API["components"]["schemas"][schema["$ref"].rsplit("/", 1)[1]]
    allowed = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if not any(isinstance(value, TYPES[name]) for name in allowed):
        sys.exit(f"{place} is {value!r}, not {allowed}")
    for item in value if isinstance(value, list) else []:
        check(item, schema["items"], f"{place}[]")
    if isinstance(value, dict):
        described = schema.get("properties", {})
        missing = described.keys() - value.keys()
        unknown = set() if schema.get("additionalProperties") else value.keys() - described.keys()
        if missing or unknown:
            sys.exit(f"{place} lacks {missing}, and has undescribed {unknown}")
        for name, part in described.items():
            check(value[name], part, f"{place}.{name}")


if sys.argv[1] == "routes":
    print_routes()
else:
    (operation,) = API["paths"][sys.argv[2]].values()
    answer = operation["responses"]["200"]["content"]["application/json"]
    check(json.load(sys.stdin), answer["schema"], sys.argv[2])
