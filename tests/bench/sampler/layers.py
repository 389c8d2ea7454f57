"""layers.py SECONDS FILE: works in the standard library, below twenty functions of its own.

It writes its CPU time and its time off a CPU to the file.
"""
import difflib
import json
import statistics
import sys
import time

WORDS = [f"word{number * number % 97}" for number in range(200)]


def work():
    difflib.SequenceMatcher(None, WORDS, WORDS[::-1]).ratio()
    statistics.pvariance([len(word) / 7 for word in WORDS])
    json.loads(json.dumps({word: [1.5, word] for word in WORDS}, indent=1))


def make_layer(number, below):
    """Each has code of its own, as in a real program."""
    scope = {"below": below}
    exec(compile(f"def layer_{number}(): below()", __file__, "exec"), scope)
    return scope[f"layer_{number}"]


top = work
for depth in range(20):
    top = make_layer(depth, top)

off_cpu_before = time.monotonic() - time.process_time()
while time.process_time() < float(sys.argv[1]):
    top()
with open(sys.argv[2], "w") as times:
    print(time.process_time(), time.monotonic() - time.process_time() - off_cpu_before, file=times)
