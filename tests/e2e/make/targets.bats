#!/usr/bin/env bats
# The demo, the package check and the test runner's arithmetic.
# tests/run: timed, 20 s

load ../../support/sandbox

teardown() {
    sandbox_down
}

# count EXIT_STATUS LINE...
count() {
    printf '%s\n' "${@:2}" | awk -v status="$1" -f "$ROOT/tests/runner/count.awk"
}

@test "the demo prints a report, a link and how to stop, also a second time" {
    SANDBOX_PARENT=$(make_shared_dir)
    SANDBOX=$SANDBOX_PARENT/sandbox
    for histories in 1 ${SITEPROF_TEST_SLOW:+0}; do
        run -0 "$ROOT/packaging/demo/run" "$(realpath --relative-to=. "$BUILD")" "$SANDBOX"
        job=$(awk '/^Submitted batch job/ { print $4; exit }' <<<"$output")
        assert_equal "$(grep -c '^Posted .* simulated jobs' <<<"$output")" "$histories"
        assert_contains "$output" "/compare?a=1&b=2#token="
        assert_contains "$output" "/staff/overview#token="
        assert_contains "$output" "siteprof: job $job"
        assert_contains "$output" conduct
        assert_contains "$output" "/jobs/$job"
        assert_contains "$output" "sandbox down $SANDBOX"
    done
}

@test "the package check names what is missing, and only that" {
    cp "$ROOT/packaging/packages" "$BATS_TEST_TMPDIR"
    cat >"$BATS_TEST_TMPDIR/packages.txt" <<'END'
## build
absent-dev      # header absent.h
elsewhere-dev   # header stdio.h
## test
absent-tool
END
    run -1 "$BATS_TEST_TMPDIR/packages" check build
    assert_contains "$output" $'apt-get install absent-dev\n'
}

@test "the runner counts passes, failures and skips" {
    assert_equal "$(count 1 1..4 'ok 1 a' 'not ok 2 b' 'ok 3 # skip' 'not ok 4 # SKIP d')" "1 1 2"
}

@test "the runner fails a program that crashed, stopped early or ran nothing" {
    assert_equal "$(count 139 1..1 'ok 1 a')" "1 1 0"
    assert_equal "$(count 0 1..2 'ok 1 a')" "1 1 0"
    assert_equal "$(count 0 '')" "0 1 0"
}
