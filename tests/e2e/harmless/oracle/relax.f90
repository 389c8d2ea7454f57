! Spends 2.5 seconds in OpenMP loops, the maths library and Fortran's formatted output.
program relax
  implicit none
  integer, parameter :: n = 200
  real(8) :: grid(n, n), used
  character(len=32 * n) :: line
  integer :: j

  call random_number(grid)
  used = 0
  do while (used < 2.5)
    !$omp parallel do schedule(dynamic)
    do j = 1, n
      call smooth(grid(:, j), n)
    end do
    write (line, *) grid(:, 1)
    call cpu_time(used)
  end do

contains

  subroutine smooth(column, length)
    integer, intent(in) :: length
    real(8), intent(inout) :: column(length)
    real(8) :: shifted(length)

    shifted = cshift(column, 1)
    column = sin(column) + exp(-shifted)
  end subroutine
end program
