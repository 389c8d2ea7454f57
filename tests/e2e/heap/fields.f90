! Allocates 16 MiB that stay, and 8 MiB that go with their subroutine.
module fields
  implicit none
  real(8), allocatable :: pressure(:, :)
contains
  subroutine set_up()
    allocate (pressure(2048, 1024))
  end subroutine

  subroutine smooth()
    real(8), allocatable :: work(:)
    allocate (work(1024 * 1024))
    work(1) = 1
    pressure(1, 1) = work(1)
  end subroutine
end module

program main
  use fields
  call set_up()
  call smooth()
end program
