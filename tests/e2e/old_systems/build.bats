#!/usr/bin/env bats
# The build with RHEL 8's gcc, glibc, kernel headers and make, and the headers of libraries of its age.
# tests/run: computes, 30 s

load old_systems

# RHEL 8 has curl 7.61.1 with the URL functions of 7.62.
OLD_LIBRARIES=(libcurl=7.62.0 openssl=1.1.1 zstd=1.4.4)

# Only the optimizer's warnings are missed without it, and it takes most of the time.
OPTIMIZATION=-O0
[[ ! ${SITEPROF_TEST_SLOW-} ]] || OPTIMIZATION=-O2

# lend_packages FOLDER GROUP   Links to the headers and libraries of the group's packages. That keeps
# this machine's glibc and its other libraries unseen.
lend_packages() {
    rm -rf "$1"
    mkdir -p "$1/include" "$1/lib"
    "$ROOT/packaging/packages" list "$2" | grep -- '-dev$' | grep -v '^libc6-dev$' | xargs dpkg --listfiles |
        grep -E '^/usr/include/.*\.h$|\.so$|/libiberty\.a$' >files
    grep -v '^/usr/include/' files | xargs ln -sf -t "$1/lib"
    grep '^/usr/include/' files | xargs cp --parents --symbolic-link -t "$1/include"
    # RHEL has demangle.h without that folder.
    mv "$1"/include/usr/include/libiberty/* "$1/include/usr/include/"
}

# gcc 8 takes a compound literal among designated initializers for missing ones.
old_make() {
    local lent=$PWD/lent include=$PWD/lent/include/usr/include
    env -u MAKEFLAGS -u MAKELEVEL PATH="$RHEL_8/bin:$PATH" make --directory="$ROOT" --silent --jobs=2 \
        BUILD="$PWD/build" CC="$RHEL_8_CC" CFLAGS="$OPTIMIZATION -pipe -Wno-missing-field-initializers" WERROR=1 \
        CPPFLAGS="$OLD_HEADERS -idirafter $include \
                  -idirafter $include/x86_64-linux-gnu" \
        LDFLAGS="-L$lent/lib -Wl,--allow-shlib-undefined" "$@"
}

@test "the nodes' side builds and installs alone, then the server, and what was built profiles" {
    local library
    command -v dpkg >/dev/null || skip "borrows the libraries of a Debian system"
    require_rhel_8
    for library in "${OLD_LIBRARIES[@]}"; do
        require_conda "${library/=/-}" --no-deps "$library"
        OLD_HEADERS+=" -isystem $CONDA_CACHE/${library/=/-}/include"
    done
    lend_packages "$PWD/lent" build-nodes

    old_make SERVER=no PREFIX="$PWD/prefix" install
    assert_equal "$(ls prefix/bin)" siteprof
    assert_equal "$(find prefix -name 'siteprofd.*' -o -name '*sandbox' -o -name '*sandbox.1')" ""
    run -1 prefix/bin/siteprof sandbox up try
    assert_contains "$output" "the sandbox is not installed here"
    [[ -e prefix/lib/siteprof/spank_siteprof.so && -e prefix/libexec/siteprof/siteprof-node ]]
    assert_asks_little_of_glibc prefix/lib/siteprof/libsiteprof*.so
    PATH=$PWD/prefix/bin:$PATH profile "$PROGRAMS/endings" exit 0.3
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
    assert_report '.runs[0] | [.loops, .vectors.has_decoder]' '[[],false]' # Zydis was not lent

    lend_packages "$PWD/lent" build
    old_make
    build/bin/siteprofd --version
}
