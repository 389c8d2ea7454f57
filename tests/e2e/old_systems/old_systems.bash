# The toolchains and glibcs of older systems, from conda-forge.
# shellcheck disable=SC2034

load ../../support/common
load ../../support/conda
load ../../support/profile

RHEL_8=$CONDA_CACHE/rhel-8
RHEL_8_CC=x86_64-conda-linux-gnu-gcc

setup() {
    [[ $(uname -m) == x86_64 ]] || skip "the old toolchains are for x86-64"
    cd "$BATS_TEST_TMPDIR" || return
}

require_rhel_8() {
    require_conda rhel-8 sysroot_linux-64=2.28 gcc_impl_linux-64=8 make=4.2.1
}

# use_glibc RELEASE   Sets SYSROOT.
use_glibc() {
    if [[ $1 == 2.28 ]]; then
        require_rhel_8
        SYSROOT=$RHEL_8/x86_64-conda-linux-gnu/sysroot
    else
        require_conda "glibc-$1" "sysroot_linux-64=$1"
        SYSROOT=$CONDA_CACHE/glibc-$1/x86_64-conda-linux-gnu/sysroot
    fi
}

# assert_asks_little_of_glibc LIBRARY...   As common/inject/inspect.c takes for granted.
assert_asks_little_of_glibc() {
    local library
    for library; do
        assert_equal "$(objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }' | xargs)" libc.so.6
        assert_equal "$(objdump -p "$library" | sed '1,/^Version References/d' | grep -o 'GLIBC_.*' |
            grep -vxE 'GLIBC_2\.(2\.5|3|3\.[234]|4)')" ""
    done
}
