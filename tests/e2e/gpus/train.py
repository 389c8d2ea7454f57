"""A loop whose simulated GPU waits while Python prepares each batch."""
import ctypes
import sys
import time

cuda = ctypes.CDLL(sys.argv[1])


def augment():
    until = time.monotonic() + 0.04
    while time.monotonic() < until:
        sum(range(2000))


def epoch():
    for _ in range(50):
        augment()
        cuda.cudaLaunchKernel(ctypes.c_uint64(10_000_000))
        cuda.cudaDeviceSynchronize()


cuda.cudaSetDevice(0)
epoch()
