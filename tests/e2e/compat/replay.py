#!/usr/bin/python3
"""Holds the build on the PATH to a release's answers; see tests/fixtures/README.md.

    replay.py check ANSWERS [CORRECTIONS]    asks each request again, and names what differs
    replay.py record ANSWERS <REQUESTS       asks each line, and keeps the answers

A request is a format of formats.py, and then one of these:

    GET /PATH     asked of $SITEPROF_URL, with the login in $TOKEN
    SELECT ...    asked with psql; the answer is the list of its rows
    anything else is a line of bash
"""
import json
import os
import pathlib
import re
import subprocess
import sys
import tomllib
import urllib.error
import urllib.request

sys.dont_write_bytecode = True
import formats
import subset

CORRECTIONS = pathlib.Path(__file__).with_name("corrections.toml")
SHOWN_FOR_A_REQUEST = 5
SHOWN_REQUESTS = 25
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(target):
    request = urllib.request.Request(os.environ["SITEPROF_URL"] + target,
                                     headers={"Authorization": "Bearer " + os.environ["TOKEN"]})
    try:
        with OPENER.open(request, timeout=60) as reply:
            return reply.status, reply.read(), ""
    except urllib.error.HTTPError as refusal:
        body = refusal.read()
        return refusal.code, body, body.decode(errors="replace")


def run(*arguments):
    done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    return done.returncode, done.stdout, done.stderr.decode(errors="replace")


def perform(command):
    """Returns the status, the output, and any complaint."""
    if command.startswith("GET "):
        return get(command.removeprefix("GET "))
    if command.startswith("SELECT "):
        return run("psql", "--no-psqlrc", "--no-align", "--tuples-only", "--command",
                   f"SELECT coalesce(json_agg(answer), '[]') FROM ({command}) AS answer")
    return run("bash", "-o", "pipefail", "-c", command)


def ask(request):
    format_name, command = request.split(" ", 1)
    status, output, complaint = perform(command)
    try:
        value = formats.READERS[format_name](output) if output else None
    except (ValueError, OSError) as error:
        value = f"no {format_name}: {error}"
    return {"status": status, "value": value}, complaint.strip()


def record(path):
    answers = {}
    for request in sys.stdin.read().splitlines():
        answer, complaint = ask(request)
        answers[request] = subset.without_sentences(answer)
        if answer["status"] not in (0, 200):
            print(f"status {answer['status']} is frozen for: {request}\n    {complaint}")
    subprocess.run(["zstd", "-19", "--long=27", "--quiet", "--force", "-o", path],
                   input=json.dumps(answers, separators=(",", ":")).encode(), check=True)


def load_corrections(path):
    corrections = tomllib.loads(pathlib.Path(path).read_text()).get("correction", [])
    for correction in corrections:
        if not all(correction.get(key) for key in ("request", "path", "reason")):
            sys.exit(f"{path}: a correction needs a request, a path and a reason: {correction}")
    return corrections


def matches(pattern, text):
    return re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), text)


def find_faults(request, frozen, corrections):
    answer, complaint = ask(request)
    if answer["status"] != frozen["status"]:
        found = [("status", f"was {frozen['status']}, and is {answer['status']}: {complaint}")]
    else:
        found = subset.differences(frozen["value"], answer["value"])
    corrected = [each["path"] for each in corrections if matches(each["request"], request)]
    return [f"{path or 'the answer'} {how}" for path, how in found
            if not any(matches(pattern, path) for pattern in corrected)]


def check(path, corrections_path=CORRECTIONS):
    name = pathlib.Path(path).name.split(".")[0]
    corrections = [each for each in load_corrections(corrections_path)
                   if each.get("answers", name) == name]
    answers = json.loads(subprocess.check_output(["zstd", "--decompress", "--stdout", path]))
    failed = 0
    for request, frozen in answers.items():
        faults = find_faults(request, frozen, corrections)
        failed += bool(faults)
        if faults and failed <= SHOWN_REQUESTS:
            print(request, *faults[:SHOWN_FOR_A_REQUEST], sep="\n    ")
        if len(faults) > SHOWN_FOR_A_REQUEST and failed <= SHOWN_REQUESTS:
            print(f"    and {len(faults) - SHOWN_FOR_A_REQUEST} more")
    print(f"{len(answers) - failed} of {len(answers)} answers in {path} hold")
    sys.exit(1 if failed or not answers else 0)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("check", "record"):
        sys.exit(__doc__)
    {"check": check, "record": record}[sys.argv[1]](*sys.argv[2:])
