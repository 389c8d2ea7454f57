"""Sums numbers in a loop of its own, or in one long call of a builtin."""
import sys
import time


def by_element(values):
    total = 0
    for value in values:
        total += value * value
    return total


def at_once(values):
    return sum(values)


add = by_element if sys.argv[1] == "by_element" else at_once
values = list(range(300000))
while time.process_time() < float(sys.argv[2]):
    add(values)
