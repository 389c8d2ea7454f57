# The harmlessness cases that patched functions could upset most. `make test-counts` has all.

export SITEPROF_TEST_MODE=counts
load ../harmless/harmless

@test "the library links libc alone" {
    assert_equal "$(objdump -p "$BUILD/lib/siteprof/libsiteprof-counts.so" | awk '$1 == "NEEDED" {print $2}')" libc.so.6
}

@test "forks of every kind, and seccomp" {
    unchanged processes odd-forks
    unchanged processes seccomp
}

@test "libc's own calls in a fork, under a sanitizer that takes our faults" {
    unchanged setarch -R built_tsan work
}

@test "a thread with 1 KB of stack left" {
    unchanged stacks nearly-full
    assert_report 'any(.runs[0].counts.functions[]; .name == "main" and .total_calls == 1)'
}

@test "our mappings are protected while faults are blocked, replaced or unmapped" {
    unchanged mappings hide-blocked
    unchanged mappings private
    unchanged mappings replace
    unchanged mappings unmap
}
