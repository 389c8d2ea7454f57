#!/usr/bin/env bats
# What `siteprofd migrate` does to a database: its migrations, their checksums and its functions.
# tests/run: waits, 20 s

load server

setup_file() {
    server_up
    sql 'CREATE ROLE grafana LOGIN; CREATE ROLE analyst LOGIN'
    (use_database fresh && migrate)
}

teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

PG_BIN=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")

# use_database NAME [OPTIONS]   Makes it, for `sql` and for the daemon of second.conf.
use_database() {
    enter_work_dir
    sql "CREATE DATABASE $*"
    write_config "database = $(config_value database) dbname=$1"
    PGDATABASE=$1
}

use_fresh_database() {
    use_database "test_$JOB" TEMPLATE fresh
}

use_database_of_0.2.0() {
    use_database "test_$JOB"
    sql "$(zstd --decompress --stdout "$ROOT/tests/fixtures/v0.2.0/database.sql.zst")" >/dev/null
}

migrate() {
    siteprofd --config second.conf migrate
}

# assert_daemon_refuses PART_OF_THE_MESSAGE   So does the doctor.
assert_daemon_refuses() {
    run -1 timeout 30 siteprofd --config second.conf
    assert_contains "$output" "$1"
    run -1 siteprofd --config second.conf doctor schema
    assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "$1"
}

# As if the last load had been of an earlier build.
outdate_functions() {
    sql "UPDATE store.function_set SET revision = revision - 1, checksum = 'earlier'"
}

# add_own_function NAME   As if that build had had it.
add_own_function() {
    sql "CREATE FUNCTION $1() RETURNS integer LANGUAGE sql AS 'SELECT 1';
         INSERT INTO store.routines VALUES ('$1()', 'SELECT 1', false)"
}

# Without the months' partitions and the site's grants, which differ from one database to the next.
dump_schema() {
    "$PG_BIN/pg_dump" --schema-only --no-owner --exclude-table='store.*_[0-9]{4}_[0-9]{2}' "$1" |
        grep -vE '^(--|$|\\(un)?restrict )|\<grafana\>'
}

print_daily_totals() {
    sql 'TABLE run_days; TABLE function_days' | sort
}

@test "the released migrations are never edited" {
    assert_equal "$(sql 'SELECT checksum FROM store.migrations
                         WHERE version <= 5 ORDER BY version' --dbname=fresh)" "\
b187d7c3de61eea749bc814a43ded7c712f0ec9cff4214408e87b647fc45ac75
587ddcd4575658f8a80cc7638974e42cfb679f2e7f07a7c356614fae1933155c
1ed95995d2181078492c789d240cca682b263424b3b61419e1c46f136153a586
9ac8372e441f686620753c829ee8deb2b7b6c59a284c6757ba669a32b3f4c06f
fdb585a7cfbfc86bde38f3a09b5be091c96d2c921537033a8143a8d83998a7db"
}

@test "the functions' revision is raised with every change to them" {
    local revision recorded actual
    read -r revision recorded <"$ROOT/sql/functions/revision"
    actual=$("$ROOT/sql/embed.sh" checksum)
    [[ $recorded == "$actual" ]] ||
        fail "sql/functions has changed; write this to sql/functions/revision:" \
            "$((revision + 1)) $actual"
    assert_equal "$(sql 'TABLE store.function_set' --dbname=fresh)" "$revision|$actual"
}

@test "a new database and an upgraded one have the same schema and checksums" {
    local checksums='SELECT version, name, checksum FROM store.migrations ORDER BY 1'
    use_database_of_0.2.0
    assert_daemon_refuses "run 'siteprofd migrate'"
    migrate
    dump_schema fresh >fresh.sql
    grep -q 'CREATE FUNCTION public.hotspots' fresh.sql
    dump_schema "$PGDATABASE" | diff fresh.sql -
    assert_equal "$(sql "$checksums")" "$(sql "$checksums" --dbname=fresh)"
    outdate_functions
    migrate
    dump_schema "$PGDATABASE" | diff fresh.sql -
}

@test "every question runs with its owner's rights and a fixed path, for those who are allowed" {
    assert_equal "$(sql "SELECT proname FROM pg_proc
                         WHERE pronamespace = 'public'::regnamespace
                           AND (prosecdef AND 'search_path=pg_catalog, pg_temp' = ANY (proconfig)
                                AND NOT has_function_privilege('public', oid, 'EXECUTE'))
                               IS NOT TRUE" --dbname=fresh)" selection
}

