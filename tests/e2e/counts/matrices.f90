! Rank r calls its own routine 10 * (r + 1) times, and that multiplies matrices of two sizes.
module algebra
  implicit none
  double precision :: a(200, 200) = 1, b(200, 200) = 2, c(200, 200) = 0
contains
  subroutine step()
    call dgemm('N', 'N', 200, 150, 100, 1d0, a, 200, b, 200, 0d0, c, 200)
    call dgemm('N', 'T', 8, 8, 8, 1d0, a, 200, b, 200, 0d0, c, 200)
    call dgemm('T', 'N', 8, 8, 8, 1d0, a, 200, b, 200, 0d0, c, 200)
    call dtrsm('L', 'U', 'N', 'U', 5, 6, 1d0, a, 200, c, 200)
  end subroutine
end module

program matrices
  use algebra
  use mpi
  implicit none
  integer :: rank, error, i

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 10 * (rank + 1)
    call step()
  end do
  call MPI_Finalize(error)
end program
