"""Prints the name and outcome of each test in a JUnit file of CPython's test runner."""
import sys
from xml.etree import ElementTree

for case in ElementTree.parse(sys.argv[1]).iter("testcase"):
    marks = [child.tag for child in case if child.tag in ("skipped", "failure", "error")]
    if case.get("name"):
        print(case.get("name").split()[0], marks[0] if marks else "passed")
