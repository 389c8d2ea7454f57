#!/usr/bin/python3
"""Holds what else names the questions and their parameters to common/site/questions.c.

list-questions | definitions.py sql|openapi|manual|pages    fails with each difference
"""
import json
import pathlib
import re
import subprocess
import sys

import yaml

ROOT = pathlib.Path(__file__).parents[3]
TABLE = json.load(sys.stdin)
QUESTIONS = TABLE["questions"]
FILTERS = [one["name"] for one in TABLE["filters"]]


def choices_of(parameter):
    return parameter["value"].split("|") if "|" in parameter["value"] else []


def sql_name(question):
    return question.replace("-", "_")


def compare(what, found, wanted):
    if found != wanted:
        yield f"{what}: {found}, and the table has {wanted}"


def require(what, words, text):
    for word in words:
        if word not in text:
            yield f"{what} lacks {word}"


def read_signatures():
    """Gives each public function's arguments, as a dictionary of their defaults."""
    query = """SELECT json_object_agg(proname, pg_get_function_arguments(oid))
               FROM pg_proc WHERE pronamespace = 'public'::regnamespace"""
    listed = json.loads(subprocess.check_output(["psql", "-XAtc", query]))
    argument = re.compile(r"""(?:^|, )"?(\w+)"? \w+(?: DEFAULT '(\w+)')?""")
    return {name: dict(argument.findall(re.sub(r"\(.*?\)", "", arguments)))
            for name, arguments in listed.items()}


def check_sql():
    signatures = read_signatures()
    yield from compare("selection()", list(signatures.pop("selection")),
                       [one["argument"] for one in TABLE["filters"]])
    yield from compare("the functions", set(signatures) - {"basis"}, set(map(sql_name, QUESTIONS)))
    for name, parameters in QUESTIONS.items():
        own = dict(list(signatures.get(sql_name(name), {}).items())[2:])
        defaults = {one["argument"]: (choices_of(one) or [""])[0] for one in parameters}
        yield from compare(f"{sql_name(name)}()", own, defaults)


def check_openapi():
    api = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())
    question, *described = api["paths"]["/api/v1/questions/{question}"]["get"]["parameters"]
    yield from compare("the questions", question["schema"]["enum"], list(QUESTIONS))
    yield from compare("the filters", [one["name"] for one in described if "x-questions" not in one],
                       FILTERS + ["limit"])
    found = {(name, one["name"]) for one in described for name in one.get("x-questions", [])}
    yield from compare("the parameters", found,
                       {(name, one["name"]) for name in QUESTIONS for one in QUESTIONS[name]})
    for one in described:
        choices = {choice for parameters in QUESTIONS.values() for parameter in parameters
                   if parameter["name"] == one["name"] for choice in choices_of(parameter)}
        yield from compare(one["name"], set(one["schema"].get("enum", [])), choices)


def lines_with(word, text):
    return "\n".join(line for line in text.splitlines() if word in line)


def check_manual():
    """A question has a section of questions.md and a row of sql.md, or else a row for its route."""
    manual = "\n".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    sections = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)",
                               (ROOT / "docs/questions.md").read_text(), re.MULTILINE))
    functions = (ROOT / "docs/sql.md").read_text().split("\n## Questions\n")[1].split("\n## ")[0]
    yield from require("Filters", [f"`{name}`" for name in FILTERS], sections["Filters"])
    yield from compare("the sections", {name for name in sections if name.islower()} - set(QUESTIONS),
                       set())
    for name, parameters in QUESTIONS.items():
        text = sections.get(name) or lines_with(f"| `GET /api/v1/questions/{name}", manual)
        if not text:
            yield f"no page describes {name}"
        for one in parameters:
            if not re.search(f"[`?]{one['name']}[`=]", text):
                yield f"{name} lacks its parameter {one['name']}"
            if name in sections:
                words = [f"`{one['argument']}`"] + [f"`'{choice}'`" for choice in choices_of(one)]
                yield from require(f"{name} in sql.md", words, lines_with(f"`{name}`", functions))


def check_pages():
    views = "\n".join(view.read_text() for view in (ROOT / "web-static/views/staff").glob("*.js"))
    yield from compare("FILTERS", json.loads(re.search(r"FILTERS = (.*);", views)[1]), FILTERS)
    calls = re.findall(r"""useQuestion\([^"(),]*"([\w-]+)"(?:, \{([^}]*)\})?""", views)
    calls += [(name, "") for name in re.findall(r'question="([\w-]+)"', views)]
    yield from compare("the questions asked", {name for name, _ in calls}, set(QUESTIONS))
    for name, query in calls:
        allowed = FILTERS + ["limit"] + [one["name"] for one in QUESTIONS.get(name, [])]
        for key in re.findall(r"(?:^|,)\s*(\w+)", query):
            if key not in allowed:
                yield f"{name} is asked with {key}, which it does not take"

    # A control that offers choices lists them as pairs of a value and a label.
    offers = [set(re.findall(r'\["(\w+)"', pairs))
              for pairs in re.findall(r'(?:\["\w+", "[\w ]+"\],?\s*)+', views)]
    for name, parameters in QUESTIONS.items():
        for one in parameters:
            if choices_of(one) and set(choices_of(one)) not in offers:
                yield f"no control offers {one['value']}, the choices of {name}"


CHECKS = {"sql": check_sql, "openapi": check_openapi, "manual": check_manual, "pages": check_pages}
sys.exit("\n".join(CHECKS[sys.argv[1]]()) or None)
