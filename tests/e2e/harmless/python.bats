# CPython's own tests of signals, threads and processes give the same results under the sampler.
# tests/run: computes, 50 s

load harmless

# test_subprocess starts Python hundreds of times, so only `make test-slow` runs all of it.
if [[ ${SITEPROF_TEST_SLOW-} ]]; then
    SUBPROCESS_PART=test_subprocess SUBPROCESS_TESTS=280
else
    SUBPROCESS_PART='test_subprocess --match RunFuncTestCase --match ContextManagerTests'
    SUBPROCESS_TESTS=22
fi

# They mostly sleep, so all parts run at once, with and without the sampler.
PARTS=(
    'test_signal --match StressTest'
    'test_signal --ignore StressTest'
    'test_threading'
    "$SUBPROCESS_PART"
)

# run_suite NAME COMMAND...   Writes each test's outcome to NAME.results.
run_suite() {
    local name=$1
    # A shell starts its background jobs with SIGINT ignored.
    timeout --signal=KILL 400 env --default-signal "${@:2}" --junit-xml "$PWD/$name.xml" \
        </dev/null &>"$name.log" 3>&- || true
    /usr/bin/python3 "$BATS_TEST_DIRNAME/outcomes.py" "$name.xml" >"$name.results"
}

# start_both NAME ARGUMENT...
start_both() {
    run_suite "$1.plain" /usr/bin/python3 -m test "${@:2}" &
    started+=($!)
    run_suite "$1.profiled" siteprof run --profile="$MODE" --rate 1000 -o "$1" -- /usr/bin/python3 -m test "${@:2}" &
    started+=($!)
}

setup_file() {
    local i words started=()
    cd "$BATS_FILE_TMPDIR" || return
    for i in "${!PARTS[@]}"; do
        read -ra words <<<"${PARTS[i]}"
        start_both "$i" "${words[@]}"
    done
    wait "${started[@]}"
}

# A few of the tests race against the clock. One that differs must agree when it is run alone.
agrees_alone() {
    local started=()
    start_both again "$1" --match "$2"
    wait "${started[@]}"
    [[ -s again.plain.results ]] && diff again.plain.results again.profiled.results
}

# same_results PART TESTS   TESTS is the least that must pass.
same_results() {
    local part=$BATS_FILE_TMPDIR/$1 name
    (($(grep -c ' passed$' "$part.profiled.results") >= $2)) || fail "$(tail -n 50 "$part.profiled.log")"
    for name in $(sort "$part".{plain,profiled}.results | uniq -u | cut -d' ' -f1 | uniq); do
        agrees_alone "${PARTS[$1]%% *}" "$name" || fail "$name differs:" "$(<again.profiled.log)"
    done
    ln -sfn "$part" profile
    assert_sampled
}

@test "test_signal" {
    same_results 0 2
    same_results 1 40
}

@test "test_threading" {
    same_results 2 180
}

@test "test_subprocess" {
    same_results 3 "$SUBPROCESS_TESTS"
}
