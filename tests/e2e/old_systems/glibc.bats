#!/usr/bin/env bats
# The sampler of this build in programs that run on an older glibc, as in a container.
# tests/run: computes, 8 s

load old_systems

# Builds a program that runs on that glibc.
old_cc() {
    gcc --sysroot="$SYSROOT" -B"$SYSROOT/usr/lib64" -O2 -g -I"$ROOT" -D_GNU_SOURCE "$@" \
        "-Wl,--dynamic-linker=$SYSROOT/lib64/ld-linux-x86-64.so.2,-rpath=$SYSROOT/lib64,--disable-new-dtags"
}

# unchanged MODE COMMAND...   Leaves its report in REPORT.
unchanged() {
    "${@:2}" >plain.out 2>&1
    siteprof run --profile="$1" -o profile -- sh -c '"$@" >profiled.out 2>&1' - "${@:2}" 2>/dev/null
    diff plain.out profiled.out
    read_report profile
}

assert_samples_late_threads() {
    local mode
    old_cc "$BATS_TEST_DIRNAME/late_threads.c" -o late_threads
    old_cc "$BATS_TEST_DIRNAME/late_threads.c" -o library.so -DLIBRARY -fPIC -shared -pthread -ldl
    assert_equal "$(objdump -p late_threads | awk '$1 == "NEEDED" { print $2 }')" libc.so.6
    echo 'exit 3' >script
    chmod +x script
    for mode in lite full,trace,counts,heap,gpu; do
        unchanged $mode ./late_threads ./library.so ./script
        assert_contains "$(xargs <plain.out)" "ran the script 0 ran the script 1 thread 0"
        assert_seconds '.runs[0] | fn("work_alone").all_threads_cpu_s' 0.2
        assert_seconds '.runs[0] | fn("work_in_thread").all_threads_cpu_s' 0.2
    done
}

@test "the preloaded libraries ask for libc alone, and for no version after 2.4" {
    assert_asks_little_of_glibc "$BUILD"/lib/siteprof/libsiteprof*.so
}

@test "glibc 2.17 of RHEL 7: a program is sampled, also in threads of a libpthread that it loads late" {
    use_glibc 2.17
    assert_samples_late_threads
}

@test "glibc 2.28 of RHEL 8: the same" {
    use_glibc 2.28
    assert_samples_late_threads
}

@test "glibc 2.12 of RHEL 6: a program runs unchanged, and is sampled from outside" {
    long_form
    use_glibc 2.12
    old_cc "$ROOT/tests/support/programs/endings.c" -o endings -lrt
    unchanged lite ./endings exit 0.2
    assert_report '.runs[0] | [.program, .outside.reason]' '["endings","foreign"]'
}
