# What the tests of the report share.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/common.bash"
source "$(dirname "${BASH_SOURCE[0]}")/../../support/profile.bash"

export PATH=$BUILD/tests/report:$PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMP_WAIT_POLICY=passive
LIBRARIES=/usr/lib/$(gcc -print-multiarch)
export LIBRARIES

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

require_two_cpus() {
    (($(nproc) >= 2)) || skip "needs two CPUs"
}

first_cpu() {
    sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status
}

# assert_finding ID [PART_OF_ITS_TEXT]...
assert_finding() {
    local text part
    text=$(ask ".runs[0].findings[] | select(.id == \"$1\").text")
    [[ $text ]] || fail "$1 was not raised, but: $(ask '.runs[0].findings')" || return
    for part in "${@:2}"; do
        assert_contains "$text" "$part" || return
    done
}

# A run that was too short raises nothing, and so proves nothing.
refute_finding() {
    assert_report '.runs[0].verdict == "too_short"' false
    assert_report "[.runs[0].findings[] | select(.id == \"$1\")]" '[]'
}

# saving_of ID   Prints a filter.
saving_of() {
    echo ".runs[0].findings[] | select(.id == \"$1\").saving_s"
}
