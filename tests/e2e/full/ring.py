"""The traffic of ring.c, through mpi4py."""
from array import array

from mpi4py import MPI

ROUNDS = 3
ROOM = 1000

world = MPI.COMM_WORLD
backwards = world.Split(0, -world.rank)
outgoing = array("i", [0] * ROOM)
incoming = array("i", [0] * ROOM)
sums = array("d", [1] * 4)

for _ in range(ROUNDS):
    sending = backwards.Isend([outgoing, 100 * (world.rank + 1), MPI.INT], (backwards.rank + 1) % 3)
    backwards.Recv(incoming)
    sending.Wait()

    receiving = world.Irecv(incoming)
    world.Send([outgoing, 16, MPI.INT], (world.rank + 1) % 3)
    MPI.Request.Waitall([sending, receiving])

world.Allreduce(MPI.IN_PLACE, sums)
world.Bcast([outgoing, 10, MPI.INT])
world.Allgather(MPI.IN_PLACE, [incoming, 5, MPI.INT])
world.Barrier()
assert sums[3] == 3
