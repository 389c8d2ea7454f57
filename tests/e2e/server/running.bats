#!/usr/bin/env bats
# Work follows what changed and what somebody asks for, and heavy reads keep to their lanes.
# tests/run: waits, 15 s

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }

teardown() {
    release_merges
    server_teardown
}

# The minutes until the background merges the test's job.
minutes_to_merge() {
    sql "SELECT round(extract(epoch FROM merge_due - now()) / 60) FROM store.jobs WHERE job_id = $JOB"
}

is_merged() {
    prints t sql "SELECT merged FROM jobs WHERE job_id = $JOB"
}

# upload_heavy PIECES [NAME=VALUE]...   With so many unknown fields of 2 MiB, which count as weight.
upload_heavy() {
    {
        simulate "${@:2}"
        for _ in $(seq "$1"); do
            printf '\xc2\x3e\x80\x80\x80\x01'
            head --bytes=2M /dev/zero
        done
    } >upload.bin
    post upload.bin
    assert_status 200
}

age_report() {
    sql "UPDATE store.jobs SET stale_since = now() - interval '301 seconds' WHERE job_id = $JOB"
}

count_waiting_for() {
    sql "SELECT count(*) FROM pg_stat_activity WHERE wait_event = '$1'"
}

# Makes a merge of the test's job last until release_merges.
hold_merges() {
    PGAPPNAME=holder start_in_background holder.log psql --no-psqlrc --command="
        SELECT pg_advisory_lock(3, stored_id::integer) FROM store.jobs WHERE job_id = $JOB;
        SELECT pg_sleep(60)"
    eventually 20 prints 1 count_waiting_for PgSleep
}

release_merges() {
    sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'holder'"
}

@test "a snapshot waits for its merge as long as the job has run, and an hour at most" {
    upload_during 0 600 final=0 sequence=1
    assert_equal "$(minutes_to_merge)" 0
    get "/api/v1/jobs/$JOB"
    upload_during 0 900 final=0 sequence=2
    upload_during 0 1200 final=0 sequence=3
    assert_equal "$(minutes_to_merge) $(metric jobs_to_merge)" '15 0'
    get "/api/v1/jobs/$JOB"
    assert_answer .job.elapsed_s 1200
    upload_during 0 90000 final=0 sequence=4
    assert_equal "$(minutes_to_merge)" 60
    upload_during 0 90001 sequence=5
    eventually 20 is_merged
}

@test "a job's first upload is due for its merge when a later one would be" {
    local kind waits='SELECT merge_due - changed_at FROM store.jobs'
    for kind in 'final=0' 'step_id=9' 'step_id=5 step_nodes=4' 'step_id=500'; do
        JOB=$((JOB + 100))
        # shellcheck disable=SC2086
        upload sequence=1 $kind
        sql "$waits WHERE job_id = $JOB" >>first
        sql "UPDATE store.jobs SET merge_due = NULL, changes = 0, final_changes = 0 WHERE job_id = $JOB"
        # shellcheck disable=SC2086
        upload sequence=2 $kind
        sql "$waits WHERE job_id = $JOB" >>later
    done
    assert_equal "$(paste -s -d' ' first)" '00:00:30 00:00:09 00:00:20 00:00:30'
    assert_equal "$(cat later)" "$(cat first)"
}

@test "a late step waits for a long lull, until the script ends" {
    upload_during 0 1 step_id=0
    eventually 20 is_merged
    upload_during 1 2 step_id=600
    assert_equal "$(minutes_to_merge)" 10
    get "/api/v1/jobs/$JOB"
    assert_answer '[.steps[].id]' '[0,600]'
    upload_during 2 3 step_id=9000
    assert_equal "$(minutes_to_merge)" 60
    upload_during 0 5 step_id="$BATCH_STEP"
    eventually 20 is_merged
    upload_during 3 4 step_id=9001 # it waited in its node's spool
    eventually 20 is_merged
}

