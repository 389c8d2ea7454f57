! Works in a module procedure's OpenMP region, and in an external subroutine.
module solver
  implicit none
contains
  subroutine sweep(total)
    real(8), intent(inout) :: total
    integer :: i
    !$omp parallel do reduction(+:total)
    do i = 1, 150000000
      total = total + sqrt(real(i, 8))
    end do
  end subroutine sweep
end module solver

subroutine relax(total)
  implicit none
  real(8), intent(inout) :: total
  integer :: i
  do i = 1, 100000000
    total = total + sqrt(real(i, 8))
  end do
end subroutine relax

program main
  use solver
  implicit none
  real(8) :: total = 0
  call sweep(total)
  call relax(total)
  print *, total > 0
end program main
