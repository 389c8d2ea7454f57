# What the tests for aarch64 share.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/common.bash"

# Debian's cross gcc cannot be installed beside gcc-multilib. Other libraries' headers are this machine's.
cross_cc() {
    clang --target=aarch64-linux-gnu -std=gnu11 -D_GNU_SOURCE -I"$ROOT" -nostdlibinc \
        -idirafter /usr/aarch64-linux-gnu/include -idirafter /usr/include "$@"
}
