# What the tests of mode counts share. `load counts`.

load ../../support/common
load ../../support/profile

PATH=$BUILD/tests/counts:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# count FUNCTIONS COMMAND...   Leaves the command's output in ./out, and the report in ./report.
count() {
    SITEPROF_FUNCTIONS=$1 siteprof run --profile=counts -o profile -- "${@:2}" >out 2>report ||
        fail "$(<report)" || return
    read_report profile
}

# assert_calls NAME=CALLS...   Of all ranks of the run $RUN, or else of the first.
assert_calls() {
    local pair
    for pair in "$@"; do
        assert_report "[.runs[${RUN:-0}].counts.functions[] | select(.name == \"${pair%=*}\").total_calls]" \
            "[${pair##*=}]" || return
    done
}

# assert_reasons NAME=REASON...   Why each is not counted, or may be short; null if it is exact.
assert_reasons() {
    local pair
    for pair in "$@"; do
        assert_report ".runs[0].counts | .functions + .not_counted
            | map(select(.name == \"${pair%=*}\").reason | tostring) | join(\" \")" "${pair##*=}" || return
    done
}
