#!/usr/bin/env bats
# `siteprof run`, and what the sampler follows.

load ../../support/common
load ../../support/profile

setup() { cd "$BATS_TEST_TMPDIR" || return; }

@test "the command keeps its input, output and status, and the report goes to stderr" {
    run -3 --separate-stderr siteprof run -o a/new/folder -- sh -c 'cat; exit 3' <<<hello
    assert_equal "$output" hello
    # shellcheck disable=SC2154
    assert_equal "$stderr" "$(siteprof report a/new/folder)"
    # shellcheck disable=SC2016
    run -143 siteprof run -o profile -- sh -c 'kill -TERM $$'
}

@test "a signal for siteprof run reaches the command, and the profile is kept" {
    local pid status=0
    siteprof run -o profile -- "$PROGRAMS/endings" on-cue 0.3 >out 3>&- &
    pid=$!
    eventually 30 has_line out worked
    kill -TERM "$pid"
    wait "$pid" || status=$?
    assert_equal "$status" 143
    read_report profile
    assert_report '.runs[0].ending.text' "signal SIGTERM"
}

@test "mistakes are refused with their cause, and run nothing" {
    run -2 siteprof run -- touch ran
    assert_contains "$output" "-o DIR"
    run -2 siteprof run -o profile
    assert_contains "$output" "name the command"
    run -2 siteprof run --profile=lit -o profile -- touch ran
    assert_contains "$output" "unknown mode 'lit': use lite, full, "
    run -2 siteprof run --rate 0 -o profile -- touch ran
    assert_contains "$output" "--rate takes a whole number from 1 to 1000"
    run -1 siteprof run -o /proc/profile -- touch ran
    assert_contains "$output" "cannot keep the profile in /proc/profile"
    run -127 siteprof run -o profile -- no-such-program
    assert_equal "$output" "siteprof: cannot run no-such-program (No such file or directory)"
    assert_equal "$(ls)" ""
}

@test "--profile=none just runs the command" {
    run -0 siteprof run --profile=none -o profile -- grep -c libc /proc/self/maps
    run -1 siteprof run --profile=none -o profile -- grep libsiteprof /proc/self/maps
    assert_equal "$output" ""
}

@test "threads, forks and execs are followed, with whole stacks" {
    profile "$PROGRAMS/family" 0.5
    assert_report '.runs | sort_by(.start) | map([.forked, .ending.kind])' \
        '[[false,"exec"],[true,"exit"],[false,"exit"]]'
    assert_seconds '.runs | sort_by(.start)[0] | fn("main_work").self_s.mean' 0.5
    assert_seconds '.runs | sort_by(.start)[0] | fn("thread_work").other_threads_cpu_s' 0.5
    assert_seconds '.runs | sort_by(.start)[1] | fn("child_work").self_s.mean' 0.5
    assert_seconds '.runs | sort_by(.start)[2] | fn("after_exec").total_s.mean' 0.5
    assert_contains "$(siteprof report profile --all --callers=thread_work)" "core-seconds in other threads"
    assert_report '.runs | map(.quality | .stacks_cut + .samples_dropped) | add' 0
}

@test "100 Hz is reached, and --rate changes it" {
    profile "$PROGRAMS/endings" exit 1
    assert_between "$(ask .runs[0].quality.samples)" 90 105
    siteprof run --rate 20 -o profile -- "$PROGRAMS/endings" exit 1
    read_report profile
    assert_between "$(ask .runs[0].quality.samples)" 18 22
}

@test "a stack past the limit is cut, counted and shown, and its time still goes to the right function" {
    profile "$PROGRAMS/family" 0.4 3000
    assert_seconds '.runs[0] | fn("deep_work").self_s.mean' 0.4
    assert_report '.runs[0].quality | .stacks_cut >= .samples - 1 and .samples > 20' true
    assert_contains "$(siteprof report profile | grep -A 2 ^Quality)" cut
}

@test "a thousand brief commands are counted, and crowd nothing out" {
    profile sh -c "seq 1000 | xargs -n 1 true; $PROGRAMS/endings exit 0.3"
    assert_report '[.runs[].program] - ["true"]' '["endings"]'
    assert_between "$(ask '[.other.processes, .runs[].tasks.count] | add')" 1000 1010
    assert_report 'any(.runs[]; .program == "true" and .healthy)' false
    assert_between "$(stat -c %s profile/profile.siteprof)" 1 10000
}

@test "the report states its overhead, and the rate falls when that passes the budget" {
    printf '[node]\noverhead_budget_pct = 0.01\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf profile "$PROGRAMS/endings" exit 4
    assert_report '.quality.overhead_pct > 0.01' true
    assert_report '.runs[0].quality | .lowest_rate_hz < .asked_rate_hz and .samples < 370' true
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 4 0.3
    assert_contains "$(siteprof report profile)" "Overhead "
}

@test "a program that the site excludes is listed, with its CPU time" {
    printf '[node]\nexclude = other, endings\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf profile sh -c "$PROGRAMS/endings exit 0.4; true"
    assert_report '[.runs, (.not_sampled | map([.program, .reason]))]' '[[],[["endings","excluded"]]]'
    assert_seconds '.not_sampled[0].cpu_s' 0.4
}

@test "a folder given as the command leaves an earlier profile alone" {
    siteprof run -o prof -- true
    cp -r prof before
    run -126 siteprof run -o prof -- /tmp
    diff -r before prof
}
