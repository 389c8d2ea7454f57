# What the tests of loops share.

load ../../support/common
load ../../support/profile

KERNELS=$ROOT/tests/e2e/loops/kernels.c

setup() {
    grep --quiet libZydis "$BUILD/libexec/siteprof/siteprof-collector" || skip "built without Zydis"
    cd "$BATS_TEST_TMPDIR" || return
}

require_cpu() {
    grep --quiet --word-regexp "$1" /proc/cpuinfo || skip "needs a CPU with $1"
}

# build_kernels COMPILER FLAG...   Leaves ./kernels.
build_kernels() {
    "$@" -I"$ROOT" -o kernels "$KERNELS"
}

# line_of NAME [FILE]   Of the loop that has the name in a comment.
line_of() {
    grep --line-number --extended-regexp "(/\* $1 \*/|! $1\$)" "${2:-$KERNELS}" | cut -d : -f 1
}
