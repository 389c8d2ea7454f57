"""Works below more frames than a stack keeps, which a builtin parts from their outer callers."""
import sys
import time

DEPTH = 30000


def work():
    until = time.thread_time() + 0.25
    while time.thread_time() < until:
        for i in range(20000):
            i * i


def descend(depth):
    return descend(depth - 1) if depth else work()


sys.setrecursionlimit(2 * DEPTH)
sorted([DEPTH], key=descend)
