"""Workers that hold their script up, threads that share the GIL, and a twin of each."""
import hashlib
import multiprocessing
import sys
import threading
import time


def interpret(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(i * i for i in range(20000))


def digest(seconds):
    """Hashing a large block lets go of the GIL."""
    block = bytes(1 << 22)
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        hashlib.md5(block).digest()


def in_two_threads(work):
    threads = [threading.Thread(target=work, args=(1.1,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def train(load_s, step_s):
    with multiprocessing.Pool(1) as loader:
        for _ in loader.imap(interpret, [load_s] * 30):
            interpret(step_s)


def skew():
    with multiprocessing.Pool(2) as pool:
        pool.map(interpret, [0.05, 0.05, 0.05, 1.1], chunksize=1)


{
    "skewed": skew,
    "interpreting": lambda: in_two_threads(interpret),
    "hashing": lambda: in_two_threads(digest),
    "starved": lambda: train(0.05, 0.012),
    "fed": lambda: train(0.008, 0.04),
}[sys.argv[1]]()
