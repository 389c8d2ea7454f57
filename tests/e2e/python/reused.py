"""Compiles, runs and drops functions, so that each code object takes the address of the last.

A function is called only by the caller of its own kind, so any other pair is a wrong name.
"""
import time

SOURCE = """
def {name}():
    for i in range(30000):
        i * i
"""


def compile_function(name):
    scope = {}
    exec(compile(SOURCE.format(name=name), "made.py", "exec"), scope)
    return scope.pop(name)


def call_red(number):
    compile_function(f"red_{number}")()


def call_tan(number):
    compile_function(f"tan_{number}")()


until = time.thread_time() + 0.4
turn = 0
while time.thread_time() < until:
    call_red(turn % 10)
    call_tan(turn % 10)
    turn += 1
