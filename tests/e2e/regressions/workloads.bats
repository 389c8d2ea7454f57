#!/usr/bin/env bats
# The fingerprint of a real run's workload, and `siteprof compare` on folders.
# shellcheck disable=SC2016,SC2034

load ../../support/common
load ../../support/profile

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset SITEPROF_CONF SITEPROF_TAG LOADEDMODULES
    export MODEL=$BUILD/tests/regressions/model LD_LIBRARY_PATH=$BUILD/tests/regressions/fast
    echo 0.3 >in
}

# Runs the lines of shell at once, each in a copy of this folder, and sets WORKLOADS to a letter
# for each one's workload, the same for equal ones, and - for none. Sharing the cores makes each
# live for many of the collector's rounds.
fingerprint() {
    local number pids=() reports=()
    for number in $(seq $#); do
        mkdir "$number"
        cp in "$number"
        (cd "$number" && siteprof run -o profile -- bash -c "${!number}; :" 2>report </dev/null) &
        pids+=($!)
    done
    for number in $(seq $#); do
        wait "${pids[number - 1]}"
        reports+=("$(siteprof report "$number/profile" --json)")
    done
    WORKLOADS=$(jq --slurp --join-output '
        [.[].runs | map(select(.program == "model"))[0].workload] | . as $all
        | .[] | . as $one | if . then [97 + ($all | index($one))] | implode else "-" end' \
        <<<"${reports[*]}")
}

@test "an input counts by its content, and an output not at all" {
    fingerprint '$MODEL in out' \
        'cp in other; $MODEL $PWD/other result' \
        'echo old >out; sleep 0.1; $MODEL in out' \
        'echo 0.31 >in; $MODEL in out' \
        '$MODEL in out --fine'
    assert_equal "$WORKLOADS" aaade
}

@test "the middle of a large input counts, and a library among the arguments does not" {
    local lib=$BUILD/tests/regressions
    fingerprint 'seq 200000 >big; $MODEL in out big' \
        'seq 200000 | sed "s/^1[0-4]/77/" >big; $MODEL in out big' \
        "\$MODEL in out $lib/fast/libtransform.so" \
        "\$MODEL in out $lib/slow/libtransform.so"
    assert_equal "$WORKLOADS" abcc
}

@test "a file as stdin counts, and a pipe is left unread and gives no workload" {
    fingerprint '$MODEL in <in' \
        'cp in copy; $MODEL in <copy' \
        'echo more >more; $MODEL in <more' \
        'echo kept | { $MODEL in; cat >rest; }' \
        'mkfifo fifo; echo kept >fifo & $MODEL in out fifo /dev/zero /dev/tty; cat fifo >rest' \
        'echo words | $MODEL in'
    assert_equal "${WORKLOADS:0:3} ${WORKLOADS:4}" 'aac --'
    assert_equal "$(cat 4/rest 5/rest | xargs)" 'kept kept'
}

# Runs a line of shell in the folder `case`, and adds the workload of `model` to the file `workloads`.
note_workload() {
    mkdir -p case
    siteprof run -o "$PWD/profile.$((++RUNS))" -- bash -c "cd case; $1; :" 2>report </dev/null
    read_report "profile.$RUNS"
    ask '.runs[] | select(.program == "model") | .workload' >>workloads
}

@test "with no input named, the folder and its usual inputs count, and earlier outputs do not" {
    note_workload 'echo 1 >INCAR; $MODEL none OUTCAR'
    note_workload 'echo 1 >INCAR; echo log | tee slurm-7.out >run.log; $MODEL none OUTCAR'
    note_workload 'echo 2 >INCAR; $MODEL none OUTCAR'
    note_workload 'mkdir system; echo 1 >system/controlDict; $MODEL none OUTCAR'
    note_workload 'mkdir other; cd other; echo 1 >INCAR; $MODEL none OUTCAR'
    note_workload 'echo 0.1 >job.py; $MODEL job.py'
    assert_equal "$(uniq --count workloads | awk '{ printf $1 }')" 21111
    assert_equal "$(sort --unique workloads | grep --count ^folder:)" 5
    assert_contains "$(siteprof compare profile.1 profile.5)" 'No argument names an input'
}

@test "an input that hangs costs the workload, and nothing else" {
    local collector=libexec/siteprof/siteprof-collector
    mkdir -p bin libexec/siteprof
    cp "$BUILD/bin/siteprof" bin
    ln -s "$BUILD/lib" lib
    printf '#!/bin/sh\nLD_PRELOAD=%s exec %s "$@"\n' \
        "$BUILD/tests/regressions/hanging.so" "$BUILD/$collector" >"$collector"
    chmod +x "$collector"
    PATH=$PWD/bin:$PATH profile "$MODEL" in
    assert_report '[.runs[0].workload, .runs[0].ending.text, .quality.collector_restarts]' \
        '[null,"exit 0",0]'
    assert_seconds '.runs[0] | fn("prepare").total_s.mean' 0.3 0.15
}

@test "a tag is the workload, and of the variables only it and the modules are kept" {
    SITEPROF_TAG=nightly LOADEDMODULES=gcc/12:fftw/3.3 SECRET=private-words profile "$MODEL" in
    assert_report '.runs[0] | [.workload, .modules, (.fingerprint | length)]' \
        '["tag:nightly",["gcc/12","fftw/3.3"],16]'
    assert_equal "$(inflate_profile profile/profile.siteprof | grep -c private-words)" 0
}

@test "compare names the function and the library that differ, and warns of another input" {
    siteprof run -o fast -- "$MODEL" in 2>report
    LD_LIBRARY_PATH=$BUILD/tests/regressions/slow siteprof run -o slow -- "$MODEL" in 2>report
    REPORT=$(siteprof compare fast slow --json)
    assert_report '[.comparable, (.rows[0] | .function, .significant), .differs[].name]' \
        '[true,"transform",true,"libtransform.so"]'
    assert_seconds '.rows[0].difference_s' 0.6 0.2
    assert_seconds '.rows[0].error_s' 0.25 0.15
    run -0 siteprof compare fast slow
    assert_contains "$output" 'library libtransform.so: '
    refute_contains "$output" 'not comparable'
    assert_contains "$(siteprof compare fast slow --csv)" $'significant\ntransform,libtransform.so,'

    echo 0.4 >in
    siteprof run -o other -- "$MODEL" in 2>report
    assert_contains "$(siteprof compare fast other)" 'not comparable. The workloads differ'
    run -1 siteprof compare fast slow --run-b 2
    assert_contains "$output" 'B has no run 2'
    run -2 siteprof compare fast
}

@test "a file with no build id is known by its content, under any name and conda prefix" {
    local name lib=$BUILD/tests/regressions
    mkdir fast slow copy
    cp "$lib/no-id-fast/libtransform.so" fast
    cp "$lib/no-id-slow/libtransform.so" slow
    sed 's|/placeholder_/share|/opt/env/share\x0\x0\x0\x0\x0|' fast/libtransform.so >copy/libother.so
    run -1 cmp fast/libtransform.so copy/libother.so
    ln -s libother.so copy/libtransform.so
    for name in fast slow copy; do
        LD_LIBRARY_PATH=$PWD/$name siteprof run -o "$name.profile" -- "$MODEL" 2>report
    done
    read_report fast.profile
    assert_report '.runs[0].libraries[0] | [.name, .build_id, (.content_id | length)]' \
        '["libtransform.so",null,16]'
    assert_contains "$(siteprof compare fast.profile slow.profile)" \
        "library libtransform.so: content:$(ask '.runs[0].libraries[0].content_id[:12]') -> content:"
    LD_PRELOAD=$PWD/copy/libother.so siteprof run -o renamed.profile -- "$MODEL" 2>report
    for name in copy renamed; do
        REPORT=$(siteprof compare fast.profile "$name.profile" --json)
        assert_report .differs '[]'
    done
}
