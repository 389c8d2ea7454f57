#!/usr/bin/env bats
# What siteprofd makes of simulated uploads: jobs, reports and the SQL views.

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

upload_two_nodes() {
    upload node=n1 step_nodes=2 step_tasks=4 node_tasks=2 "$@"
    upload node=n2 step_nodes=2 step_tasks=4 node_tasks=2 first_rank=2 "$@"
}

# assert_same_rows JQ_FILTER QUERY   Both give rows as arrays, which must be equal and not none.
assert_same_rows() {
    local rows
    rows=$(jq -c "$1" answer)
    [[ $rows ]] || fail "the report has no such rows: $1"
    assert_equal "$(sql "$2" | jq -c 'map(if type == "number" then . + 0 else . end)')" \
        "$(jq -c 'map(if type == "number" then . + 0 else . end)' <<<"$rows")"
}

@test "two nodes' uploads become one run" {
    upload_two_nodes
    get "/api/v1/jobs/$JOB"
    assert_answer '.runs | map([.program, .ranks, .ranks_reported])' '[["wave",4,4]]'
    assert_answer '.runs[0].functions[0] | [.name, .self_s.min, .self_s.mean, .self_s.max]' \
        '["solve",1,2.5,4]'
    assert_answer '[.complete, .job.account, .job.partition]' '[true,null,null]'
}

@test "a report includes the upload just before it" {
    upload node=n1 step_nodes=2 step_tasks=2
    get "/api/v1/jobs/$JOB"
    assert_answer '[.complete, .runs[0].ranks_reported]' '[false,1]'
    upload node=n2 step_nodes=2 step_tasks=2 first_rank=1
    get "/api/v1/jobs/$JOB"
    assert_answer '[.complete, .runs[0].ranks_reported]' '[true,2]'
    assert_equal "$(sql 'SELECT count(*) FROM ranks')" 2
}

@test "the views fill with nobody asking for the report" {
    upload_two_nodes
    eventually 20 prints 'wave|4|t' sql 'SELECT program, ranks, merged FROM jobs'
}

@test "the views hold the report's numbers" {
    upload_two_nodes seconds=0.123457
    upload step_id=1 program=tidy seconds=0.03125
    get "/api/v1/jobs/$JOB"
    assert_same_rows '.job | [.id, .stored_id, .user, .name, .state, .ending.text, .start, .end,
                              .elapsed_s, .cpu_s, .nodes]' \
        "SELECT json_build_array(job_id, stored_id, user_name, job_name, state, ending,
                round(extract(epoch FROM started_at), 4), round(extract(epoch FROM ended_at), 4),
                elapsed_s, cpu_s, nodes) FROM jobs"
    assert_same_rows '.runs[] | [.program, .command, .mpi_library, .uses_mpi, .forked, .ranks,
            .ranks_reported, .nodes, .threads, .start, .quality.samples, .elapsed_s, .cpu_s,
            .allocated_core_s, .time_s, .core_wait_s, .imbalance_s, .imbalance_pct, .noise_s,
            (.efficiency | .load_balance_pct, .communication_pct, .parallel_pct)]' \
        'SELECT json_build_array(program, command, mpi_library, uses_mpi, forked, ranks,
            ranks_reported, nodes, threads, extract(epoch FROM started_at), samples, elapsed_s,
            cpu_s, allocated_core_s, time_s, core_wait_s, imbalance_s, imbalance_pct, noise_s,
            load_balance_pct, communication_pct, parallel_pct) FROM runs ORDER BY run'
    assert_same_rows '.runs[].functions[] | [.name, .library, .group,
            (.self_s | .min, .mean, .max, .max_rank), (.total_s | .min, .mean, .max),
            .imbalance_s, .imbalance_pct, .noise_s, .blocked_s, .all_threads_cpu_s]' \
        'SELECT json_build_array(function, library, function_group,
            self_min_s, self_mean_s, self_max_s, self_max_rank,
            total_min_s, total_mean_s, total_max_s,
            imbalance_s, imbalance_pct, noise_s, blocked_s, all_threads_cpu_s)
         FROM functions ORDER BY run, place'
    assert_same_rows '.runs[].rank_rows[] | [.rank, .node, .threads, .elapsed_s, .compute_s, .mpi_s,
            .io_s, .idle_s, .core_wait_s, .blocked_s, .cpu_s, .user_s, .system_s, .peak_rss_kib]' \
        'SELECT json_build_array(rank, node, threads, elapsed_s, compute_s, mpi_s,
            io_s, idle_s, core_wait_s, blocked_s, cpu_s, user_s, system_s, peak_rss_kib)
         FROM ranks ORDER BY run, rank'
    assert_same_rows '.runs[].functions[].self_by_rank_s' \
        'SELECT array_to_json(array_agg(self_s ORDER BY rank))
         FROM function_ranks GROUP BY run, place ORDER BY run, place'
    assert_same_rows '.runs[].functions[].total_s | [.min, .max]' \
        'SELECT json_build_array(min(total_s), max(total_s))
         FROM function_ranks GROUP BY run, place ORDER BY run, place'
}

