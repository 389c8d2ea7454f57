#!/usr/bin/env bats
# Programs in real Apptainer containers run as they do without siteprof, and are profiled by name.
# tests/run: computes, 2 s

load old_systems

# `siteprof run` has its folder for samples in /dev/shm.
MOUNTS="--bind $BUILD/lib/siteprof,/dev/shm"

# pack IMAGE LOADER LIBRARY_FOLDER LIBRARY...   Completes the folder IMAGE, which holds app/solver.
pack() {
    mkdir -p "$1"/{etc,proc,sys,dev,tmp,lib64}
    touch "$1"/etc/{passwd,group,hosts,resolv.conf}
    install -D "$2" "$1/$3"
    (($# < 4)) || cp --dereference "${@:4}" "$1/lib64/"
}

make_image() {
    local source=$ROOT/tests/support/programs/endings.c flags=(-O2 -g -I"$ROOT" -D_GNU_SOURCE -o "$1/app/solver")
    mkdir -p "$1/app"
    case $1 in
    musl)
        musl-gcc "${flags[@]}" "$source"
        pack musl /lib/ld-musl-x86_64.so.1 lib/ld-musl-x86_64.so.1
        ;;
    *)
        use_glibc "${1#glibc-}"
        gcc --sysroot="$SYSROOT" -B"$SYSROOT/usr/lib64" "${flags[@]}" "$source"
        pack "$1" "$SYSROOT/lib64/ld-linux-x86-64.so.2" lib64/ld-linux-x86-64.so.2 "$SYSROOT/lib64/libc.so.6"
        ;;
    esac
}

require_apptainer() {
    long_form
    require_conda apptainer apptainer
    unshare --user --map-root-user --mount --pid --fork true 2>/dev/null || skip "cannot make namespaces"
    export PATH=$PATH:$CONDA_CACHE/apptainer/bin APPTAINER_CONFIGDIR=$PWD/config APPTAINER_CACHEDIR=$PWD/cache
    apptainer cache list &>/dev/null # its first call has a word to say on those folders
}

# assert_profiled_unchanged COMMAND   A line of a script, which runs the image's solver.
assert_profiled_unchanged() {
    sh -c "$1 exit 0" >plain.out 2>&1 || fail "$(<plain.out)" || return
    siteprof run -o profile -- sh -c "$1 exit 0.6 >profiled.out 2>&1" 2>report
    cat report
    diff plain.out profiled.out
    read_report profile
    assert_report '.runs[0] | [.program, .outside != null]' '["solver",true]'
    assert_seconds '.runs[0].cpu_s' 0.6 0.15
    # Its time until the collector finds it has no place.
    assert_between "$(ask '.runs[0] | fn("first_work").self_s.mean')" 0.2 0.7
}

make_static_launcher() {
    gcc -static -x c -o launcher - <<<'#include <unistd.h>
        int main(int argc, char **argv) { return execvp(argv[1], argv + 1); }'
}

@test "a program with a runtime's name has the user's own preload alone, whoever starts it" {
    local launcher
    make_static_launcher
    cp /usr/bin/printenv apptainer
    for launcher in env ./launcher; do
        LD_PRELOAD=libm.so.6 siteprof run -o profile -- $launcher ./apptainer LD_PRELOAD >out
        assert_equal "$(<out)" libm.so.6
    done
}

@test "it gets no variable that leads Julia or CUDA to files of ours, but keeps the user's own" {
    local names=(ENABLE_JITPROFILING JITDUMPDIR CUDA_INJECTION64_PATH LD_PRELOAD)
    cp /usr/bin/printenv apptainer
    run -1 --separate-stderr siteprof run --profile=jit,gpu,heap,counts -o profile -- env ./apptainer "${names[@]}"
    assert_equal "$output" ""
    run -1 --separate-stderr siteprof run --profile=jit,outside -o profile -- ./apptainer "${names[@]}"
    assert_equal "$output" ""
    export ENABLE_JITPROFILING=1 JITDUMPDIR=/mine CUDA_INJECTION64_PATH=/opt/tool.so
    run -1 --separate-stderr siteprof run --profile=jit,gpu -o profile -- env ./apptainer "${names[@]}"
    assert_equal "$(xargs <<<"$output")" "1 /mine /opt/tool.so"
}

@test "an older glibc: plain, with --cleanenv, with --containall and with our mounts" {
    local options
    require_apptainer
    make_image glibc-2.17
    for options in '' --cleanenv --containall "$MOUNTS"; do
        assert_profiled_unchanged "apptainer exec --userns $options glibc-2.17 /app/solver"
    done
}

@test "musl, also where it sees the sampler and the folder for samples" {
    require_apptainer
    make_image musl
    assert_profiled_unchanged "apptainer exec --userns musl /app/solver"
    assert_profiled_unchanged "singularity exec --userns $MOUNTS musl /app/solver"
}

@test "a runtime that a static program starts, where no exec of ours sees it" {
    require_apptainer
    make_image musl
    make_static_launcher
    assert_profiled_unchanged "./launcher apptainer exec --userns musl /app/solver"
}

@test "an image in a SIF file, which is mounted by FUSE" {
    require_apptainer
    [[ -w /dev/fuse ]] || skip "needs /dev/fuse"
    make_image glibc-2.17
    apptainer --quiet build image.sif glibc-2.17
    assert_profiled_unchanged "apptainer exec --userns image.sif /app/solver"
}
