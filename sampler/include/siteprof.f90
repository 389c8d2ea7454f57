! Lets a Fortran program stop and start siteprof's sampling, and name regions of its run.
!
! Compile this file with the program, since a .mod file suits only one compiler. There is nothing
! to link: the profiler is looked for at the first call, and without one the calls do nothing.
! (Before glibc 2.34, dlsym needs -ldl.) The calls mean the same as those of siteprof.h.
module siteprof
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: siteprof_stop, siteprof_start, siteprof_region_begin, siteprof_region_end

  integer(c_int), parameter :: action_stop = 1, action_start = 2, action_begin = 3, action_end = 4

  ! Threads that search at the same time all store the same address.
  type(c_funptr), volatile, save :: found = c_null_funptr
  logical, volatile, save :: searched = .false.

  abstract interface
    subroutine profiler_entry(action, name, length) bind(c)
      import :: c_int, c_char, c_size_t
      integer(c_int), value :: action
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: length
    end subroutine
  end interface

  interface
    type(c_funptr) function dlsym(handle, symbol) bind(c, name='dlsym')
      import :: c_funptr, c_ptr, c_char
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: symbol(*)
    end function

    type(c_ptr) function dlerror() bind(c, name='dlerror')
      import :: c_ptr
    end function
  end interface

contains

  recursive subroutine search()
    type(c_funptr) :: address
    type(c_ptr) :: message

    address = dlsym(c_null_ptr, 'siteprof_annotate' // c_null_char)
    ! The program's own next dlerror() must not tell of our search.
    if (.not. c_associated(address)) message = dlerror()
    found = address
    searched = .true.
  end subroutine

  recursive subroutine annotate(action, name)
    integer(c_int), intent(in) :: action
    character(len=*), intent(in) :: name
    procedure(profiler_entry), pointer :: profiler
    type(c_funptr) :: address

    if (.not. searched) call search()
    address = found
    if (.not. c_associated(address)) return
    call c_f_procpointer(address, profiler)
    call profiler(action, name, len_trim(name, c_size_t))
  end subroutine

  recursive subroutine siteprof_stop()
    call annotate(action_stop, '')
  end subroutine

  recursive subroutine siteprof_start()
    call annotate(action_start, '')
  end subroutine

  ! Blanks at the end of a name do not count.
  recursive subroutine siteprof_region_begin(name)
    character(len=*), intent(in) :: name

    call annotate(action_begin, name)
  end subroutine

  recursive subroutine siteprof_region_end(name)
    character(len=*), intent(in) :: name

    call annotate(action_end, name)
  end subroutine

end module
