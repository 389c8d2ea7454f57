#!/usr/bin/env bats
# Java's methods against its own timers.
# tests/run: computes, 12 s

load jit
load ../../support/conda

setup_file() {
    command -v javac >/dev/null || skip "needs a JDK"
    javac -source 8 -target 8 -nowarn -d "$BATS_FILE_TMPDIR" "$BATS_TEST_DIRNAME"/*.java
    export CLASSPATH=$BATS_FILE_TMPDIR
}

# An inlined method is part of its caller.
AS_WRITTEN=(-XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,Phases::*')

@test "in mode lite methods are named, no caller is guessed, and the report says what jit adds" {
    profile java "${AS_WRITTEN[@]}" Phases >timers
    assert_timers_agree
    assert_report '.runs[0] | [.program, .coverage.jit_adds, .findings]' '["Phases","callers",[]]'
    assert_equal "$(seconds_in 'main;.*Phases.leaf')" 0
    assert_contains "$(siteprof report profile)" "--profile=jit"
}

assert_callers_are_named() {
    SITEPROF_TEST_MODE=jit profile "$1" "${AS_WRITTEN[@]}" Phases >timers
    assert_timers_agree
    assert_no_caller_is_skipped
    assert_between "$(seconds_in 'Phases.main;Phases.align')" 0.7 1.1
    assert_report '.runs[0].coverage.jit_adds' null
}

@test "in mode jit they have their callers, interpreted ones included" {
    assert_callers_are_named java
}

@test "so they have in the oldest and newest releases" {
    long_form
    local release
    for release in 8 25; do
        require_conda "jdk$release" "openjdk=$release"
        assert_callers_are_named "$CONDA_CACHE/jdk$release/bin/java"
    done
}

@test "a heap that is nearly full gets the finding, and an empty one does not" {
    profile java -XX:+UseSerialGC -Xmx64m Phases 1000000
    assert_report '.runs[0] | [(.functions | max_by(.all_threads_cpu_s)).name, .findings[0].id]' \
        '["(garbage collection)","garbage-collection"]'
    assert_contains "$(ask '.runs[0].findings[0].text')" "-Xmx"
    profile java -XX:+UseSerialGC -Xmx64m Phases 100
    assert_report '.runs[0] | [.verdict, .findings]' '["compute",[]]'
}

@test "methods that are freed and replaced all the time never get each other's names" {
    long_form
    SITEPROF_TEST_MODE=jit profile java -XX:ReservedCodeCacheSize=3m Churn 15
    assert_equal "$(seconds_in 'runRed;.*Blue[.]|runBlue;.*Red[.]')" 0
    assert_between "$(seconds_in 'runRed;.*Red[.]|runBlue;.*Blue[.]')" 3 15
}
