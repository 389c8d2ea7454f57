#!/usr/bin/env bats
# Perf maps and jitdumps, of a simulated compiler, and the variables of mode jit.
# tests/run: computes, 10 s
# shellcheck disable=SC2016

load jit

teardown() {
    [[ ! -s listed ]] || rm -f "$(<listed)"
}

assert_no_wrong_name() {
    assert_equal "$(seconds_in 'first;called_by_second|second;called_by_first')" 0
}

@test "a perf map and a jitdump name code at an address that is used again" {
    local form
    for form in map dump; do
        profile compiler "$form" 2 0.6 >listed
        assert_no_wrong_name
        assert_between "$(seconds_in ';first;called_by_first')" 0.3 0.68 "first in a $form"
        assert_between "$(seconds_in ';second;called_by_second')" 0.3 0.68 "second in a $form"
        rm "$(<listed)"
    done
}

@test "code that is replaced faster than samples are read gets no name instead of a wrong one" {
    profile compiler map 30 0.03 >listed
    assert_no_wrong_name
    assert_between "$(seconds_in 'no file.;called_by')" 0.4 1
}

@test "code that no line lists does not take the name of what was there" {
    profile compiler unlisted 2 0.5 >listed
    assert_no_wrong_name
    assert_between "$(seconds_in ';first;called_by_first')" 0.2 0.58
}

assert_not_read() {
    profile compiler "$1" 1 0.25 >listed
    assert_between "$(seconds_in 'no file.;called_by_first')" 0.17 0.33 "with a $1 map, unnamed time"
    rm "$(<listed)"
}

@test "a map is not read if it is older than the process, a link, or anyone's to write" {
    assert_not_read stale
    assert_not_read linked
    assert_not_read writable
}

@test "nor if it is another user's" {
    require_root
    assert_not_read foreign
}

@test "a container's map is found in its own /tmp and by its own pid" {
    local container=(bwrap --dev-bind / / --unshare-pid --proc /proc --tmpfs /tmp --ro-bind "$BUILD"{,} --chdir /)
    "${container[@]}" true 2>/dev/null || skip "cannot make namespaces"
    ORPHANS=1 profile "${container[@]}" compiler map 1 0.6
    assert_between "$(seconds_in ';first;called_by_first')" 0.5 0.68
}

print_variables() {
    siteprof run "$@" sh -c \
        'echo "${JAVA_TOOL_OPTIONS--}|${NODE_OPTIONS--}|${ENABLE_JITPROFILING--}|${JITDUMPDIR--}"' 2>/dev/null
}

@test "mode jit puts its options before the user's, and leaves the user's choices alone" {
    local node="--perf-basic-prof-only-functions --interpreted-frames-native-stack"
    assert_equal "$(print_variables -o profile --)" "-|-|-|-"
    run -0 print_variables --profile=lite,jit -o profile --
    [[ $output == "-XX:+PreserveFramePointer|$node|1|/"*/jit ]]
    export JAVA_TOOL_OPTIONS=-Xmx1g NODE_OPTIONS=--no-warnings JITDUMPDIR=/mine
    assert_equal "$(print_variables --profile=jit -o profile --)" \
        "-XX:+PreserveFramePointer -Xmx1g|$node --no-warnings|1|/mine"
    export JAVA_TOOL_OPTIONS=-XX:-PreserveFramePointer NODE_OPTIONS=--perf-prof ENABLE_JITPROFILING=0
    unset JITDUMPDIR
    assert_equal "$(print_variables --profile=jit -o profile --)" "-XX:-PreserveFramePointer|--perf-prof|0|-"
}

@test "what is started without it from a job that has it gets the user's variables back" {
    export NODE_OPTIONS=--no-warnings
    assert_equal "$(print_variables --profile=jit -o profile -- siteprof run --profile=none -o inner --)" \
        "-|--no-warnings|-|-"
}

@test "with mode outside the variables are set and taken back alike" {
    run -0 print_variables --profile=outside,jit -o profile --
    assert_contains "$output" "-XX:+PreserveFramePointer|"
    assert_equal "$(print_variables --profile=outside,jit -o profile -- siteprof run --profile=none -o inner --)" "-|-|-|-"
}
