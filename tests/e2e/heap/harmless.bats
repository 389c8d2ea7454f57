# The harmlessness cases that mode heap could upset most. `make test-heap` has all.
# tests/run: computes, 6 s

export SITEPROF_TEST_MODE=heap
load ../harmless/harmless

HEAP=$BUILD/tests/heap

@test "the library links libc alone, and nothing newer than glibc 2.4" {
    local library=$BUILD/lib/siteprof/libsiteprof-heap.so
    assert_equal "$(objdump -p "$library" | awk '$1 == "NEEDED" {print $2}')" libc.so.6
    assert_equal "$(objdump -T "$library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)" GLIBC_2.4
}

@test "a plug-in of a C program keeps its own operator new" {
    run_plain "$HEAP/host" "$HEAP/pooled.so"
    run_profiled "$HEAP/host" "$HEAP/pooled.so"
    assert_equal "$(<profiled.out)" "1 call, allocated"
    # printf's buffer is sampled in one run of twelve, and then stands for 64 KiB.
    assert_report '.runs[0].heap.callers[0]
        | .function == "plug_in" and (.peak_bytes - 10485760 | IN(0, 65536))'
}

@test "who looks for munmap in order to patch it finds libc's" {
    run_plain "$HEAP/known" looked-up
    run_profiled "$HEAP/known" looked-up
}

@test "forks and handlers that come in the middle of a sample" {
    run_plain "$HEAP/known" races
    run_profiled "$HEAP/known" races
}

@test "locked memory and seccomp" {
    unchanged processes mlockall
    unchanged processes seccomp
}

@test "a sanitizer's allocator is left alone" {
    unchanged built_asan work
    assert_report '.runs[0].heap.unseen == "sanitizer"'
}
