"""A loop whose simulated GPU waits while Python prepares each batch."""
import ctypes
import sys
import time

cuda = ctypes.CDLL(sys.argv[1])


def augment():
    until = time.process_time() + 0.05
    while time.process_time() < until:
        sum(range(2000))


def epoch():
    for _ in range(25):
        augment()
        cuda.cudaLaunchKernel(ctypes.c_uint64(20_000_000))
        cuda.cudaDeviceSynchronize()


cuda.cudaSetDevice(0)
epoch()
