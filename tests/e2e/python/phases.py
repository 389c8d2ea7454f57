"""Functions of several kinds, each of which prints its name and the CPU time that it took."""
import asyncio
import statistics
import threading
import time

PHASE_S = 0.25


def timed(name, function):
    start = time.thread_time()
    function(start + PHASE_S)
    print(name, time.thread_time() - start, flush=True)


class Grid:
    def relax(self, until):
        total = 0.0
        while time.thread_time() < until:
            total += len(sorted(range(20000), reverse=True))  # the hot line


def squares(until):
    while time.thread_time() < until:
        for i in range(20000):
            i * i
        yield i


def größe(until):
    while time.thread_time() < until:
        for i in range(20000):
            i * i


async def serve(until):
    while time.thread_time() < until:
        for i in range(20000):
            i * i
        await asyncio.sleep(0)


def descend(until, depth=50):
    if depth > 0:
        return descend(until, depth - 1)
    while time.thread_time() < until:
        for i in range(20000):
            i * i


def summarize(until):
    values = [i / 7 for i in range(2000)]
    while time.thread_time() < until:
        statistics.pvariance(values)


def nap():
    time.sleep(0.4)


def main():
    timed("Grid.relax", Grid().relax)
    timed("squares", lambda until: sum(squares(until)))
    timed("serve", lambda until: asyncio.run(serve(until)))
    timed("descend", descend)
    timed("statistics.pvariance", summarize)
    thread = threading.Thread(target=timed, args=("größe", größe))
    thread.start()
    thread.join()
    nap()


main()
