#!/usr/bin/env bats
# The benchmarks' arithmetic.
# tests/run: computes, 1 s

load ../../support/common
load ../../bench/sampler/tools

# rise_of RISE...   Over a plain figure of 20.
rise_of() {
    printf '%s\n' "$@" | awk '{print ($1 == "-" ? "-" : 20 + $1), 20}' | resolved_rise
}

@test "a rise is given only if it stands out of the noise" {
    assert_equal "$(rise_of 9 10 11 10 9 -40 10 11 300 10 9 11 10 - 10)" 10.0
    assert_equal "$(rise_of 9 -7 30 -12 2 -40 10 -11 30 1 9 -3 10 4 25)" unresolved
    assert_equal "$(rise_of 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0)" unresolved
    assert_equal "$(rise_of 10 - - - - 10 - - - 10 - - - - -)" unresolved
}
