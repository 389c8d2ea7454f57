#!/usr/bin/env bats
# What the first release stored must be read by every later one; see tests/fixtures/README.md.

load ../server/server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

FROZEN=$ROOT/tests/fixtures/v1

assert_frozen_reports() {
    local id
    for id in $(jq .job.id "$FROZEN/reports.json"); do
        get "/api/v1/jobs/$id"
        jq --from-file "$FROZEN/pick.jq" answer
    done >reports.json
    diff <(jq . "$FROZEN/reports.json") reports.json
}

# serve_frozen_database NAME [SQL]   Restores it, changes it by SQL, migrates it and serves it.
serve_frozen_database() {
    local setting
    setting="database = $(config_value database) dbname=$1"
    sql "CREATE DATABASE $1"
    export PGDATABASE=$1
    sql "$(zstd --decompress --stdout "$FROZEN/database.sql.zst"); ${2-}" >/dev/null
    write_config "$setting"
    siteprofd --config second.conf migrate
    start_second "$setting"
}

@test "uploads of version 1 give the same reports" {
    local file
    for file in "$FROZEN"/*.upload; do
        post "$file"
        assert_answer .stored true
    done
    assert_frozen_reports
}

@test "a database of version 1 migrates, gives the same reports, and merges them anew" {
    serve_frozen_database frozen
    export SITEPROF_URL=$SECOND_URL
    assert_frozen_reports
    "$ROOT/tests/schema/validate.js" --published answer
    assert_equal "$(sql 'SELECT program, ranks FROM jobs ORDER BY job_id LIMIT 1')" 'lmp|2'
    assert_rollups_equal_a_recount
    get /api/v1/questions/libraries
    assert_answer '[.jobs, any(.rows[]; .library == "liblammps.so.0")]' '[2,true]'

    sql 'UPDATE store.jobs SET changes = changes + 1'
    assert_frozen_reports
    assert_rollups_equal_a_recount
}

@test "jobs of version 1 whose uploads are gone answer the questions too" {
    serve_frozen_database thinned 'DELETE FROM store.uploads'
    assert_rollups_equal_a_recount
    assert_equal "$(sql 'SELECT function FROM hotspots() LIMIT 1')" \
        "$(sql 'SELECT function FROM functions ORDER BY all_threads_cpu_s DESC LIMIT 1')"
    assert_equal "$(sql 'SELECT program, caller IS NOT NULL FROM mpi() LIMIT 1')" 'lmp|t'
}