@test "the daily totals of 0.2.0 stay, also of deleted jobs, and their jobs are counted once" {
    local totals
    use_database_of_0.2.0
    # One job is counted and then deleted. For others, Slurm has just named another account.
    sql "SELECT store.delete_jobs(array_agg(stored_id)) FROM store.jobs
         WHERE NOT rolled_up OR stored_id = (SELECT min(stored_id) FROM jobs WHERE account IS NULL);
         UPDATE store.jobs SET account = 'late', rollup_due = true WHERE account = 'ice'" >/dev/null
    totals=$(print_daily_totals)
    assert_contains "$totals" '|ice|'
    migrate
    assert_equal "$(print_daily_totals)" "$totals"

    sql "UPDATE store.jobs SET rollup_due = true, changed_at = now() - interval '1 minute'"
    start_second 'ask_slurm = no' "database = $(config_value database) dbname=$PGDATABASE"
    eventually 60 all_is_rolled_up
    assert_equal "$(print_daily_totals)" "$(sort <<<"${totals//|ice|/|late|}")"
}

@test "the upgrade sums the stored facts by account and by program" {
    use_database_of_0.2.0
    migrate
    sql "$(<"$ROOT/tests/bench/scale/recount.sql")"
    assert_equal "$(sql "SELECT bool_and(recount.group_agrees(s))
                         FROM (SELECT selection(account => account) FROM jobs WHERE account <> ''
                               UNION
                               SELECT selection(program => program) FROM programs()) AS named (s)")" t
}

@test "a site's views, functions and grants survive the upgrade and a later load" {
    local mine='SELECT * FROM my_hotspots; SELECT * FROM my_jobs; SELECT * FROM my_regressions;
                SELECT * FROM my_series; SELECT my_count(); SELECT jobs FROM my_programs;
                SELECT program FROM programs()'
    local answers
    use_database_of_0.2.0
    sql "CREATE VIEW my_hotspots AS SELECT function, core_hours FROM hotspots(selection(), 3);
         CREATE VIEW my_jobs AS SELECT job_id, state FROM jobs ORDER BY stored_id;
         CREATE VIEW my_regressions AS SELECT id, series FROM regressions(in_state => 'all');
         CREATE VIEW my_series AS
             SELECT s.job_id FROM my_regressions, series(selection(), 2, series) AS s;
         CREATE VIEW my_programs AS SELECT * FROM programs();
         CREATE FUNCTION my_count() RETURNS bigint RETURN (SELECT count(*) FROM run_days);
         GRANT SELECT ON my_hotspots, my_jobs, my_regressions, my_series, my_programs, run_days TO analyst;
         GRANT EXECUTE ON FUNCTION regressions, series, programs TO analyst;
         GRANT EXECUTE ON FUNCTION hotspots TO PUBLIC"
    answers=$(sql "$mine" --username=analyst)
    migrate
    assert_equal "$(sql "$mine" --username=analyst)" "$answers"
    outdate_functions
    migrate
    assert_equal "$(sql "$mine" --username=analyst)" "$answers"
    run -3 sql 'SELECT FROM libraries()' --username=analyst
    assert_contains "$output" 'permission denied'
}

@test "another build's functions are refused until they are loaded anew, less those that are gone" {
    use_fresh_database
    outdate_functions
    add_own_function public.retired
    add_own_function store.retired
    assert_daemon_refuses "SQL functions of another build: run 'siteprofd migrate'"

    sql 'CREATE VIEW mine AS SELECT retired()'
    run -1 migrate
    assert_contains "$output" 'view public.mine depends on function public.retired()'
    sql 'SELECT store.retired(); DROP VIEW mine' >/dev/null

    run -0 migrate
    assert_contains "$output" 'loaded revision'
    assert_equal "$(sql "SELECT count(*) FROM pg_proc WHERE proname = 'retired'")" 0
    run -0 siteprofd --config second.conf doctor schema
    run -0 migrate
    assert_contains "$output" 'already has'
}

@test "a function that was changed by hand is noticed and put back" {
    local change
    use_fresh_database
    for change in 'DROP FUNCTION store.hours' 'ALTER FUNCTION mpi SECURITY INVOKER' \
        "CREATE OR REPLACE FUNCTION store.ms(seconds float8) RETURNS float8 RETURN 0"; do
        sql "$change"
        assert_daemon_refuses "was changed or dropped: run 'siteprofd migrate'"
        migrate
        run -0 siteprofd --config second.conf doctor schema
    done
}

@test "a later build's functions are never replaced" {
    use_fresh_database
    sql "UPDATE store.function_set SET revision = revision + 1, checksum = 'later'"
    assert_daemon_refuses 'upgrade siteprofd'
    run -1 migrate
    assert_contains "$output" 'upgrade siteprofd'
    assert_equal "$(sql 'SELECT checksum FROM store.function_set')" later
}

@test "a migration that differs from the one that was applied is refused" {
    use_fresh_database
    sql "UPDATE store.migrations SET checksum = 'edited' WHERE version = 4"
    assert_daemon_refuses 'migration 0004_job_list of this siteprofd is not the one'
    assert_contains "$output" 'install the build'
    run -1 migrate
    assert_contains "$output" 'migration 0004_job_list'
}
