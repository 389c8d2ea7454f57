"""nests.py SEED   Writes nests.c, a program of random affine loop nests, and dependent.json.

That lists the lines of the loops in which two iterations touch a place that one of them writes. It
is found by enumerating the iterations, with n = SIZE.
"""
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

NESTS, SIZE, MIDDLE = 12, 8, 100
ARRAYS = {"line": 1, "grid": 2}

# A loop's head, and its values by the index of the loop around it.
OUTER = [("i = 0; i < n; i++", lambda _: range(SIZE)),
         ("i = n - 1; i >= 0; i--", lambda _: range(SIZE)),
         ("i = n; i < 2 * n; i += 2", lambda _: range(SIZE, 2 * SIZE, 2))]
INNER = [("j = 0; j < n; j++", lambda _: range(SIZE)),
         ("j = n - 1; j >= 0; j--", lambda _: range(SIZE)),
         ("j = i; j < 2 * n; j++", lambda i: range(i, 2 * SIZE)),
         ("j = 0; j <= i; j++", lambda i: range(i + 1))]


def draw_subscript():
    """The factors of i, j, n and 1."""
    return [random.choice([0, 1, 1, -1, 2]) for _ in range(3)] + [MIDDLE + random.randint(-1, 1)]


def element(array, subscripts):
    return array + "".join("[{} * i + {} * j + {} * n + {}]".format(*s) for s in subscripts)


def place(subscripts, i, j):
    return tuple(a * i + b * j + c * SIZE + d for a, b, c, d in subscripts)


def is_dependent(iterations, store, load, depth):
    writers, users = set(), defaultdict(set)
    for indexes in iterations:
        writers.add((indexes[:depth], place(store, *indexes)))
        for subscripts in store, load:
            users[indexes[:depth], place(subscripts, *indexes)].add(indexes[depth])
    return any(len(users[written]) > 1 for written in writers)


def add_nest(name, lines, dependent):
    array = random.choice(list(ARRAYS))
    store = [draw_subscript() for _ in range(ARRAYS[array])]
    load = [s if random.random() < 0.8 else draw_subscript() for s in store]
    (outer, outer_values), (inner, inner_values) = random.choice(OUTER), random.choice(INNER)
    iterations = [(i, j) for i in outer_values(None) for j in inner_values(i)]
    lines.append(f"__attribute__((noipa)) void {name}(int n) {{")
    for depth, head in enumerate([outer, inner]):
        lines.append(f"for (int {head})")
        if is_dependent(iterations, store, load, depth):
            dependent.append(len(lines))
    lines.append(f"{element(array, store)} = {element(array, load)} / 2 + from[j]; }}")


def main():
    random.seed(int(sys.argv[1]))
    lines, dependent = ["#include <time.h>", "double line[200], grid[200][200], from[99];"], []
    for k in range(NESTS):
        add_nest(f"nest{k}", lines, dependent)
    lines.append("int main(void) {")
    lines += [f"while (clock() < {(k + 1) * 15000}) for (int r = 0; r < 500; r++) nest{k}({SIZE});"
              for k in range(NESTS)]
    Path("nests.c").write_text("\n".join(lines) + "}\n")
    Path("dependent.json").write_text(json.dumps(dependent))


main()
