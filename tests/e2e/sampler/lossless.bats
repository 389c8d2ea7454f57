#!/usr/bin/env bats
# No way of ending loses a profile, and all of a rank's wall time is accounted for.
# tests/run: timed, 20 s

load ../../support/common
load ../../support/profile

setup() { cd "$BATS_TEST_TMPDIR" || return; }

teardown() {
    [[ ! ${CGROUP-} ]] || eventually 10 rmdir "$CGROUP"
}

# assert_ends HOW STATUS TEXT   Both as the command itself and as a shell's child.
assert_ends() {
    local command="$PROGRAMS/endings $1 0.3"
    ulimit -c 0
    for command in "exec $command" "$command; exit"; do
        run "-$2" siteprof run -o profile -- sh -c "${CGROUP:+echo \$\$ >$CGROUP/cgroup.procs; }$command"
        read_report profile
        assert_report '.runs | map(.ending.text)' "[\"$3\"]"
        assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
    done
}

@test "_exit" {
    assert_ends _exit 7 "exit 7"
}

@test "SIGKILL" {
    assert_ends kill 137 "signal SIGKILL"
}

@test "SIGSEGV" {
    assert_ends fault 139 "signal SIGSEGV"
}

limit_memory_to_64_mib() {
    local own
    own=/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
    [[ -w $own/memory.limit_in_bytes ]] || skip "needs root and a cgroup v1 memory controller"
    CGROUP=$(mktemp -d "$own/siteprof-test.XXXXXX")
    echo 64M >"$CGROUP/memory.limit_in_bytes"
    echo 0 >"$CGROUP/memory.swappiness"
}

@test "a kill for lack of memory" {
    limit_memory_to_64_mib
    assert_ends memory 137 "out of memory"
    assert_between "$(ask '.runs[0].rank_rows[0].peak_rss_kib / 1024')" 32 72
}

@test "a kill for lack of memory that no parent tells of, as when the whole cgroup is killed" {
    limit_memory_to_64_mib
    # cat reaps no child, and ends when the program has died.
    mkfifo pipe
    ORPHANS=1 profile sh -c "echo \$\$ >$CGROUP/cgroup.procs; $PROGRAMS/endings memory 0.3 >pipe & exec cat pipe"
    assert_report '.runs[0] | [.program, .ending.text]' '["endings","out of memory"]'
}

@test "time in the freezer of cgroup v2 is charged to no function" {
    local mount pid
    mount=$(findmnt --noheadings --first-only --types=cgroup2 --output=TARGET) || skip "needs cgroup v2"
    CGROUP=$(mktemp -d "$mount$(sed -n 's/^0:://p' /proc/self/cgroup)/siteprof-test.XXXXXX") ||
        skip "cannot make a cgroup"
    siteprof run -o profile -- sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec $PROGRAMS/endings on-cue 0.3" >out 3>&- &
    pid=$!
    eventually 30 has_line out worked
    touch cue
    echo 1 >"$CGROUP/cgroup.freeze"
    sleep 2 # the time to be charged
    echo 0 >"$CGROUP/cgroup.freeze"
    wait "$pid"
    read_report profile
    assert_between "$(ask '.runs[0].rank_rows[0].core_wait_s')" 1.7 60
    assert_between "$(ask '.runs[0].rank_rows[0].blocked_s')" 0 1
}

@test "a SIGKILL of siteprof run and its command still leaves the profile" {
    local pid
    setsid siteprof run -o profile -- "$PROGRAMS/endings" on-cue 0.3 >out 3>&- &
    pid=$!
    eventually 30 has_line out worked
    kill -KILL -- "-$pid"
    eventually 30 test -e profile/profile.siteprof
    read_report profile
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
}

# assert_waits_are_charged PROGRAM   To their callers, as the program itself measured them.
assert_waits_are_charged() {
    local name seconds
    siteprof run -o profile -- "$1" >measured
    read_report profile
    assert_equal "$(wc -l <measured)" 4
    while read -r name seconds; do
        assert_seconds ".runs[0] | fn(\"$name\").total_s.mean" "$seconds" 0.3
    done <measured
    assert_seconds '.runs[0].rank_rows[0].blocked_s' "$(awk '{sum += $2} END {print sum}' measured)" 0.2
}

@test "sleeps, locks and reads show under their callers" {
    assert_waits_are_charged "$PROGRAMS/waits"
}

@test "also in a program built without optimisation, whose frames need a frame pointer" {
    assert_waits_are_charged "$PROGRAMS/waits-unoptimised"
    assert_between "$(ask '.runs[0] | fn("main").total_s.mean / .time_s')" 0.9 1.001
}

@test "waiting for a core is shown for the rank, and charged to no function" {
    local core
    core=$(taskset -cp $$ | grep -o '[0-9]*$')
    profile taskset -c "$core" sh -c "for i in 1 2 3; do $PROGRAMS/endings exit 0.5 & done; wait"
    assert_report '.runs | length' 3
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.5
    assert_report '.runs[0].rank_rows[0] | .core_wait_s > 0.7 and .blocked_s < 0.2' true
    assert_seconds '.runs[0].rank_rows[0] | .cpu_s + .core_wait_s + .blocked_s - .elapsed_s' 0 0.03
}

@test "time in the kernel is system time" {
    profile dd if=/dev/urandom of=/dev/null bs=1M count=150 status=none
    assert_report '.runs[0].rank_rows[0] | .system_s > 5 * .user_s' true
    assert_seconds '.runs[0].rank_rows[0] | .user_s + .system_s - .cpu_s' 0 0.03
    assert_report '.runs[0].functions[0].name' read
}

@test "a process in a pid namespace of its own is followed too" {
    unshare --pid --fork --map-root-user true || skip "cannot make namespaces here"
    siteprof run -o profile -- unshare --pid --fork --map-root-user "$PROGRAMS/waits" >measured
    read_report profile
    assert_seconds '.runs[] | select(.program == "waits") | fn("wait_for_lock").total_s.mean' 0.6 0.3
}

@test "time spent suspended is charged to no function" {
    # shellcheck disable=SC2016
    profile sh -c '"$1" exit 0.8 & sleep 0.3; kill -STOP $!; sleep 2; kill -CONT $!; wait' - \
        "$PROGRAMS/endings"
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.8
    assert_report '.runs[0].rank_rows[0] | .core_wait_s > 1.7 and .blocked_s < 0.3' true
}
