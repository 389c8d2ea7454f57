! Each of two OpenMP threads spends 1 s of CPU time in one region, between MPI calls.
! With an argument, it then crashes.
module solver
    use iso_c_binding
    implicit none
    interface
        integer(c_int) function clock_gettime(clock, now) bind(c)
            import
            integer(c_int), value :: clock
            integer(c_long) :: now(2)
        end function
    end interface
contains
    real(8) function thread_seconds()
        integer(c_int), parameter :: thread_clock = 3
        integer(c_long) :: now(2)

        if (clock_gettime(thread_clock, now) /= 0) error stop
        thread_seconds = now(1) + now(2) / 1d9
    end function

    subroutine sweep(seconds)
        real(8), intent(in) :: seconds
        real(8), volatile :: total
        real(8) :: until
        integer :: i

        !$omp parallel num_threads(2) private(total, until, i)
        total = 0
        until = thread_seconds() + seconds
        do while (thread_seconds() < until)
            do i = 1, 100000
                total = total + i
            end do
        end do
        !$omp end parallel
    end subroutine

    subroutine overrun()
        integer, pointer, volatile :: nowhere

        call c_f_pointer(transfer(8_c_intptr_t, c_null_ptr), nowhere)
        nowhere = 1
    end subroutine
end module

program hybrid
    use mpi
    use solver
    implicit none
    integer :: error, provided

    call mpi_init_thread(MPI_THREAD_FUNNELED, provided, error)
    call sweep(1d0)
    call mpi_barrier(MPI_COMM_WORLD, error)
    if (command_argument_count() > 0) call overrun()
    call mpi_finalize(error)
end program
