#!/usr/bin/env bats
# tests/run, on a small tree of made-up test files.
# tests/run: waits, 8 s

load ../../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p tests/e2e tests/lint built/tests
    cp -r "$ROOT"/tests/{run,runner} tests/
    cp "$BUILD/tests/cpu-time" built/tests/
}

# write_test NAME DECLARATION [COMMAND]
write_test() {
    printf '# tests/run: %s\n@%s one { %s; }\n' "$2" test "${3:-true}" >"tests/e2e/$1.bats"
}

# Without what the bats that runs this file has put into the environment.
run_tests() {
    env -i PATH="${PATH#*"$BATS_LIBEXEC":}" SITEPROF_BUILD=built LANES="${LANES:-3}" tests/run "$@"
}

# Prints the files that would start at once. nproc obeys OMP_NUM_THREADS.
next_on_two_cores() {
    # shellcheck disable=SC2016
    env -u LANES OMP_NUM_THREADS=2 bash -c '
        source tests/runner/schedule.bash
        cd tests/e2e && schedule_files *.bats
        running=()
        while take_next_file "${running[@]}"; do
            running+=("$next_file")
        done
        echo "${running[@]%.bats}"'
}

@test "a timed file starts first, and only files that wait start beside it" {
    write_test long 'computes, 90 s'
    write_test timed1 'timed, 9 s'
    write_test timed2 'timed, 5 s'
    write_test waits1 'waits, 30 s'
    write_test waits2 'waits, 20 s'
    write_test waits3 'waits, 10 s'
    assert_equal "$(next_on_two_cores)" "timed1 waits1 waits2"

    rm tests/e2e/timed*
    assert_equal "$(next_on_two_cores)" "long waits1 waits2 waits3"
}

@test "one lane runs the chosen files in turn, the longest first" {
    write_test a_short 'computes, 1 s' 'echo short >>order'
    write_test b_long 'computes, 9 s' 'sleep 0.5; echo long >>order'
    write_test other 'computes, 5 s' false
    LANES=1 run -0 run_tests short long
    assert_equal "$(xargs <order)" "long short"
    assert_equal "${lines[-1]}" "2 passed, 0 failed"
}

@test "a finding of the lint fails the run, whose last line is still the total" {
    write_test good 'computes, 1 s'
    cp "$ROOT/tests/lint/run" tests/lint/
    printf '%s\n' 'list-lint-parts: ; @echo clean dirty' 'clean: ; @true' \
        'dirty: ; @echo a finding; false' >Makefile
    run -1 run_tests --lint
    assert_contains "$output" "a finding"
    assert_equal "${lines[-1]}" "2 passed, 1 failed"
}

@test "a failure is told again at the end, without what its test printed earlier" {
    write_test loud 'computes, 1 s' 'seq 100; echo "got 7"; false'
    write_test stops 'computes, 9 s' 'kill -KILL 0'
    LANES=1 run -1 run_tests
    output=$(tail -n 8 <<<"$output")
    assert_contains "$output" "tests/e2e/stops.bats: did not end as it should"
    assert_contains "$output" "tests/e2e/loud.bats: not ok 1 one"
    assert_contains "$output" "loud.bats, line 2"
    assert_contains "$output" "got 7"
}

@test "a figure outside its bounds is measured once more, and nothing else is" {
    local helpers="source $ROOT/tests/support/common.bash; source $ROOT/tests/support/profile.bash"
    # shellcheck disable=SC2016
    local try='$BATS_TEST_TRY_NUMBER'
    write_test noisy 'computes, 1 s' "$helpers; assert_between $try 2 9"
    run -0 run_tests
    assert_contains "$output" "# measured again: one: the value is 1, not between 2 and 9"

    write_test biased 'computes, 1 s' "$helpers; assert_between $try 3 9"
    write_test racy 'computes, 1 s' "$helpers; assert_equal $try 2"
    write_test strict 'computes, 1 s' "$helpers; SITEPROF_TEST_SLOW=1; assert_between $try 2 9"
    run -1 run_tests
    assert_equal "${lines[-1]}" "1 passed, 3 failed"
}

@test "an unknown kind is refused" {
    write_test slip 'wait, 1 s'
    run -2 run_tests
    assert_contains "$output" "slip.bats declares the kind 'wait'"
}
