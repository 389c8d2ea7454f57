! The traffic of ring.c, through mpif.h, `use mpi` or `use mpi_f08`.
program ring
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#if BINDING == 2008
  type(MPI_Request) :: requests(2)
  type(MPI_Comm) :: reversed
#else
  integer :: requests(2), reversed
#endif
  integer, parameter :: rounds = 3, room = 1000
  integer :: outgoing(room) = 0, incoming(room), rank, place, round, error
  double precision :: sums(4) = 1

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  call MPI_Comm_rank(reversed, place, error)
  do round = 1, rounds
    call MPI_Isend(outgoing, 100 * (rank + 1), MPI_INTEGER, mod(place + 1, 3), 0, reversed, &
                   requests(1), error)
    call MPI_Recv(incoming, room, MPI_INTEGER, MPI_ANY_SOURCE, 0, reversed, MPI_STATUS_IGNORE, error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)

    call MPI_Irecv(incoming, room, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Send(outgoing, 16, MPI_INTEGER, mod(rank + 1, 3), 0, MPI_COMM_WORLD, error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Bcast(outgoing, 10, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, incoming, 5, MPI_INTEGER, MPI_COMM_WORLD, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  call MPI_Finalize(error)
  if (nint(sums(4)) /= 3) stop 1
end program
