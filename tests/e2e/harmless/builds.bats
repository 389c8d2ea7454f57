# Programs built or run in special ways, and those that cannot be sampled.

load harmless

@test "a -pg build still writes its own profile" {
    unchanged sh -c 'built_gprof work && test -s gmon.out && rm gmon.out'
}

@test "gcc's AddressSanitizer" {
    unchanged built_asan work
    unchanged env ASAN_OPTIONS=detect_leaks=1 built_asan work
}

@test "clang's AddressSanitizer" {
    long_form
    unchanged built_clang_asan work
}

@test "gcc's ThreadSanitizer" {
    # It needs the layout of memory that older kernels gave.
    unchanged setarch -R built_tsan work
}

@test "clang's ThreadSanitizer" {
    long_form
    unchanged setarch -R built_clang_tsan work
}

@test "gdb runs a program to its end" {
    unchanged sh -c 'gdb -nx -batch -ex run --args processes work | sed "s/process [0-9]*//"'
}

@test "strace follows a program" {
    unchanged strace -f -o trace processes child
}

@test "valgrind finds no error" {
    untouched foreign valgrind --quiet --error-exitcode=9 built_plain work
}

@test "a static program" {
    from_outside static built_static work
    from_outside static sh -c 'built_static work; true'
}

@test "a static program that ends between two of the collector's looks has its CPU time" {
    for _ in 1 2 3 4 5; do
        NO_PERF=1 untouched static built_static briefly
    done
}

@test "a 32-bit program" {
    built_32 work >/dev/null || skip "this kernel runs no 32-bit programs"
    untouched foreign built_32 work
    untouched foreign sh -c 'built_32 work; true'
}

@test "a program with a glibc of its own that is too old to load the sampler" {
    mkdir libc
    # This machine's glibc, made to lack the latest version that the sampler needs.
    sed 's/GLIBC_2\.4/GLIBC_2.X/g' /lib64/ld-linux-x86-64.so.2 >libc/ld.so
    sed 's/GLIBC_2\.4/GLIBC_2.X/g' "$(gcc -print-file-name=libc.so.6)" >libc/libc.so.6
    echo "a different size, as another release has" >>libc/ld.so
    chmod +x libc/ld.so
    run ! env LD_PRELOAD="$BUILD/lib/siteprof/libsiteprof.so" built_own_libc work
    from_outside foreign sh -c 'built_own_libc work; true'
}

@test "a setuid program" {
    require_root
    install -o nobody -m 4755 "$PROGRAMS/processes" setuid
    [[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "this file system ignores setuid"
    untouched setuid sh -c './setuid work; true'
}

@test "a program that the site excludes" {
    printf '[node]\nexclude = processes\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf untouched excluded sh -c 'processes work; true'
}

@test "a program started by env -i" {
    from_outside environment env -i "$PROGRAMS/processes" work
}

@test "a container that cannot see the sampler" {
    require_namespaces
    from_outside hidden bwrap --dev-bind / / --tmpfs "$BUILD/lib" processes work
}
