"""Two workers multiply matrices, each with as many threads as its BLAS starts."""
import multiprocessing
import time


def multiply(seconds):
    import numpy as np

    matrix = np.random.rand(600, 600)
    until = time.process_time() + seconds
    while time.process_time() < until:
        matrix @ matrix


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        pool.map(multiply, [1.5, 1.5], chunksize=1)