@test "a job's row in the list equals its report" {
    upload_two_nodes seconds=0.123457 start_us=1700000000123456
    get "/api/v1/jobs/$JOB"
    mv answer report
    get /api/v1/jobs
    assert_answer '.rows[0] | [.complete, .runs, .program, .ranks]' '[true,1,"wave",4]'
    assert_equal "$(jq -S '.rows[0] | del(.complete, .runs, .program, .ranks)
                           | del(.verdict, .finding, .shares, .parallel_pct, .program_failed)' answer)" \
        "$(jq -S '.job | del(.step, .ending, .allocated_core_s, .kernel_cpu_s)
                       | del(.worst_run, .troubled_run, .failure)' report)"
}

@test "snapshots count once, whatever their order" {
    local order sequence
    for order in '1 2 3' '3 2 1' '2 3 3 1 2' '1 1 3 2'; do
        JOB=$((JOB + 100))
        for sequence in $order; do
            upload sequence="$sequence" seconds="$sequence" final=$((sequence == 3))
        done
        get "/api/v1/jobs/$JOB"
        assert_answer '[.complete, .runs[].functions[0].self_s.mean]' '[true,3]'
    done
    assert_equal "$(count_jobs)" 4
    upload sequence=3 seconds=3
    assert_answer . '{"stored":false}'
}

@test "an upload is stored byte for byte" {
    upload
    assert_equal "$(sql "SELECT encode(sha256(body), 'hex') || '  -' FROM store.uploads")" \
        "$(sha256sum <upload.bin)"
}

@test "nodes that upload at once, to two daemons, make one job" {
    local node urls senders=()
    start_second
    urls=("$SITEPROF_URL" "$SECOND_URL")
    for node in {0..15}; do
        mkdir "$node"
        (
            cd "$node"
            export SITEPROF_URL=${urls[node % 2]}
            upload node="n$node" step_nodes=16 step_tasks=16 first_rank="$node"
            get "/api/v1/jobs/$JOB"
            assert_answer "any(.runs[0].rank_rows[]; .rank == $node)" true
        ) &
        senders+=($!)
    done
    for node in "${senders[@]}"; do
        wait "$node"
    done
    assert_equal "$(sql 'SELECT count(DISTINCT stored_id), count(*) FROM ranks')" '1|16'
}

@test "an upload of a step on many nodes is on the disk when it is answered" {
    sql "ALTER SYSTEM SET wal_writer_delay = '10s'; SELECT pg_reload_conf();
         CREATE UNLOGGED TABLE seen (place pg_lsn);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN INSERT INTO seen VALUES (pg_current_wal_insert_lsn()); RETURN NULL; END';
         CREATE TRIGGER note AFTER INSERT ON store.uploads FOR EACH ROW EXECUTE FUNCTION note()"
    upload node=n1 step_nodes=16 step_tasks=16 final=0
    upload node=n2 step_nodes=16 step_tasks=16 final=0 first_rank=1
    run -0 sql 'SELECT count(*), max(place) < pg_current_wal_flush_lsn() FROM seen'
    sql 'DROP FUNCTION note CASCADE; ALTER SYSTEM RESET wal_writer_delay; SELECT pg_reload_conf()'
    assert_equal "$output" '2|t'
}

# What the merges have stored, but for the jobs' own rows.
print_merged() {
    sql 'SELECT stored_id, md5(report) FROM store.reports ORDER BY 1;
         SELECT * FROM store.runs ORDER BY 1;
         SELECT * FROM store.rank_profiles ORDER BY 1;
         SELECT * FROM store.function_profiles ORDER BY stored_id, run, place;
         SELECT * FROM store.series_points ORDER BY stored_id;
         SELECT * FROM jobs ORDER BY stored_id'
}

@test "jobs that are merged together get what each gets alone, and one that fails holds up none" {
    local job alone
    local all_due='UPDATE store.jobs SET changes = changes + 1, merge_due = now()'
    for job in 1 2 3 4; do
        upload job_id="$job" seconds="$job" program="p$job" tag=nightly
        get "/api/v1/jobs/$job"
    done
    sql 'UPDATE store.jobs SET slurm_due = NULL'
    alone=$(print_merged)
    sql "$all_due"
    eventually 30 prints 4 sql 'SELECT count(*) FROM jobs WHERE merged'
    assert_equal "$(sql 'SELECT count(DISTINCT xmin::text) FROM store.runs')" 1
    assert_equal "$(print_merged)" "$alone"

    sql "UPDATE store.uploads SET body = 'junk' FROM jobs
         WHERE jobs.stored_id = uploads.stored_id AND job_id = 2;
         $all_due"
    eventually 30 prints 2 sql 'SELECT job_id FROM jobs WHERE NOT merged'
}

