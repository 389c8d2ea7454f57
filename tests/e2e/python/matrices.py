"""Two workers multiply matrices, each with as many threads as its BLAS starts."""
import multiprocessing
import time


def multiply(seconds):
    import numpy as np

    matrix = np.random.rand(600, 600)
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        matrix @ matrix


if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        pool.map(multiply, [3, 3], chunksize=1)
