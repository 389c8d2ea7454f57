load ../../support/common
load ../../support/profile

export NAMES=$BUILD/tests/names

setup() { cd "$BATS_TEST_TMPDIR" || return; }

# The functions that hold a tenth of a second or more, with their files.
busy_functions() {
    ask '[.runs[].functions[] | select(.all_threads_cpu_s > 0.1) | "\(.name) in \(.library)"] | sort'
}
