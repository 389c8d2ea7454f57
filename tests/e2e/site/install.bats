#!/usr/bin/env bats
# `make install` and `make uninstall`, and what the packages take. `make trial-packages` goes further.

load ../../support/sandbox

teardown() {
    sandbox_down
}

# in_clone MAKE_ARGUMENT...   With this build's products standing in for a build of its own.
in_clone() {
    make --silent --directory=clone --assume-old=all BUILD=built "$@"
}

make_clone() {
    mkdir -p clone/built
    tar -C "$ROOT" --exclude=node_modules -c Makefile analysis cli common docs packaging spank tests/build.mk |
        tar -C clone -x
    cp -a "$BUILD"/{bin,include,lib,libexec,share} clone/built
}

@test "installed, and with its source gone, it runs a sandbox and profiles a job" {
    cd "$(make_shared_dir)"
    make_clone
    (umask 077 && in_clone install PREFIX="$PWD/prefix")
    assert_equal "$(find prefix ! -perm -o=r)" ""
    mv clone gone

    export SANDBOX_COMMAND=$PWD/prefix/libexec/siteprof/sandbox/sandbox
    sandbox_up
    assert_equal "$(command -v siteprof)" "$PWD/prefix/bin/siteprof"
    cp "$BUILD/tests/programs/endings" solver
    JOB_ID=$(submit_job --profile=lite --output=out --wrap 'srun ./solver on-cue 0.2')
    eventually 60 grep --quiet --no-messages worked out

    # While the job runs, it may be upgraded and not removed.
    mv gone clone
    in_clone install PREFIX="$PWD/prefix"
    run -2 in_clone uninstall PREFIX="$PWD/prefix"
    assert_contains "$output" "profiled processes still run here"
    rm -r clone
    touch cue
    wait_for_job "$JOB_ID"
    assert_equal "$(job_state "$JOB_ID")" COMPLETED
    assert_contains "$(siteprof report "$JOB_ID")" second_work
    curl --disable --noproxy '*' --fail --silent --output /dev/null "$SITEPROF_URL/static/app.js"
}

@test "DESTDIR stages the files, and uninstall removes them and no others" {
    cd "$BATS_TEST_TMPDIR"
    make_clone
    install -D /dev/null "stage dir/opt/x/share/man/man1/other.1"
    in_clone install DESTDIR="$PWD/stage dir" PREFIX=/opt/x
    "stage dir/opt/x/bin/siteprof" --version
    in_clone uninstall DESTDIR="$PWD/stage dir" PREFIX=/opt/x
    assert_equal "$(find "stage dir" -type f -o -name '*siteprof*')" "stage dir/opt/x/share/man/man1/other.1"
}

@test "every file of the build is in one package, and a stray one is named" {
    "$ROOT/packaging/contents" check "$BUILD"
    cd "$BATS_TEST_TMPDIR"
    make_clone
    touch clone/built/libexec/siteprof/stray
    run -1 "$ROOT/packaging/contents" check clone/built
    assert_equal "${lines[*]:1}" "  libexec/siteprof/stray"
}

@test "the packages of a build for Arm ask for no preloaded library" {
    cd "$BATS_TEST_TMPDIR"
    install -D /dev/null built/bin/siteprof
    install -D /dev/null built/lib/siteprof/spank_siteprof.so
    assert_equal "$("$ROOT/packaging/contents" list siteprof built)" bin/siteprof
    assert_equal "$("$ROOT/packaging/contents" list siteprof "$BUILD")" "$("$ROOT/packaging/contents" list siteprof)"
}

@test "the plugin is compiled against the Slurm headers that are named" {
    cd "$BATS_TEST_TMPDIR"
    make_clone
    mkdir -p other/slurm
    run -2 in_clone SLURM_INCLUDEDIR="$PWD/other" built/obj/spank/plugin/plugin.o
    assert_contains "$output" "there is no slurm/spank.h in $PWD/other"
    in_clone built/obj/spank/plugin/plugin.o
    echo '#error these are the other headers' >other/slurm/spank.h
    run -2 in_clone SLURM_INCLUDEDIR="$PWD/other" built/obj/spank/plugin/plugin.o
    assert_contains "$output" "these are the other headers"
}

@test "the server's unit finds the commands of a Slurm outside /usr" {
    local unit=$BATS_TEST_TMPDIR/build/lib/systemd/system/siteprofd.service
    local make=(make --silent --directory="$ROOT" BUILD="$BATS_TEST_TMPDIR/build" "$unit")
    install -D /dev/null "$BATS_TEST_TMPDIR/slurm/include/slurm/spank.h"
    "${make[@]}"
    refute_contains "$(<"$unit")" PATH=
    "${make[@]}" SLURM_PREFIX="$BATS_TEST_TMPDIR/slurm"
    "${make[@]}"
    assert_contains "$(<"$unit")" "Environment=\"PATH=$BATS_TEST_TMPDIR/slurm/bin:"
}
