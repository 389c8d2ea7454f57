#!/usr/bin/env bats
# What release 0.2.0 offered with no server, and what it stored; see tests/fixtures/README.md.
# tests/run: computes, 6 s

load compat

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    lay_out_frozen_files
}

@test "run folders and spooled uploads give the same figures, with every flag" {
    assert_answers local
}

@test "installed paths, the region API, config keys, variables and the flags of run hold" {
    assert_answers installed
}
