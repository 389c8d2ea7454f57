#!/usr/bin/env bats
# A wait on a pipe, a socket or a terminal is blocked time, and names the call that waited.
# tests/run: timed, 5 s
# shellcheck disable=SC2016

load ../../support/common
load ../../support/profile

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# assert_waits PROGRAM CALL   CALL is a pattern for the row with most of the time.
assert_waits() {
    local run="first(.runs[] | select(.program == \"$1\"))"
    assert_report "$run.functions[0].name | if test(\"$2\") then true else . end" true
    assert_report "$run.rank_rows[0] | .idle_s > 0.4 and .io_s < 0.1" true
}

@test "a pipe's readers and its writer, and a named pipe's reader" {
    mkfifo named
    printf 'read (*, *) i\nend\n' >reader.f90
    gfortran -o reader reader.f90
    profile sh -c 'late() { sleep 0.8; echo 1; }
        late | cat >/dev/null &
        late | sed -n 2p &
        late | ./reader &
        late >named & tac named >/dev/null &
        head -c 100000 /dev/zero | { sleep 0.8; cat >/dev/null; }
        wait'
    assert_waits cat '^_*read [(]pipe[)]$'
    assert_waits sed 'get(delim|line) [(]pipe[)]$'
    assert_waits reader 'READ [(]pipe[)]$'
    assert_waits tac 'read [(]pipe[)]$'
    assert_waits head 'write.* [(]pipe[)]$'
}

@test "Python on a socket and on a terminal" {
    cat >wait.py <<'SCRIPT'
import os, socket, sys, threading

ends = os.openpty() if sys.argv[1] == "terminal" else [end.detach() for end in socket.socketpair()]
threading.Timer(0.7, os.write, (ends[0], b"go\n")).start()
os.read(ends[1], 3)
SCRIPT
    cp wait.py prompt.py
    profile sh -c '"$0" wait.py socket & "$0" prompt.py terminal; wait' /usr/bin/python3
    assert_waits wait.py 'read [(]socket[)]$'
    assert_waits prompt.py 'read [(]terminal[)]$'
}

@test "a wait for a file is still I/O" {
    profile dd if=/dev/zero of=synced bs=4k count=1000 oflag=dsync status=none
    ask '.runs[0].rank_rows[0].blocked_s > 0.1' | grep -q true || skip "this folder's disk never waits"
    assert_report '.runs[0] | [.functions[].name | select(test("pipe|socket"))]' '[]'
    assert_report '.runs[0] | fn("write").group' IO
    # On a busy machine much of so short a wait is at no known place.
    assert_seconds '.runs[0] | .rank_rows[0].idle_s - (fn("[blocked, place unknown]").self_s.mean // 0)' 0
}
