#!/usr/bin/env bats
# siteprof on the emulated Arm machine.

load ../../../tests/support/sandbox
load ../../../tests/support/profile

PATH=$PATH:$BUILD/tests/aarch64
OPENBLAS=/usr/lib/aarch64-linux-gnu/openblas-serial/libopenblas.so.0

setup_file() {
    # Else emulation would lower the rate.
    export SITEPROF_CONF=$BATS_FILE_TMPDIR/siteprof.conf
    printf '%s\n' '[node]' 'overhead_budget_pct = 50' >"$SITEPROF_CONF"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { sandbox_down; }

# clang 14's rules are wrong in prologues and epilogues, where these programs spend much of their time.
cut_share_allowed() {
    [[ $1 == *clang* ]] && echo 0.2 || echo 0.03
}

# assert_walks_agree COMMAND...
assert_walks_agree() {
    REPORT=$(tracer 300 "$@")
    echo "# $1: $REPORT" >&3
    assert_report '[.stops, .sampled.wrong, .blocked.wrong]' '[300,0,0]'
    assert_between "$(ask .judged)" 150 300
    assert_between "$(ask '1 - .sampled.whole / .stops')" 0 "$(cut_share_allowed "$1")"
}

# share_of PATTERN   Of the folded stacks in the file "stacks", by their time.
share_of() {
    awk -v pattern="$1" '{ all += $NF } $0 ~ pattern { part += $NF } END { print part / all }' stacks
}

assert_shapes_have_their_callers() {
    profile "$1" 3
    siteprof export profile --format folded | grep -vE '\[(place unknown|system time)' | tee stacks
    assert_report '.runs[0].outside.reason' chosen
    assert_between "$(ask '.runs[0].quality | .stacks_cut / .samples')" 0 "$(cut_share_allowed "$1")"
    assert_between "$(share_of 'main;repeat;call_briefly;(recurse;)+variable_frame;large_frame')" 0.02 0.3
    assert_between "$(share_of 'main;repeat;take_signal;.*handle;call_briefly')" 0.05 0.5
    assert_between "$(share_of 'main;repeat;ask_vdso')" 0.05 0.5
    assert_between "$(share_of 'main;repeat;call_through_stubs')" 0.05 0.5
}

# The program measures its own waits. An emulator that shares its core adds to them.
assert_waits_are_charged() {
    local name seconds
    profile "$1" >measured
    assert_equal "$(wc -l <measured)" 4
    while read -r name seconds; do
        assert_seconds ".runs[0] | fn(\"$name\").total_s.mean" "$seconds" 0.6
    done <measured
}

@test "the machine has pages of 64 KiB, and signs return addresses" {
    assert_equal "$(getconf PAGESIZE)" 65536
    grep --quiet --word-regexp paca /proc/cpuinfo
}

@test "samples have their callers, also with signed return addresses and in a static program" {
    for way in gcc static gcc-signed clang-signed; do
        assert_shapes_have_their_callers "shapes-$way"
    done
}

@test "so have those in OpenBLAS's kernels, which have no unwind rules" {
    for core in ARMV8 NEOVERSEN1 THUNDERX2T99; do
        BLAS=$OPENBLAS OPENBLAS_CORETYPE=$core profile shapes-gcc-signed 3
        siteprof export profile --format folded | grep -E 'openblas|dgemm' | tee stacks
        assert_between "$(share_of 'main;repeat;multiply;cblas_dgemm;')" 0.97 1
    done
}

@test "sleeps, locks and reads show under their callers, however the program was built" {
    for program in "$BUILD"/tests/aarch64/waits-*; do
        assert_waits_are_charged "$program"
    done
}

@test "no mode puts anything into a program" {
    run -1 siteprof run --profile=full -o profile -- printenv LD_PRELOAD
}

@test "a job that asks for --profile=lite gets its report, and the server keeps it" {
    export SANDBOX_PARENT=/tmp/job SANDBOX=/tmp/job/sandbox
    sandbox up "$SANDBOX"
    eval "$(sandbox env "$SANDBOX")"
    sed -i '/^\[node\]/a overhead_budget_pct = 50\nreport_wait_s = 40' "$SITEPROF_CONF"
    run_job --profile=lite --nodes=2 --wrap "srun $PROGRAMS/endings exit 3"
    assert_equal "$JOB_STATE" COMPLETED
    assert_contains "$JOB_OUTPUT" first_work
    read_report "$JOB_ID"
    assert_report '[.complete, .runs[0].ranks_reported]' '[true,2]'
    assert_seconds '.runs[0].cpu_s' 6 0.4
    assert_between "$(ask '.runs[0] | fn("first_work").self_s.mean')" 2 3.2
    assert_contains "$REPORT" "aarch64, implementer"
    siteprof doctor --node n1
}

# This libunwind cannot follow a signed return address.
@test "the walker agrees with libunwind in frames of many shapes" {
    for way in gcc unoptimised clang; do
        assert_walks_agree "shapes-$way" 1000
    done
}

@test "and in Python and awk" {
    assert_walks_agree python3 -c 'while True: sorted(str(n ** 20) for n in range(1000))'
    assert_walks_agree awk 'BEGIN { for (;;) seen[sprintf("%g", sin(i++ % 1000))]++ }'
}
