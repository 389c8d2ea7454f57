#!/usr/bin/env bats
# Node, R, Julia and Numba against their own timers.
# tests/run: computes, 12 s
# shellcheck disable=SC2016

load jit
load ../../support/conda

require() {
    command -v "$1" >/dev/null || skip "needs $1"
}

# An inlined function is part of its caller.
NODE=(node --no-turbo-inlining)

@test "Node's functions and callers are named in mode jit, and its map is removed" {
    require node
    SITEPROF_TEST_MODE=jit profile sh -c 'echo $$ >pid; exec "$@"' - "${NODE[@]}" "$HERE/phases.js" >timers
    assert_timers_agree
    assert_no_caller_is_skipped
    assert_report '.runs[0].program' phases.js
    [[ ! -e /tmp/perf-$(<pid).map ]]
    assert_equal "$(echo *)" "pid profile timers"
}

@test "so is that of a brief Node, but not one that the user asked for" {
    require node
    SITEPROF_TEST_MODE=jit profile sh -c 'node -p process.pid >ours
        node --perf-basic-prof-only-functions -p process.pid >theirs'
    rm "/tmp/perf-$(<theirs).map"
    [[ ! -e /tmp/perf-$(<ours).map ]]
}

@test "in mode lite the report says to use jit, and does not call the run healthy" {
    require node
    profile node "$HERE/phases.js"
    assert_report '.runs[0] | [.functions[0].name, .coverage.jit_adds, .healthy]' '["[code in no file]","names",false]'
    assert_contains "$(siteprof report profile)" "--profile=jit"
}

assert_r_is_named() {
    profile "$1" "$HERE/phases.R" >timers
    assert_timers_agree
    assert_report '.runs[0] | [.program, fn("align").group, fn("median.default").library, .findings]' \
        '["phases.R","USER","stats",[]]'
    assert_between "$(seconds_in '[(]top level[)];rank_all;median.default')" 0.4 0.7
}

@test "R's functions are named, and a package's time goes to the call in the script's text" {
    require Rscript
    assert_r_is_named Rscript
}

@test "so they are in a release whose bytecode calls without the C stack" {
    long_form
    require_conda r45 r-base=4.5
    assert_r_is_named "$CONDA_CACHE/r45/bin/Rscript"
}

@test "R's collector has its row and its finding, though R is stripped" {
    require Rscript
    profile Rscript "$HERE/phases.R" litter
    assert_report '.runs[0] | [.functions[0].name, .findings[0].id]' '["(garbage collection)","garbage-collection"]'
}

@test "Julia's functions and callers are named in mode jit, and no jitdump is left" {
    long_form
    require_conda julia julia
    HOME=$PWD SITEPROF_TEST_MODE=jit profile "$CONDA_CACHE/julia/bin/julia" "$HERE/phases.jl" >timers
    assert_timers_agree
    assert_no_caller_is_skipped
    assert_report '.runs[0] | [.program, fn("align!").library]' '["phases.jl","phases.jl"]'
    assert_equal "$(find . -name '*.dump')" ""
}

@test "Numba's functions are named in mode lite" {
    long_form
    require_conda numba numba
    profile "$CONDA_CACHE/numba/bin/python" "$HERE/phases.py" >timers
    assert_timers_agree
}
