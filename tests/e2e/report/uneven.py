"""Rank 0 computes for 1.6 s of CPU time and the others for 0.4 s, and then all meet."""
import time

from mpi4py import MPI

until = time.thread_time() + (1.6 if MPI.COMM_WORLD.rank == 0 else 0.4)
while time.thread_time() < until:
    sum(range(10000))
MPI.COMM_WORLD.Barrier()
