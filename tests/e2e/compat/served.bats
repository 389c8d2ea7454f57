#!/usr/bin/env bats
# The database of release 0.2.0 under this build's server; see tests/fixtures/README.md.
# tests/run: computes, 25 s

load compat

setup_file() {
    server_up
    create_reader
}

teardown_file() { sandbox_down; }

setup() { enter_work_dir; }
teardown() { server_teardown; }

@test "it migrates, answers the same, takes the frozen spool, and merges anew to the same" {
    serve_upgraded_database upgraded
    assert_answers catalog
    as_reader assert_answers upgraded

    require_later_clock
    flush_frozen_spool
    assert_equal "$(find spool -type f)" ''
    as_reader assert_answers flushed

    merge_again
    as_reader assert_answers flushed
}

@test "every route, parameter, command and flag gives the same on it" {
    serve_upgraded_database served
    as_reader assert_answers served
}

@test "a new database has the same views, functions and grants" {
    use_database new
    siteprofd migrate
    sql "CALL store.allow_reading('grafana')"
    assert_answers catalog
}
