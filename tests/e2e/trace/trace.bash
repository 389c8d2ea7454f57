# Profiling in mode trace, and reading its exports back: `load trace`, after common or sandbox.

load ../../support/profile

export TRACE=$BUILD/tests/trace

# read_back FORMAT SUBJECT [OPTION]...   Exports and checks the trace, and makes it what ask_trace asks
# about. Leaves the export in ./exported, and what the command said in $REMARKS.
read_back() {
    rm -rf exported
    REMARKS=$(siteprof export "${@:2}" --format "$1" -o exported 2>&1) || fail "$REMARKS" || return
    "$ROOT/tests/e2e/trace/read_back.py" exported >trace.json
}

# ask_trace FILTER   It may use slices(TRACK; STACK_PATTERN), and calls, which adds up all tracks'.
ask_trace() {
    # shellcheck disable=SC2016
    jq --raw-output --compact-output '
        def slices($track; $pattern): [.tracks[] | select(.name == $track) | .slices[] | select(.stack | test($pattern))];
        def calls: [.tracks[].calls // {} | to_entries[]] | group_by(.key)
            | map({(.[0].key): map(.value) | add}) | add; '"$1" trace.json
}

# assert_trace FILTER EXPECTED
assert_trace() {
    [[ $(ask_trace "$1") == "$2" ]] || fail "$1" "expected: $2" "     got: $(ask_trace "$1")"
}

# What `messages known` wrote that it received.
assert_known_messages() {
    diff <(LC_ALL=C sort received.?) <(ask_trace '.messages[]') && assert_trace '.messages | length' 36
}

# Every call and message that the report says is in the trace is in the export.
assert_export_is_whole() {
    assert_trace '[([calls[]] | add), (.messages | length)]' "$(ask '.runs[0].trace | [.mpi_calls, .messages]')"
}

# The calls that the wrappers counted, which leave out those that make communicators.
assert_calls_are_those_counted() {
    assert_trace 'calls | with_entries(select(.key | test("Comm_|comm_|Cart_") | not))' \
        "$(ask '[.runs[0].mpi_traffic.calls[] | {(.name): (.calls_by_rank | add)}] | add' --sort-keys)"
}

# Of the text report, which wraps its lines.
assert_text_says() {
    assert_contains "$(siteprof report profile | tr -s ' \n' ' ')" "$1"
}