@test "a step has a report of its own" {
    upload step_id=0 program=first
    upload step_id=1 program=second
    upload step_id="$BATCH_STEP" program=third
    get "/api/v1/jobs/$JOB?step=1"
    assert_answer '[.runs[].program, (.url | contains("step=1"))]' '["second",true]'
    get "/api/v1/jobs/$JOB?step=batch"
    assert_answer '[.runs[].program]' '["third"]'
    get "/api/v1/jobs/$JOB?step=2"
    assert_refused 404 "step 2 of job $JOB"
}

@test "a task of an array is found by either id" {
    upload job_id=71 array_job_id=70 array_task_id=0 program=zero
    upload job_id=70 array_job_id=70 array_task_id=4 program=four
    get /api/v1/jobs/70_0
    assert_answer '.runs[0].program' '"zero"'
    get /api/v1/jobs/71
    assert_answer '.runs[0].program' '"zero"'
    get /api/v1/jobs/70_4
    assert_answer '.runs[0].program' '"four"'
    get /api/v1/jobs/70_1
    assert_status 404
}

@test "a requeued job's attempts stay apart" {
    upload_during 100 110 restart_count=1 program=again
    upload_during 0 10 program=first
    get "/api/v1/jobs/$JOB"
    assert_answer '[.runs[].program]' '["again"]'
    get "/api/v1/jobs/$JOB?restart=0"
    assert_answer '[.runs[].program]' '["first"]'
}

@test "a job id that is used again makes another job, and old links hold" {
    local old
    upload_during 0 10 program=old
    get "/api/v1/jobs/$JOB"
    old=$(jq -r '.url | capture("(?<target>/jobs/[^#]*)").target' answer)
    upload_during 20 30 program=new
    upload_during 0 10 program=old
    upload_during 31 40 step_id=1 program=newer seconds=0.5
    get "/api/v1/jobs/$JOB"
    assert_answer '[.runs[].program]' '["new","newer"]'
    get "/api/v1$old"
    assert_answer '[.runs[].program]' '["old"]'
}

@test "a reused id is told by its user, its nodes, its batch step or a long pause" {
    upload job_id=1 uid=1000
    upload job_id=1 uid=1001
    upload_during 0 10 job_id=2 node=n1
    upload_during 20 30 job_id=2 node=n2
    upload_during 0 10 job_id=3 step_id="$BATCH_STEP"
    upload_during 20 30 job_id=3 step_id=0
    upload_during 20 30 job_id=4 step_id=0
    upload_during 0 10 job_id=4 step_id="$BATCH_STEP"
    upload_during 0 10 job_id=5 step_id=0
    upload_during 9000000 9000010 job_id=5 step_id=1
    assert_equal "$(sql 'SELECT count(*) FROM jobs GROUP BY job_id' | xargs)" '2 2 2 2 2'
}

@test "a long job stays one, though its uploads are late and its clocks differ" {
    upload_during 86400 86410 step_id=1
    upload_during 0 300 step_id="$BATCH_STEP" final=0
    upload_during -40 -35 step_id=0 step_nodes=2 node=n2
    upload_during 5 10 step_id=0 step_nodes=2 node=n1
    upload_during 0 86420 step_id="$BATCH_STEP" sequence=300
    upload_during 86450 86455 step_id=2 node=n2
    assert_equal "$(count_jobs)" 1
}

# upload_rank RANK CLOCK_AHEAD_S   One of three nodes of a step that takes 30 s.
upload_rank() {
    upload_during $((10 + $2)) $((40 + $2)) node="n$1" step_nodes=3 step_tasks=3 first_rank="$1" \
        seconds=10
}

@test "a node whose clock is an hour off neither splits its job nor lengthens it" {
    local wrong ahead order part
    for wrong in 0 2; do # the script runs on node 0
        for ahead in 3600 -3600; do
            for order in '0 1 2 script' '2 script 1 0' 'script 1 0 2'; do
                JOB=$((JOB + 100))
                for part in $order; do
                    if [[ $part == script ]]; then
                        upload_during $((wrong ? 0 : ahead)) $((50 + (wrong ? 0 : ahead))) node=n0 \
                            step_id="$BATCH_STEP" program=bash
                    else
                        upload_rank "$part" $((part == wrong ? ahead : 0))
                    fi
                done
                get "/api/v1/jobs/$JOB"
                assert_answer '[.complete, (.job | .start, .elapsed_s), (.runs[] | .ranks_reported, .elapsed_s)]' \
                    "[true,$START_S,50,3,30]"
            done
        done
    done
    assert_equal "$(sql 'SELECT count(*), max(ended_at - started_at) FROM jobs')" '12|00:00:50'
}

