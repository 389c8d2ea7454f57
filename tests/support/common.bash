# What every bats file may need: `load ../../support/common`.
#
#   ROOT    the source tree
#   BUILD   the build under test; its bin/ is first on the PATH

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(cd "$ROOT" && readlink -f "${SITEPROF_BUILD:-build}")
export ROOT BUILD PATH=$BUILD/bin:$PATH

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is missing from:" "$1"
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "'$2' should not be in:" "$1"
}

# eventually SECONDS COMMAND...   Polls until the command succeeds; fails at the deadline.
eventually() {
    local - deadline=$((SECONDS + $1))
    set +o functrace # or bats records a stack trace before each command of each poll
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "still false after $1 s: ${*:2}" || return
        sleep 0.1
    done
}

# prints EXPECTED COMMAND...   For polling: eventually 10 prints 2 sql 'SELECT ...'
prints() {
    [[ $("${@:2}") == "$1" ]]
}

# assert_nothing_missing REPORT_JSON   Its runs, other processes and programs not sampled add up to
# the kernel's count within 2%. That count has a clock tick of error for each node's step, and lacks
# processes that nobody waited for: a test with such sets ORPHANS.
assert_nothing_missing() {
    local sums
    sums=$(jq --compact-output --arg orphans "${ORPHANS-}" '
        {kernel: .job.kernel_cpu_s, tick: (0.025 * ([.steps[].nodes] | add // 1)),
         shown: ([.runs[].cpu_s, .runs_omitted.cpu_s, .other.cpu_s, .not_sampled[].cpu_s] | add)}
        | select(.kernel and (.shown < 0.98 * .kernel - 0.01
                              or (.shown > 1.02 * .kernel + .tick and $orphans == "")))' <<<"$1") || return
    [[ ! $sums ]] || fail "the report's CPU time is not the kernel's: $sums"
}

long_form() {
    [[ ${SITEPROF_TEST_SLOW-} ]] || skip "only in make test-slow"
}

require_root() {
    ((EUID == 0)) || skip "needs root"
}

# as_user NAME COMMAND...   Needs root. The users nobody and daemon exist on every Debian.
as_user() {
    setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups \
        env HOME="$PWD" USER="$1" LOGNAME="$1" "${@:2}"
}

# Makes a folder that every user can write to, unlike those of bats, and prints its path.
make_shared_dir() {
    local folder
    folder=$(mktemp -d "${TMPDIR:-/tmp}/siteprof-test.XXXXXX")
    chmod 1777 "$folder"
    echo "$folder"
}

# Prints the profile inside an upload, inflated.
inflate_profile() {
    /usr/bin/python3 "$ROOT/tests/support/packed_profile.py" "$1" | zstd --decompress --quiet --stdout
}
