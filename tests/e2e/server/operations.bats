#!/usr/bin/env bats
# Running a site: rollups, retention, deleting a user, backups, a standby and metrics.
# tests/run: waits, 30 s

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

PG_BIN=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")

# upload_on DAY [NAME=VALUE]...
upload_on() {
    local start_s
    start_s=$(date --utc --date="$1" +%s)
    upload start_us="${start_s}000000" end_us="$((start_s + 10))000000" "${@:2}"
}

# age JOB DAYS   As if the job's last upload had come so long ago.
age() {
    sql "UPDATE store.jobs SET changed_at = now() - interval '$2 days' WHERE job_id = $1"
}

ids_in() {
    sql "SELECT DISTINCT job_id FROM $1 JOIN store.jobs USING (stored_id) ORDER BY 1" | xargs
}

@test "rollups follow a job that is merged again, and one whose account comes late" {
    upload sequence=1 seconds=0.1 function=early
    upload job_id=2 seconds=0.2
    assert_rollups_equal_a_recount
    upload sequence=2 seconds=0.7
    sql "PREPARE answer AS $(<"$ROOT/sql/queries/slurm/record_slurm_answer.sql");
         SELECT stored_id FROM jobs WHERE job_id = 2 \\gset
         EXECUTE answer (:stored_id, 'ocean', 'long', 'COMPLETED', false, false)"
    assert_rollups_equal_a_recount
    assert_equal "$(sql "SELECT account, function, runs, cpu_s FROM function_days
                         WHERE cpu_s > 0 ORDER BY 1" | xargs)" 'ocean|solve|1|0.2 |solve|1|0.7'
}

@test "a job of today goes to this month's partition, and next month's is ready" {
    upload_on now
    assert_equal "$(sql 'SELECT tableoid::regclass FROM store.uploads')" \
        "store.uploads_$(date --utc +%Y_%m)"
    eventually 20 prints 1 sql 'SELECT count(*) FROM store.months WHERE month > current_date'
}

@test "retention drops uploads, then jobs, and keeps the rollups" {
    local totals
    sql "CALL store.add_month('2020-01-01'); CALL store.add_month('2020-02-01');
         CALL store.add_month('2020-03-01')"
    upload_on 2020-01-15 job_id=1
    upload_on 2020-02-15 job_id=2
    upload_on 2020-03-15 job_id=3 # its month is old, but its upload is new
    upload_on 2019-01-15 job_id=4 # these two have no partitions of their own
    upload_on 2019-02-15 job_id=5
    upload_on now job_id=6
    eventually 30 all_is_rolled_up
    totals=$(sql 'SELECT * FROM function_days ORDER BY day, function')
    age 1 400 && age 2 40 && age 4 400 && age 5 40

    start_second 'keep_uploads_days = 30' 'keep_jobs_days = 365'
    eventually 30 prints '3 6' ids_in store.uploads
    eventually 30 prints '2 3 5 6' ids_in store.function_profiles
    assert_equal "$(sql 'SELECT count(DISTINCT stored_id) FROM store.function_profiles')" 4
    assert_equal "$(sql "SELECT to_regclass('store.runs_2020_01') IS NULL")" t
    assert_equal "$(sql 'SELECT * FROM function_days ORDER BY day, function')" "$totals"
    get /api/v1/jobs/2
    assert_answer '.runs[0].program' '"wave"'

    # A straggler must not replace the report of a job whose other uploads are gone.
    upload_on 2020-02-15 job_id=2 step_id=1 program=late
    eventually 30 prints $'wave\nlate' sql 'SELECT program FROM jobs WHERE job_id = 2 ORDER BY stored_id'
}

@test "delete-user leaves nothing of one user, and all of the others" {
    upload job_id=1 uid=1001 user=forgetme
    upload job_id=2 uid=1002 user=bob
    upload job_id=3 uid=1003 user=eve
    eventually 30 all_is_rolled_up
    run -0 siteprofd delete-user forgetme
    assert_contains "$output" 'deleted 1 jobs'
    run -0 siteprofd delete-user 1003
    run -1 siteprofd delete-user bob another-cluster
    assert_contains "$output" 'nothing is stored'
    refute_contains "$("$PG_BIN/pg_dump" --data-only)" forgetme
    for table in uploads reports runs rank_profiles function_profiles; do
        assert_equal "$(sql "SELECT DISTINCT stored_id FROM store.$table")" \
            "$(sql "SELECT stored_id FROM jobs WHERE user_name = 'bob'")"
    done
    assert_rollups_equal_a_recount
}

@test "delete-user by name includes jobs whose node could not name the user" {
    upload job_id=1 uid=1001 user=forgetme
    upload job_id=2 uid=1001 user=
    upload job_id=3 uid=1001 user=successor
    upload job_id=4 uid=1002 user=
    eventually 30 all_is_rolled_up
    run -0 siteprofd delete-user forgetme
    assert_equal "$(ids_in store.uploads)" '3 4'
    assert_equal "$(sql 'SELECT sum(runs) FROM run_days')" 2
    assert_equal "$(sql 'SELECT max(runs) FROM function_days')" 1
}

