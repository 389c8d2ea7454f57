"""Finds where a later build's answer lacks or changes something of a frozen one."""
import json
import math
import re

# Stands for a sentence in a frozen answer. Any text matches it.
SENTENCE = "(a sentence)"
SENTENCE_PATHS = re.compile(r"\.findings\[\d+\]\.text$|\.reasons\[\d+\]$|\.error$|\.problem$")

# The order in which a database adds floating-point numbers is not fixed.
ROUNDING = 1e-11


def without_sentences(value, path=""):
    if isinstance(value, dict):
        return {key: without_sentences(item, f"{path}.{key}") for key, item in value.items()}
    if isinstance(value, list):
        return [without_sentences(item, f"{path}[{place}]") for place, item in enumerate(value)]
    return SENTENCE if value and SENTENCE_PATHS.search(path) else value


def is_number(value):
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def is_same(frozen, found):
    if frozen == SENTENCE:
        return isinstance(found, str) and found != ""
    if is_number(frozen) and is_number(found):
        exact = isinstance(frozen, int) and isinstance(found, int) or abs(frozen) > 1e9
        return frozen == found if exact else math.isclose(frozen, found, rel_tol=ROUNDING)
    return type(frozen) is type(found) and frozen == found


def brief(value):
    return json.dumps(value, ensure_ascii=False)[:100]


def object_differences(frozen, found, path):
    for key, item in frozen.items():
        if key in found:
            yield from differences(item, found[key], f"{path}.{key}")
        else:
            yield f"{path}.{key}", "is missing"


def by_id(findings):
    return {finding.get("id"): finding for finding in findings}


def list_differences(frozen, found, path):
    """A list keeps its length, but for a run's findings and the names of an answer's columns."""
    if path.endswith(".findings"):
        yield from object_differences(by_id(frozen), by_id(found), path)
        return
    if path.endswith(".columns") and all(isinstance(name, str) for name in frozen):
        found = found[:len(frozen)]
    if len(frozen) != len(found):
        yield path, f"had {len(frozen)} items, and has {len(found)}"
    for place, (old, new) in enumerate(zip(frozen, found)):
        yield from differences(old, new, f"{path}[{place}]")


def differences(frozen, found, path=""):
    """Yields each path that differs, as .runs[0].cpu_s, with a few words on how."""
    if isinstance(frozen, dict) and isinstance(found, dict):
        yield from object_differences(frozen, found, path)
    elif isinstance(frozen, list) and isinstance(found, list):
        yield from list_differences(frozen, found, path)
    elif not is_same(frozen, found):
        yield path, f"was {brief(frozen)}, and is {brief(found)}"
