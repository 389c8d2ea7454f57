# Questions about a report: `load ../../support/profile`, after common or sandbox.

export PROGRAMS=$BUILD/tests/programs

# read_report JOBID|DIR [OPTION]...   Makes it the report that the other functions ask about.
read_report() {
    REPORT=$(siteprof report "$@" --json) || return
    [[ " $* " == *" --run "* ]] || assert_nothing_missing "$REPORT"
}

# profile COMMAND...   Under `siteprof run`, which must end with status 0; then reads its report.
profile() {
    siteprof run --profile="${SITEPROF_TEST_MODE:-lite}" -o profile -- "$@" && read_report profile
}

# ask FILTER [JQ_OPTION]...   Besides jq's own, the filter may use fn(NAME) on a run.
ask() {
    jq --raw-output --compact-output "${@:2}" \
        "def fn(\$name): first(.functions[] | select(.name == \$name)) // null; $1" <<<"$REPORT"
}

# assert_report FILTER EXPECTED
assert_report() {
    [[ $(ask "$1") == "$2" ]] || fail "$1" "expected: $2" "     got: $(ask "$1")"
}

# assert_schema [--published] FILE...   Each is a report as docs/report.schema.json describes it.
assert_schema() {
    "$ROOT/tests/schema/validate.js" "$@"
}

# assert_between VALUE LEAST MOST [WHAT]   The bounds may be sums, such as "0.5 - 0.1".
#
# Sampling and a busy machine put a right figure outside tight bounds now and then, and wide ones
# would let a bias pass. So a test that misses them is run once more, and says so.
assert_between() {
    local miss="${4:-the value} is $1, not between $2 and $3"
    jq --exit-status --null-input "($1) != null and ($1) >= ($2) and ($1) <= ($3)" >/dev/null && return
    if [[ ${BATS_TEST_TRY_NUMBER-} == 1 && $1 =~ [0-9] && ! ${SITEPROF_TEST_SLOW-} ]]; then
        export BATS_TEST_RETRIES=1
        echo "# measured again: $BATS_TEST_DESCRIPTION: ${miss//$'\n'/ }" >&3
    fi
    fail "$miss"
}

# assert_seconds FILTER EXPECTED [ERROR]   The default allows for a few samples at each end.
assert_seconds() {
    assert_between "$(ask "$1")" "$2 - ${3:-0.08}" "$2 + ${3:-0.08}" "$1"
}

# seconds_in PATTERN   Prints the time of the profile's stacks that match.
seconds_in() {
    siteprof export profile --format folded |
        PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { us += $NF } END { print us / 1e6 }'
}

has_line() {
    grep --quiet --line-regexp --fixed-strings "$2" "$1" 2>/dev/null
}