@test "a step alone on a node with a wrong clock stays within its script" {
    upload_during 0 50 step_id="$BATCH_STEP" program=bash
    upload_during 3610 3640 node=n2 seconds=30
    get "/api/v1/jobs/$JOB"
    assert_answer '[.job.elapsed_s, .runs[].elapsed_s]' '[50,30]'
}

@test "a later job with the same id is no wrong clock" {
    upload_during 0 50 step_id="$BATCH_STEP"
    sql "UPDATE store.uploads SET received_at = ended_at"
    upload_during 3610 3640 node=n2
    assert_equal "$(count_jobs)" 2
    JOB=$((JOB + 100))
    upload_rank 0 0 && upload_rank 1 0 && upload_rank 2 0
    upload_during 3610 3640 node=n7 step_nodes=3 step_tasks=3
    assert_equal "$(count_jobs)" 4
}

@test "the list is newest first, filtered and paged" {
    local last
    upload_during 0 1 job_id=1 user=ada
    upload_during 20 21 job_id=2 user=bob
    upload_during 10 11 job_id=3 user=ada
    get '/api/v1/jobs?user=&limit=2'
    assert_answer '[.rows[].id]' '[2,3]'
    last=$(jq '.rows[-1].stored_id' answer)
    get "/api/v1/jobs?before=$last"
    assert_answer '[.rows[].id]' '[1]'
    get '/api/v1/jobs?user=ada'
    assert_answer '[.rows[].id]' '[3,1]'
    get '/api/v1/jobs?user=%27%20OR%201=1--'
    assert_answer .rows '[]'
}

@test "hostile names stay text" {
    local name=$'\'); DROP TABLE store.jobs; --"\\{,}NULL <b> é \e[2J\xff\n'
    local shown=$'\'); DROP TABLE store.jobs; --"\\{,}NULL <b> é ?[2J??'
    upload job_name="$name" user="$name" node="$name" program="$name" function="$name"
    get "/api/v1/jobs/$JOB"
    assert_equal "$(jq -r '[.job.name, .job.user, (.runs[0] | .program, .rank_rows[0].node,
                            .functions[0].name)] | unique[]' answer)" "$shown"
    assert_equal "$(sql 'SELECT job_name FROM jobs UNION SELECT node FROM ranks
                         UNION SELECT function FROM functions WHERE place = 1')" "$shown"
}

@test "extreme numbers are stored" {
    upload job_id=4294967295 uid=4294967294 restart_count=4294967295 step_id=4294967295 \
        sequence=9223372036854775807 start_us=0 end_us=7258118400000000
    get /api/v1/jobs/4294967295
    assert_answer '[.job.uid, .runs[0].ranks]' '[4294967294,1]'
}

@test "an envelope without a profile still makes a job" {
    upload profile= wait_status=256
    get "/api/v1/jobs/$JOB"
    assert_answer '[.job.state, .runs]' '["FAILED",[]]'
}

@test "an upload that names no cluster is of its key's" {
    upload cluster=
    get "/api/v1/jobs/$JOB"
    assert_answer .job.cluster "\"$CLUSTER\""
}

@test "what can never be stored is refused for good, and a later format is not" {
    echo 'not a profile' >junk
    post junk
    assert_refused 400 'not a siteprof profile'
    post /dev/null
    assert_refused 400 'not a siteprof profile'
    simulate profile=junk >damaged
    post damaged
    assert_refused 422 "job $JOB on n1"
    simulate job_id=0 >jobless
    post jobless
    assert_refused 422 'no Slurm job'
    truncate --size=33M large
    post large
    assert_refused 413 'larger than 32 MiB'
    post large --header 'Transfer-Encoding: chunked'
    assert_refused 413 'larger than 32 MiB'
    simulate format_version=99 >later
    post later
    assert_refused 501 'upgrade siteprofd'
    assert_equal "$(count_jobs)" 0
}

@test "a bad question is refused with its cause" {
    get /api/v1/jobs/12x
    assert_refused 400 'like 123 or 123_4'
    get /api/v1/jobs/1_
    assert_refused 400 'like 123 or 123_4'
    get '/api/v1/jobs?limit=0'
    assert_refused 400 'from 1 to 1000'
    get '/api/v1/jobs?usr=ada'
    assert_refused 400 "unknown parameter 'usr'"
    get '/api/v1/jobs?user=%ff'
    assert_refused 400 'plain text'
    get '/api/v1/jobs?user=ada%00x'
    assert_refused 400 'plain text'
    get /api/v1/uploads
    assert_refused 405 'only POST'
    get /api/v2/jobs
    assert_refused 404 'nothing at'
}
