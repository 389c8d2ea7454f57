! Three calls of a region, and one more while sampling is stopped.
program solve
  use siteprof
  implicit none
  character(len=20) :: padded = 'solve'
  integer :: i

  do i = 1, 4
    if (i == 4) call siteprof_stop()
    call siteprof_region_begin(padded)
    call siteprof_region_end('solve')
  end do
  call siteprof_start()
  print '(a)', 'done'
end program