@test "upkeep passes over a month that cannot get partitions" {
    local find_upkeep
    find_upkeep="PREPARE find AS $(<"$ROOT/sql/queries/upkeep/find_upkeep.sql"); EXECUTE find (0, 0)"
    eventually 20 prints '' sql "$find_upkeep"
    # As if this month's job had come before its partitions, and retention had taken its uploads.
    run -0 sql "BEGIN;
        DELETE FROM store.months RETURNING store.drop_partitions(month, store.partitioned_tables());
        INSERT INTO store.reports VALUES (1, current_date, '');
        $find_upkeep; ROLLBACK"
    assert_contains "$output" 'add|'
    refute_contains "$output" "add|$(date --utc +%Y-%m-01)"
}

@test "a backup that is restored serves the same, and takes new uploads" {
    upload_on now step_tasks=2 node_tasks=2
    eventually 30 all_is_rolled_up
    get "/api/v1/jobs/$JOB"
    jq 'del(.url)' answer >before
    "$PG_BIN/pg_dump" --format=custom --file=siteprof.dump
    "$PG_BIN/createdb" --encoding=UTF8 --template=template0 restored
    "$PG_BIN/pg_restore" --exit-on-error --no-owner --dbname=restored siteprof.dump

    start_second "database = $(config_value database) dbname=restored"
    export SITEPROF_URL=$SECOND_URL PGDATABASE=restored
    get "/api/v1/jobs/$JOB"
    assert_equal "$(jq 'del(.url)' answer)" "$(<before)"
    upload_on now job_id=2
    assert_equal "$(count_jobs)" 2
    assert_rollups_equal_a_recount
}

# A streaming standby, whose socket is in the folder STANDBY. Sets STANDBY_PID.
start_standby() {
    local as_server=()
    STANDBY=$PWD/standby
    "$PG_BIN/pg_basebackup" --pgdata="$STANDBY" --write-recovery-conf --checkpoint=fast --no-sync
    if ((EUID == 0)); then
        chown -R postgres: "$STANDBY"
        as_server=(setpriv --reuid=postgres --regid="$(id -g postgres)" --clear-groups)
    fi
    start_in_background standby.log "${as_server[@]}" "$PG_BIN/postgres" -D "$STANDBY" \
        -c listen_addresses= -c unix_socket_directories="$STANDBY"
    STANDBY_PID=$STARTED_PID
    eventually 30 "$PG_BIN/pg_isready" --quiet --host="$STANDBY"
}

stop_standby() {
    kill -INT "$STANDBY_PID"
    wait "$STANDBY_PID"
}

@test "a replica answers the list, never an upload or a report, and may go away" {
    upload job_id=1
    start_standby
    sql 'SELECT pg_wal_replay_pause()' --host="$STANDBY"
    eventually 20 prints paused sql 'SELECT pg_get_wal_replay_pause_state()' --host="$STANDBY"
    start_second "replica_database = $(config_value database) host=$STANDBY"
    export SITEPROF_URL=$SECOND_URL
    upload job_id=2
    get /api/v1/jobs
    assert_answer '[.rows[].id]' '[1]'
    get /api/v1/jobs/2
    assert_status 200
    stop_standby
    get /api/v1/jobs
    assert_answer '[.rows[].id] | sort' '[1,2]'
    assert_equal "$(metric replica_misses_total)" 1
}

@test "of several hosts it writes to the primary, and follows a failover" {
    start_standby
    start_second "database = $(config_value database) host=$STANDBY,$PGHOST"
    export SITEPROF_URL=$SECOND_URL
    upload job_id=1
    assert_equal "$(count_jobs)" 1
    sandbox stop "$SANDBOX" postgres
    simulate job_id=2 >body
    post body
    local without_primary=$HTTP_CODE
    sql 'SELECT pg_promote()' --host="$STANDBY"
    post body
    sandbox start "$SANDBOX" postgres
    assert_equal "$without_primary" 503
    assert_answer .stored true
    assert_equal "$(PGHOST=$STANDBY count_jobs)" 2
    stop_standby
}

@test "metrics count what happened, in Prometheus' format" {
    start_second
    export SITEPROF_URL=$SECOND_URL
    upload
    upload
    request /api/v1/jobs
    assert_equal "$(metric uploads_stored_total) $(metric uploads_repeated_total)" '1 1'
    assert_equal "$(metric upload_bytes_total)" $((2 * $(wc -c <upload.bin)))
    assert_equal "$(metric 'requests_total{code="401"}') $(metric database_up)" '1 1'
    request /metrics
    run -1 grep -vE '^(# (HELP|TYPE) siteprofd_\w+ .+|siteprofd_\w+(\{\w+="[^"]+"\})? [0-9.]+)$' answer
}
