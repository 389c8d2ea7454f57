"""Leaves nearly all its work to a worker that it spawns."""
import multiprocessing
import time

SCRIPT_S = 0.1  # enough to be a run
WORKER_S = 1.0


def work(seconds):
    while time.process_time() < seconds:
        pass


if __name__ == "__main__":
    work(SCRIPT_S)
    worker = multiprocessing.get_context("spawn").Process(target=work, args=(WORKER_S,))
    worker.start()
    worker.join()
