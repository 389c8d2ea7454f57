! Works in an internal procedure of a module's procedure, and in an external one.
module physics
contains
  subroutine outer()
    call inner()
  contains
    subroutine inner()
      real(8), volatile :: x = 1
      real :: now = 0
      integer :: i

      do while (now < 0.15)
        do i = 1, 1000000
          x = x + 1
        end do
        call cpu_time(now)
      end do
    end subroutine
  end subroutine
end module

subroutine relax()
  real(8), volatile :: x = 1
  real :: now = 0
  integer :: i

  do while (now < 0.3)
    do i = 1, 1000000
      x = x + 1
    end do
    call cpu_time(now)
  end do
end subroutine

program model
  use physics

  call outer()
  call relax()
end program
