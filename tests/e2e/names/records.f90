! Writes the same numbers for 1.1 s: "formatted", "unformatted", or that and "itemwise".
program records
    implicit none
    real(8) :: values(50000), now
    character(16) :: way
    integer :: i

    call get_command_argument(1, way)
    call random_number(values)
    if (way == 'formatted') then
        open (10, file='values', form='formatted')
    else
        open (10, file='values', form='unformatted')
    end if
    now = 0
    do while (now < 1.1)
        rewind (10)
        if (way == 'formatted') then
            write (10, '(5es22.14)') values
        else if (way == 'itemwise') then
            write (10) (2*values(i), i=1, size(values))
        else
            write (10) values
        end if
        call cpu_time(now)
    end do
end program
