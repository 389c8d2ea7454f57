# What the tests of mode heap share: `load heap`.

load ../../support/common
load ../../support/profile

export SITEPROF_TEST_MODE=heap
export HEAP=$BUILD/tests/heap

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# quietly COMMAND...   Profiles it, and leaves the report's text in report.txt.
quietly() {
    profile "$@" 2>report.txt || fail "$(<report.txt)"
}

# mib FUNCTION FIELD   Prints that figure of a caller's in MiB, or 0 if it is not listed.
mib() {
    ask "(first(.runs[0].heap.callers[] | select(.function == \"$1\")).$2 // 0) / 1048576"
}

# assert_caller FUNCTION PEAK_MIB END_MIB [ERROR_MIB]   Large blocks are counted exactly.
assert_caller() {
    local found
    found=$(ask "first(.runs[0].heap.callers[] | select(.function == \"$1\")) // {}
        | [.peak_bytes, .end_bytes] | map((. // 0) / 1048576)
        | select([.[0] - $2, .[1] - $3] | any(fabs > ${4:-0}))") || return
    [[ -z $found ]] || fail "$1 has $found MiB at the peak and the end, not [$2,$3]"
}

# assert_total FIELD MIB ERROR_MIB
assert_total() {
    assert_between "$(ask ".runs[0].heap.$1 / 1048576")" "$2 - $3" "$2 + $3" "$1"
}

# assert_says TEXT   Wherever the report's lines break.
assert_says() {
    assert_contains "$(tr -s ' \n' ' ' <report.txt)" "$1"
}
