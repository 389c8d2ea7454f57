#!/usr/bin/env bats
# The server's own trouble is never taken for a profile's, and is named for what it is.
# tests/run: computes, 15 s

load server

setup_file() {
    server_up
    stop_siteprofd # each test has a daemon of its own, and no other may do its work
}

teardown_file() { sandbox_down; }
setup() { server_setup; }

teardown() {
    server_teardown
    [[ ! ${SMALL_DISK-} ]] || remove_small_disk
}

# start_own [LINE]...   Starts a daemon, which the helpers and the commands then use.
start_own() {
    write_config
    start_second "url = $SECOND_URL" 'ask_slurm = no' 'link_access = none' "$@"
    export SITEPROF_URL=$SECOND_URL SITEPROF_CONF=$PWD/own.conf
    cp second.conf own.conf
}

# start_starving [LINE]...
start_starving() {
    truncate --size=8 shortage
    mkdir bin
    printf '#!/bin/sh\nSHORTAGE_FILE=%s LD_PRELOAD=%s exec %s "$@"\n' "$PWD/shortage" \
        "$BUILD/tests/server/failing_malloc.so" "$BUILD/bin/siteprofd" >bin/siteprofd
    chmod +x bin/siteprofd
    PATH=$PWD/bin:$PATH start_own "$@"
}

# starve STRIDE ARGUMENT...   Writes `tries`; see starve.c. The long form leaves no allocation out.
starve() {
    local stride=$1
    [[ ! ${SITEPROF_TEST_SLOW-} ]] || stride=1
    "$BUILD/tests/server/starve" shortage "$stride" "${@:2}" >tries
    kill -0 "$SECOND_PID" || fail "the daemon died:" "$(tail -n 3 tries second.log)"
}

assert_one_answer_and_no_refusal() {
    run -1 grep -E '^[0-9]+ 4' tries
    assert_equal "$(awk '$2 == 200 { print $3 }' tries | sort -u | wc -l)" 1
}

# Writes real.zst, the profile of a real program with named regions.
make_real_profile() {
    siteprof run -o real -- "$BUILD/tests/regions/annotated" begin=a wanted=0.1 end=a >/dev/null 2>&1
    inflate_profile real/profile.siteprof >real.raw
    zstd --quiet real.raw -o real.zst
}

@test "whichever allocation fails, a good upload is stored or is to be sent again" {
    make_real_profile
    simulate profile=@real.zst final=0 >body
    start_starving
    post body
    starve 2 'DELETE FROM store.uploads; DELETE FROM store.jobs' \
        'SELECT md5(body) FROM store.uploads' /api/v1/uploads body
    run -1 grep -E '^[0-9]+ 4' tries
    assert_equal "$(awk '$2 == 200 { print $4 "  body" }' tries | sort -u)" "$(md5sum body)"
    (($(grep -c ' 503 ' tries) > 10))
    grep -q 'out of memory for a profile' second.log
}

@test "whichever allocation fails, a merge stores the right report and rows, or nothing" {
    local node right stored
    make_real_profile
    start_starving
    # From the ninth upload on, a second thread unpacks them.
    for node in {0..8}; do
        upload node="n$node" step_nodes=9 step_tasks=9 first_rank="$node" tag=nightly
    done
    upload step_id=1 profile=@real.zst
    eventually 30 all_is_rolled_up
    stored="SELECT CASE WHEN merged_changes < changes THEN 'stale' ELSE md5(concat(
                (SELECT report FROM store.reports), program, verdict, cpu_s, merged_state,
                (SELECT string_agg(f::text, '' ORDER BY run, place) FROM store.function_profiles f),
                (SELECT string_agg(p::text, '' ORDER BY run) FROM store.series_points p))) END
            FROM store.jobs"
    right=$(sql "$stored")
    starve 29 'UPDATE store.jobs SET changes = changes + 1' "$stored" "/api/v1/jobs/$JOB"
    assert_equal "$(awk -v right="$right" '$4 != right && $4 != "stale"' tries)" ''
    assert_equal "$(awk '$2 == 200 { print $3, $4 }' tries | sort -u | cut -d' ' -f2)" "$right"
    (($(grep -c ' 503 0 stale' tries) > 20))
    grep -q 'cannot merge stored job .*out of memory' second.log
}

