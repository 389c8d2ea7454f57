! Loops that may and may not run in threads, as in proposals.c.
module kernels
  implicit none
contains
  function proved(to, from) result(norm)
    real(8), intent(out) :: to(:, :)
    real(8), intent(in) :: from(:, :)
    real(8) :: norm, around, largest, squares
    integer :: i, j
    squares = 0
    largest = 0
    do j = 2, size(to, 2) - 1 ! proved
      do i = 2, size(to, 1) - 1
        around = from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1)
        to(i, j) = around / 4
        squares = squares + around * around
        largest = max(largest, around)
      end do
    end do
    norm = squares + largest
  end function

  subroutine inner_only(a, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n, n)
    integer :: i, j
    do j = 2, n
      do i = 1, n ! inner_only
        a(i, j) = a(i, j - 1) / 3 + 1
      end do
    end do
  end subroutine

  subroutine recurrence(a, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n)
    integer :: i
    do i = 2, n ! recurrence
      a(i) = a(i - 1) / 2 + 1
    end do
  end subroutine

  subroutine aliasing(to, from)
    real(8), pointer :: to(:), from(:)
    integer :: i
    do i = 1, size(to) ! aliasing
      to(i) = from(i) / 2 + 1
    end do
  end subroutine

  subroutine indirect(a, at, n)
    integer, intent(in) :: n, at(n)
    real(8), intent(inout) :: a(n)
    integer :: i
    do i = 1, n ! indirect
      a(at(i)) = a(at(i)) + 1
    end do
  end subroutine

  subroutine dummy_sum(a, n, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: a(n), total
    integer :: i
    do i = 1, n ! dummy_sum
      total = total + a(i) / 3
    end do
  end subroutine
end module

program proposals
  use kernels
  implicit none
  integer, parameter :: side = 200, cells = side * side
  real(8) :: first(side, side), second(side, side), seconds, now, total = 0
  real(8), target :: line(cells + 1)
  real(8), pointer :: ahead(:), behind(:)
  integer :: places(cells), k
  character(16) :: argument

  call get_command_argument(1, argument)
  read (argument, *) seconds
  first = 0
  line = 1
  places = 1
  do k = 1, side
    second(k, :) = mod(k, 17)
  end do
  ahead => line(2:)
  behind => line(:cells)
  call cpu_time(now)
  do while (now < seconds)
    total = proved(first, second)
    call inner_only(first, side)
    call recurrence(line, cells)
    call aliasing(ahead, behind)
    call indirect(line, places, cells)
    call dummy_sum(line, cells, total)
    call cpu_time(now)
  end do
  total = proved(first, second)
  call inner_only(second, side)
  print *, total, first, second
end program
