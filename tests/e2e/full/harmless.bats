# The harmlessness cases that the wrappers of mode full could upset most. `make test-full` has all.

export SITEPROF_TEST_MODE=full
load ../harmless/harmless

@test "the library links libc alone" {
    assert_equal "$(objdump -p "$BUILD/lib/siteprof/libsiteprof-full.so" | awk '$1 == "NEEDED" {print $2}')" libc.so.6
}

@test "descriptors, forks and spawns" {
    unchanged processes closefrom
    assert_report '.job.mode == "full" and .runs[0].file_io.ranks_counted == 1'
    unchanged processes odd-forks
    unchanged processes spawn
}

@test "locked memory and seccomp" {
    unchanged processes mlockall
    unchanged processes seccomp
}

@test "cancellation, and a thread with 1 KB of stack left" {
    unchanged threads cancel
    unchanged stacks nearly-full
}

@test "tools that wrap the same calls or replace malloc" {
    unchanged built_asan work
    unchanged env LD_PRELOAD=libtcmalloc.so.4 processes work
}