@test "a job whose end only Slurm tells of is merged then" {
    upload_during 0 9000 final=0 sequence=1
    get "/api/v1/jobs/$JOB"
    upload_during 0 9300 final=0 sequence=2
    assert_equal "$(minutes_to_merge)" 60
    sql "PREPARE answer AS $(<"$ROOT/sql/queries/slurm/record_slurm_answer.sql");
         SELECT stored_id FROM jobs \\gset
         EXECUTE answer (:stored_id, 'ocean', 'long', 'NODE_FAIL', false, false)"
    eventually 20 prints '9300|NODE_FAIL' sql 'SELECT elapsed_s, state FROM jobs'
}

@test "a large running job's report is at most an interval old, and fresh once a step ends" {
    upload_heavy 1 final=0 sequence=1 seconds=1
    get "/api/v1/jobs/$JOB"
    upload_heavy 1 final=0 sequence=2 seconds=2
    get "/api/v1/jobs/$JOB"
    assert_answer .runs[0].cpu_s 1
    age_report
    get "/api/v1/jobs/$JOB"
    assert_answer .runs[0].cpu_s 2
    upload_heavy 1 final=0 sequence=3 seconds=3
    get "/api/v1/jobs/$JOB"
    assert_answer .runs[0].cpu_s 2
    # Its rows are written only for whoever needs them.
    assert_equal "$(sql 'SELECT cpu_s FROM runs')" 1
    get "/api/v1/ranks/$JOB"
    assert_answer '[.columns[].compute_s]' '[3]'
    upload_heavy 1 sequence=4 seconds=4
    get "/api/v1/jobs/$JOB"
    assert_answer .runs[0].cpu_s 4
}

@test "a large running job has a tree while its rows are a snapshot behind" {
    upload_heavy 1 final=0 sequence=1 seconds=1 running=1
    get "/api/v1/jobs/$JOB"
    upload_heavy 1 final=0 sequence=2 seconds=2 running=1
    get "/api/v1/trees/$JOB"
    assert_answer '[.calls[].self_s] | add' 2
}

@test "readers of a huge job take one worker, and no stored report or ending job waits for them" {
    local reader readers=()
    upload job_id=1
    upload_heavy 9 final=0 sequence=1
    get "/api/v1/jobs/$JOB"
    upload_heavy 9 final=0 sequence=2 seconds=2
    age_report
    hold_merges
    for reader in {1..8}; do
        (mkdir "$reader" && cd "$reader" && get "/api/v1/jobs/$JOB" &&
            assert_answer .runs[0].cpu_s 2) 3>&- &
        readers+=($!)
    done
    eventually 20 prints 9 metric connections
    get /api/v1/jobs/1
    assert_status 200
    upload_heavy 9 job_id=2
    get /api/v1/jobs/2
    assert_answer .complete true
    get '/api/v1/jobs/2?step=0'
    assert_answer .complete true
    assert_equal "$(count_waiting_for advisory)" 1
    release_merges
    for reader in "${readers[@]}"; do
        wait "$reader"
    done
}

resident_mib() {
    awk '/^RssAnon/ { print int($2 / 1024) }' "/proc/$1/status"
}

@test "slow readers of a job's uploads hold little of them, and a whole reader gets each once" {
    local node fd line bytes=0 address target="/api/v1/profiles/$JOB"
    for node in {0..19}; do
        upload_heavy 1 node="n$node" step_nodes=20 step_tasks=20 first_rank="$node" final=0
        bytes=$((bytes + 4 + $(wc -c <upload.bin)))
    done
    start_second
    address=${SECOND_URL#http://}
    for _ in {1..6}; do
        exec {fd}<>"/dev/tcp/${address/://}"
        printf '%s\r\n' "GET $target HTTP/1.1" 'Host: slow' \
            "Authorization: Munge $(credential GET "$target" /dev/null)" '' >&"$fd"
        read -r -t 20 -u "$fd" line
        assert_contains "$line" '200 OK'
    done
    SITEPROF_URL=$SECOND_URL get "$target"
    assert_equal "$(wc -c <answer)" "$bytes"
    (($(resident_mib "$SECOND_PID") < 160)) # the six have asked for 240
    assert_contains "$(siteprof export "$JOB" --format folded)" 'solve 210000000'
}
