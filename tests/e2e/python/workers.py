"""Hands work to two workers of the kind that is named."""
import multiprocessing
import os
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor

TASKS = [0.1] * 8


def work(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        for i in range(20000):
            i * i


def work_and_crash(seconds):
    work(seconds)
    os.kill(os.getpid(), signal.SIGSEGV)


def with_pool(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        pool.map(work, TASKS, chunksize=1)


def with_joblib():
    from joblib import Parallel, delayed

    Parallel(2)(delayed(work)(task) for task in TASKS)


def with_dask():
    from dask.distributed import Client

    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        client.gather(client.map(work, TASKS, pure=False))


def with_crash():
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work_and_crash, 0.3).exception()


if __name__ == "__main__":
    others = {"joblib": with_joblib, "dask": with_dask, "crash": with_crash}
    if sys.argv[1] in others:
        others[sys.argv[1]]()
    else:
        with_pool(sys.argv[1])
