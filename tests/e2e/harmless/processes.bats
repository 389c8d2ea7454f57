# Descriptors, new processes, limits, namespaces and endings.

load harmless

@test "a program closes all descriptors and opens two files" {
    unchanged processes closefrom
}

@test "threads use vfork, posix_spawn and system" {
    unchanged_repeatedly processes spawn
}

@test "a forked child is sampled" {
    unchanged processes child
}

@test "a process of 10 GB forks" {
    unchanged processes huge-fork
}

@test "a thread forks, and so does its signal handler" {
    unchanged processes odd-forks
}

@test "a program becomes a daemon" {
    ORPHANS=1 unchanged processes daemon
}

@test "a pipeline ends by SIGPIPE" {
    # shellcheck disable=SC2016
    unchanged bash -c 'yes | head -n 3 | cat; echo "${PIPESTATUS[*]}"; processes work'
}

@test "make runs jobs in parallel" {
    printf 'all: a b c\na b c:\n\t@processes work\n' >Makefile
    unchanged make -j3
}

@test "a program locks its memory" {
    unchanged processes mlockall
}

@test "tight limits on memory, descriptors and stack" {
    unchanged bash -c 'ulimit -v 10000 -n 4 -s 64; exec processes work'
}

@test "no file may be written" {
    local command=(bash -c '(ulimit -f 0; exec processes child) | cat')
    run_plain "${command[@]}"
    run_profiled "${command[@]}"
}

@test "a program needs all the pending signals that it may have" {
    require_namespaces
    # In a user namespace of its own, no other process counts against the limit.
    local command=(unshare --user bash -c 'ulimit -i 20; exec processes timers')
    run_plain "${command[@]}"
    NO_PERF=1 run_profiled "${command[@]}"
    assert_report '.runs[0].quality.threads_not_sampled == 1'
}

@test "a program confines itself with seccomp" {
    grep -q '^Seccomp:.0' /proc/self/status || skip "a seccomp filter is in force already"
    unchanged processes seccomp
    assert_report '.runs[0] | .quality.threads_not_sampled == 1 or .outside.share_pct > 0'
}

@test "siteprof run itself may write no file" {
    run bash -c '(ulimit -f 0; siteprof run -o profile -- processes work; echo "status $?") 2>&1 | cat'
    assert_equal "${lines[0]}, ${lines[-1]}" "done, status 0"
}

@test "a program enters a user namespace" {
    require_namespaces
    unchanged processes unshare
}

@test "a container has its own pids" {
    require_namespaces
    unchanged unshare --user --map-root-user --pid --fork --mount-proc processes child
}

@test "a program ends by _exit" {
    STATUS=7 unchanged processes _exit
}

@test "a program ends by SIGTERM, SIGKILL, SIGSEGV or SIGABRT" {
    for number in 15 9 11 6; do
        STATUS=$((128 + number)) unchanged processes signal "$number"
    done
}
