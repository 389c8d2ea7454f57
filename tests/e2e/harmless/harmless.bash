# Runs a command with and without `siteprof run`, and compares. `load harmless`.

load ../../support/common

PROGRAMS=$BUILD/tests/harmless
PATH=$PROGRAMS:$PATH

# Racy cases run this many times under the sampler. Raise it to hunt for a rare fault.
ROUNDS=${SITEPROF_TEST_ROUNDS:-3}

# The mode that is tried. `make test-full` runs every case in mode full.
export MODE=${SITEPROF_TEST_MODE:-lite}

# For `make test-counts`: the cases' own work, and what libc does in the most awkward places.
export SITEPROF_FUNCTIONS=${SITEPROF_FUNCTIONS:-main,compute*,cpu_ms,race,reap*,start_thread,\
malloc,free,clock_gettime,strlen,fork,pthread_mutex_lock,dlopen,*longjmp,_Unwind_*,__cxa_throw}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ulimit -c 0
}

# capture NAME COMMAND...   Leaves NAME.out, NAME.err and NAME.status. A hang ends as status 137.
capture() {
    local status=0
    # The inner shell tells of a signal as a status, and its own words about that are dropped.
    # shellcheck disable=SC2016
    timeout --signal=KILL 120 bash -c '"${@:2}" >"$1.out" 2>"$1.err"; exit' - "$@" \
        </dev/null 2>/dev/null 3>&- 4>&- || status=$?
    echo "$status" >"$1.status"
}

# Without the sampler the command must end with STATUS (default 0), or it proves nothing.
run_plain() {
    capture plain "$@"
    [[ $(<plain.status) == "${STATUS:-0}" ]] ||
        fail "without the sampler it ended with $(<plain.status):" "$(cat plain.out plain.err)"
}

# Leaves the profile in ./profile. Our report must be all that is added to stderr. With NO_PERF set,
# nothing can be sampled from outside.
run_profiled() {
    capture profiled ${NO_PERF:+"$BUILD/tests/programs/without_perf"} siteprof run --profile="$MODE" --rate 1000 -o profile -- "$@"
    siteprof report profile >report.txt || fail "$(<profiled.err)" || return
    cat plain.err report.txt | diff - profiled.err && diff plain.out profiled.out &&
        assert_equal "$(<profiled.status)" "$(<plain.status)" && assert_nothing_missing "$(report .)"
}

# report JQ_FILTER
report() {
    siteprof report profile --json | jq -r "$1"
}

# assert_report JQ_CONDITION
assert_report() {
    [[ $(report "$1") == true ]] || fail "false: $1" "$(siteprof report profile)"
}

assert_sampled() {
    assert_report '[.runs[].quality.samples] | add >= 3'
}

# unchanged COMMAND...   Same output and status under the sampler, which did take samples.
unchanged() {
    run_plain "$@" && run_profiled "$@" && assert_sampled
}

unchanged_repeatedly() {
    run_plain "$@" || return
    for _ in $(seq "$ROUNDS"); do
        run_profiled "$@" && assert_sampled || return
    done
}

# in_both_modes COMMAND...   The profile that is left is that of mode full.
in_both_modes() {
    MODE=lite "$@" && MODE=full "$@"
}

# untouched REASON COMMAND...   Same output and status, and listed as not sampled with its CPU time.
untouched() {
    run_plain "${@:2}" && run_profiled "${@:2}" &&
        assert_report "any(.not_sampled[]; .reason == \"$1\" and .cpu_s > 0.05)"
}

# from_outside REASON COMMAND...   Sampled from outside, and listed so where the kernel forbids that.
from_outside() {
    unchanged "${@:2}" && assert_report "any(.runs[]; .outside.reason == \"$1\")" &&
        NO_PERF=1 untouched "$@"
}

# Puts first on the PATH a siteprof whose sampler does without _dl_find_object.
use_old_sampler() {
    [[ $MODE == lite ]] || skip "the old sampler is built for mode lite only"
    mkdir -p old/lib/siteprof old/libexec/siteprof
    cp -r "$BUILD/bin" old/
    cp "$BUILD/libexec/siteprof/siteprof-collector" old/libexec/siteprof/
    cp "$PROGRAMS/old/libsiteprof.so" old/lib/siteprof/
    PATH=$PWD/old/bin:$PATH
    assert_contains "$(siteprof run -o profile -- printenv LD_PRELOAD 2>/dev/null)" /old/lib/
    assert_contains "$(nm old/lib/siteprof/libsiteprof.so)" __wrap_object_init
}

require_namespaces() {
    unshare --user --map-root-user --mount --pid --fork --mount-proc true 2>/dev/null ||
        skip "cannot make namespaces here"
}