@test "whichever allocation fails, staff are not refused or taken for plain users" {
    start_starving "staff = @$(id -gn)"
    upload uid=4242
    eventually 30 all_is_rolled_up
    starve 1 SELECT 'SELECT 1' /api/v1/jobs
    assert_one_answer_and_no_refusal
    grep -q 'out of memory for telling who is asking' second.log
}

@test "whichever allocation fails, an array or a tree is not missed, and the daemon lives" {
    local target
    start_starving
    upload array_job_id="$JOB" array_task_id=1
    eventually 30 all_is_rolled_up
    for target in arrays trees; do
        starve 1 SELECT 'SELECT 1' "/api/v1/$target/$JOB"
        assert_one_answer_and_no_refusal
    done
}

@test "whichever of libpq's allocations fails, a merge ends and lets go of its job" {
    SHORTAGE_IN=libpq start_starving
    upload
    get "/api/v1/jobs/$JOB"
    starve 1 'UPDATE store.jobs SET changes = changes + 1' \
        'SELECT count(*) FROM store.runs' "/api/v1/jobs/$JOB"
    assert_equal "$(cut -d' ' -f2,4 tries | sort -u | paste -s -d,)" '200 1,503 1'
    assert_equal "$(tail -n 1 tries | cut -d' ' -f2)" 200
}

@test "a stored profile that is damaged is logged, and counted in the report" {
    start_own
    upload final=0
    simulate profile=junk >damaged
    sql "UPDATE store.uploads SET body = '\\x$(od -An -v -tx1 damaged | tr -d ' \n')'"
    get "/api/v1/jobs/$JOB"
    assert_answer .quality.profiles_unreadable 1
    grep -q "job $JOB, step 0 on n1: the profile is damaged" second.log
}

@test "staff can have a job merged again, while its uploads are kept" {
    start_own "staff = $(id -un)"
    upload
    eventually 30 all_is_rolled_up
    sql "UPDATE store.reports SET report = 'junk'"
    run -1 siteprof report "$JOB"
    assert_contains "$output" "siteprof remerge $JOB"
    run -0 siteprof remerge "$JOB"
    assert_contains "$(siteprof report "$JOB")" solve
    assert_rollups_equal_a_recount
    sql 'DELETE FROM store.uploads'
    run -1 siteprof remerge "$JOB"
    assert_contains "$output" 'its report stays as it is'
}

# assert_all_name CAUSE CURE   What an upload, the health check and both doctors say.
assert_all_name() {
    request /api/v1/health
    assert_refused 503 "$1"
    run -1 siteprof doctor --server database
    assert_contains "$output" "$1"
    assert_contains "$output" "$2"
    run -1 siteprof doctor upload
    assert_contains "$output" "$1"
    simulate job_id=99 job_name="$(printf 'x%.0s' {1..999})" step_tasks=999 node_tasks=999 >body
    post body
    assert_refused 503 "$1"
}

@test "a read-only database is named as the cause" {
    sql "CREATE DATABASE frozen"
    write_config "database = $(config_value database) dbname=frozen"
    siteprofd --config second.conf migrate
    start_own "database = $(config_value database) dbname=frozen"
    sql "ALTER DATABASE frozen SET default_transaction_read_only = on;
         SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = 'frozen'"
    assert_all_name 'the database is read-only' default_transaction_read_only
}

remove_small_disk() {
    rm -f "$SMALL_DISK/filler"
    sql 'DROP DATABASE IF EXISTS cramped WITH (FORCE); DROP TABLESPACE IF EXISTS small'
    umount --lazy "$SMALL_DISK"
}

@test "a full disk is named as the cause, until there is room again" {
    mkdir disk
    mount -t tmpfs -o size=32m,mode=755 none disk 2>/dev/null || skip "cannot mount a small disk"
    SMALL_DISK=$PWD/disk
    install -d -m 700 -o "$(stat --format=%u "$SANDBOX/postgres")" disk/space
    sql "CREATE TABLESPACE small LOCATION '$PWD/disk/space'; CREATE DATABASE cramped TABLESPACE small"
    write_config "database = $(config_value database) dbname=cramped"
    siteprofd --config second.conf migrate
    start_own "database = $(config_value database) dbname=cramped"
    upload
    run ! dd if=/dev/zero of=disk/filler bs=64K
    assert_all_name "the database's disk is full" 'make room'
    rm disk/filler
    post body
    assert_status 200
    run -0 siteprof doctor daemon upload
}
