"""Prints the CPU time of each of its phases, which Numba compiles."""
import time

import numba


@numba.njit
def align(count):
    total = 0.0
    for i in range(1, count):
        total += 1 / (i + total * 1e-9)
    return total


align(1)
start = time.process_time()
while time.process_time() < start + 1.0:
    align(2_000_000)
print("align", time.process_time() - start)
