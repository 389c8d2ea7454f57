#!/usr/bin/env bats
# The questions, asked of four months of simulated jobs. packaging/demo/history.c has their story.

load questions

setup_file() {
    questions_up
    "$BUILD/demo/history"
    slurm_says 'job_id % 3 = 0' ocean long
    slurm_says 'job_id % 3 = 1' ice short
    eventually 120 all_is_rolled_up
}

teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

# assert_no_rows QUERY
assert_no_rows() {
    run -0 sql "$1"
    assert_equal "$output" ''
}

@test "hotspots and programs equal a recount from the merged runs" {
    assert_no_rows "
        SELECT * FROM hotspots(selection(since => current_date - 75, account => 'ocean'), NULL) AS h
        FULL JOIN (SELECT function, sum(all_threads_cpu_s) / 3600 AS hours,
                          count(DISTINCT stored_id) AS jobs, count(DISTINCT uid) AS users,
                          count(DISTINCT f.program) AS programs
                   FROM functions AS f JOIN jobs USING (stored_id)
                   WHERE day >= current_date - 75 AND account = 'ocean' AND all_threads_cpu_s > 0
                   GROUP BY function) AS r USING (function)
        WHERE (abs(h.core_hours - r.hours) < 1e-4
               AND (h.jobs, h.users, h.programs) = (r.jobs, r.users, r.programs)) IS NOT TRUE"
    assert_no_rows "
        SELECT * FROM programs() AS p
        FULL JOIN (SELECT program, count(*) AS runs, sum(cpu_s) / 3600 AS hours,
                          100 * sum(mpi_s * held) / sum(time_s * held) AS mpi_pct
                   FROM runs, greatest(ranks, cpu_s / time_s) AS held GROUP BY program) AS r USING (program)
        WHERE (abs(p.core_hours - r.hours) < 1e-4 AND abs(p.mpi_pct - r.mpi_pct) < 0.01
               AND p.runs = r.runs) IS NOT TRUE"
}

@test "sums by rounded months, a scan for all owners and the contenders lose nothing" {
    assert_no_rows "
        SELECT first_day, last_day, owned
        FROM generate_series(current_date - 125, current_date - 35, '22 days') AS first_day
        CROSS JOIN generate_series(current_date - 50, current_date, '16 days') AS last_day
        CROSS JOIN (VALUES (true), (false)) AS kind (owned)
        CROSS JOIN store.reach_of(selection(first_day::date, last_day::date), owned) AS r
        CROSS JOIN LATERAL (
            SELECT array_agg((item_id, jobs, amount)::text ORDER BY amount DESC, item_id) AS expected,
                   array_agg(item_id) AS items
            FROM (SELECT item_id, count(DISTINCT stored_id) AS jobs, sum(amount) AS amount
                  FROM recount.elements(selection(first_day::date, last_day::date), 'function')
                  GROUP BY item_id) AS item) AS recounted
        WHERE coalesce(expected, '{}')
              <> ARRAY(SELECT (item_id, jobs, amount)::text FROM store.item_sums(r, 'function')
                       ORDER BY amount DESC, item_id)
           OR coalesce(expected[:2], '{}')
              <> ARRAY(SELECT (item_id, jobs, amount)::text FROM store.largest(r, 'function', 2))
           OR expected
              <> ARRAY(SELECT (item_id, sum(jobs), sum(amount))::text
                       FROM store.scanned_amounts(store.round_months(r), 'function', items)
                       GROUP BY item_id
                       ORDER BY sum(amount) DESC, item_id)"
    assert_equal "$(sql "SELECT cardinality(store.contenders(r, 'function', 2))
                                < (SELECT count(*) FROM store.item_sums(r, 'function'))
                         FROM store.reach_of(selection(current_date - 110)) AS r")" t
}

@test "every answer equals a recount, under seeded filters" {
    assert_answers_equal_a_recount
    assert_no_rows "
        SELECT recount.wrong_answers(selection(
                   since => current_date - 60 - (70 * random())::integer,
                   until => current_date - (60 * random())::integer,
                   partition => CASE i WHEN 1 THEN 'long' END,
                   account => CASE i WHEN 2 THEN 'ice' END,
                   user_name => CASE i WHEN 3 THEN 'sim-cy' END,
                   program => CASE i WHEN 4 THEN 'sim-cfd' END))
        FROM setseed(0.25), generate_series(0, 4) AS i"
}

assert_groups_agree() {
    assert_no_rows "
        SELECT s
        FROM (VALUES (NULL, NULL), (current_date - 100, current_date - 9),
                     (current_date - 85, current_date - 24)) AS dates (since, until)
        CROSS JOIN (VALUES ('ice', NULL), (NULL, 'sim-cfd')) AS named (account, program)
        CROSS JOIN selection(since, until, account => account, program => program) AS s
        WHERE NOT recount.group_agrees(s)"
    assert_same_if_common "
        SELECT usage(selection(current_date - 100, current_date - 9, partition => partition),
                     of_library => 'libsimfft.so.3')
        FROM unnest('{NULL, long}'::text[]) AS partition"
}

@test "the sums of accounts and programs equal a recount, in the backlog and out of it" {
    local half='(SELECT array_agg(stored_id) FROM jobs WHERE job_id % 2 = 0) AS half (ids)'
    assert_groups_agree
    sql 'SELECT store.clear_group_backlog()'
    assert_groups_agree
    sql "SELECT store.sum_by_group(ids, -1), store.clear_group_backlog(), store.sum_by_group(ids, 1)
         FROM $half"
    assert_groups_agree
}

@test "the recount notices a wrong sum" {
    run -0 sql "BEGIN; UPDATE store.place_amounts SET jobs = jobs + 1 WHERE topic = 'function';
                SELECT recount.wrong_answers(selection()); ROLLBACK"
    assert_contains "$output" 'hotspots of'
}

@test "the command, its CSV, its table and SQL give one answer" {
    local name columns
    for name in "${QUESTIONS[@]}"; do
        siteprof "$name" --since 100d --json >answer
        assert_equal "$(jq -c '.rows | select(length > 0)' answer)" \
            "$(sql "SELECT json_agg(q) FROM $name(selection(since => '$(jq -r .since answer)')) AS q" |
                jq -c .)"
        columns=$(jq -r '.rows[0] | keys_unsorted | join(",")' answer)
        assert_equal "$(siteprof "$name" --csv | sed -n 1p)" "$columns"
        assert_contains "$(siteprof "$name" --since 100d)" "From $(jq .jobs answer) jobs and"
    done
}

@test "a swapped library shows in the trend, as two builds, and with its users" {
    assert_equal "$(rows '[.function, .programs, .users, .trend_pct > 2]' hotspots --limit 1)" \
        '[["fft_execute",2,3,true]]'
    assert_equal "$(rows '.trend[].period' hotspots --limit 1 --since 2w)" \
        "$(rows .period overview --by day --since 2w)"
    siteprof libraries --library libsimfft.so.3 --json >answer
    jq -e '.rows | length == 2 and .[0].last_used < .[1].first_used' answer
    assert_equal "$(rows .user_name usage --library libsimfft.so.3 --by user \
        --build-id "$(jq -r '.rows[1].build_id' answer)" | jq -c sort)" '["sim-ada","sim-bo","sim-cy"]'
    assert_equal "$(rows '.examples[0].id' usage --function pair_force --by job --limit 3)" \
        "$(sql "SELECT json_agg(job_id) FROM (SELECT job_id FROM jobs WHERE program = 'sim-md'
                                              ORDER BY day DESC LIMIT 3) AS newest" | jq -c .)"
}

@test "packages and their versions equal a recount from the jobs' reports" {
    local id
    for id in $(sql "SELECT job_id FROM jobs WHERE program = 'sim-train.py'"); do
        siteprof report "$id" --json
    done >reports
    assert_equal "$(rows '[.package, .version, .jobs, (.core_hours * 100 | round)]' packages | jq -c sort)" \
        "$(jq --slurp -c '[.[].runs[] | .packages[], .interpreter + {name: "Python", cpu_s}]
            | group_by([.name, .version])
            | map([.[0].name, .[0].version, length, (map(.cpu_s) | add / 36 | round)])' reports)"
    assert_equal "$(rows '[.package, .version, .jobs]' packages --by package --package NumPy)" \
        "[[\"numpy\",null,$(jq --slurp length reports)]]"
    assert_equal "$(rows '[.version, .user_name]' packages --by user --package numpy | jq -c sort)" \
        '[["1.26.4","sim-fay"],["2.1.3","sim-fay"]]'
    assert_equal "$(rows .package packages --user sim-ada)" '[]'
}

@test "vectors equal a recount from the jobs' reports, and wide code comes last" {
    local id
    for id in $(sql "SELECT job_id FROM jobs WHERE program = 'sim-md' AND day > current_date - 20"); do
        siteprof report "$id" --json
    done >reports
    assert_equal "$(rows '[.jobs, (.narrow_core_hours * 100 | round), (.bits_128_pct | round), .scalar_pct]' \
        vectors --program sim-md --since "$(sql 'SELECT current_date - 19')")" \
        "$(jq --slurp -c 'map(.runs[0].vectors) | (map(.float_128_s) | add) as $narrow
            | [[length, ($narrow / 36 | round), (100 * $narrow / (map(.cpu_s) | add) | round), 0]]' reports)"
    assert_equal "$(rows '[.program, .narrow_core_hours > 0]' vectors)" \
        '[["sim-climate",true],["sim-md",true],["sim-ocean",false]]'
    assert_equal "$(rows .program vectors --user sim-fay)" '[]'
}

@test "imbalance, MPI calls, advice and scaling name what the story holds" {
    assert_equal "$(rows '[.function, .slowest_rank]' imbalance --program sim-md --limit 1)" \
        '[["pair_force",0]]'
    assert_equal "$(rows '[.call, .caller]' mpi --program sim-md)" '[["MPI_Send","reverse_comm"]]'
    assert_equal "$(rows '[.user_name, .program]' advice --finding reference-blas)" \
        '[["sim-eli","sim-qchem"]]'
    assert_equal "$(rows '[.ranks, .scales] | select(.[0] < 8 or .[0] > 32)' scaling --limit 1)" \
        '[[2,true],[4,true],[64,false]]'
}

@test "the other shapes have their own findings, and sleeping ranks their report's share of MPI" {
    assert_equal "$(rows '"\(.program) \(.finding)"' advice --user sim-fay | jq -c '
        . - (. - ["sim-mesher serial-phase", "sim-seismic thread-imbalance", "sim-dock stragglers"]) | length')" 3
    assert_equal "$(rows '[.call, (.share_pct | round)]' mpi --program sim-mesher)" '[["MPI_Finalize",66]]'
    assert_equal "$(rows '.share_pct * 100 | round' mpi --program sim-seismic)" '[625]'
}

@test "a slow node's jobs are told of the node, and not to balance their load" {
    local job
    assert_equal "$(rows .program advice --finding rank-imbalance --program sim-cfd)" '[]'
    assert_equal "$(rows .program advice --finding rank-imbalance --program sim-ocean)" '[]'
    job=$(rows '.examples[0].id' advice --finding slow-node --limit 1 | jq '.[0]')
    assert_contains "$(siteprof report "$job")" 'ranks on sim-n07 compute longer'
}

@test "the slow node is found, and no other" {
    assert_equal "$(rows 'select(.verdict != "fine") | [.node, .verdict, (.ratio * 20 | round)]' nodes)" \
        '[["sim-n07","slow",25]]'
}

@test "the digest names the regressions, the slow node and the advice, or says nothing" {
    local gain
    run -0 siteprof digest --since 23d
    assert_contains "$output" "jobs from $(date -ud '23 days ago' +%F) to $(date -ud yesterday +%F)"
    assert_contains "$output" "$(rows .jobs overview --by all --since 23d --until 1d | jq '.[0]') jobs used"
    assert_contains "$output" '- New: sim-cfd on 16 ranks is'
    assert_contains "$output" 'Suspect: library libsimfft.so.3'
    assert_contains "$(siteprof digest)" 'sim-n07 takes 1.2'
    gain=$(siteprof advice --since 23d --until 1d | awk 'NR == 2 { print $4 }')
    assert_contains "$output" "- $gain core-hours: sim-"
    (($(wc -l <<<"$output") <= 40 && $(wc -L <<<"$output") <= 80))

    run -0 siteprof digest --user sim-ada
    assert_contains "$output" "sim-ada from $(date -ud '7 days ago' +%F) to"
    assert_contains "$output" 'sim-ocean on 16 ranks is'
    run -1 grep -E 'sim-(bo|cy|dee|eli|cfd)|Suspect' <<<"$output"
    assert_equal "$(siteprof digest --if-any --user nobody)" ''
    assert_contains "$(siteprof digest --user nobody)" 'No job was profiled.'
    run -1 siteprof digest --if-any --user sim-nobody
    run -2 siteprof digest --since today
}

@test "the digest leads with a regression that was found this week, however long ago it began" {
    sql "UPDATE store.changes SET listed_at = now() - interval '9 days' WHERE program <> 'sim-climate'"
    run -0 siteprof digest
    assert_contains "$output" $'Open regressions\n  - New: sim-climate'
    assert_equal "$(grep -c 'New:' <<<"$output") $(grep -c '% slower' <<<"$output")" \
        "1 $(rows .id regressions | jq length)"
}

@test "examples are jobs that pass the filters" {
    local name
    for name in "${QUESTIONS[@]}"; do
        assert_equal "$name $(sql "
            SELECT bool_and(account = 'ice' AND j.day <= current_date - 20)
            FROM $name(selection(account => 'ice', until => current_date - 20)) AS q,
                 json_array_elements(q.examples) AS example
            JOIN jobs AS j ON stored_id = (example ->> 'stored_id')::bigint")" "$name t"
    done
    assert_equal "$(rows '.examples | length' hotspots --limit 1)" '[3]'
}

@test "a limit says that there is more, and keeps the latest periods" {
    get '/api/v1/questions/overview?by=month&limit=1'
    assert_answer '[.more, .rows[].period == .until[:8] + "01"]' '[true,true]'
    get '/api/v1/questions/programs?limit=9&since=now-200days'
    assert_answer '[.more, .jobs == ([.rows[].jobs] | add)]' '[false,true]'
    get '/api/v1/questions/hotspots?program=none'
    assert_answer '[.jobs, .since, .rows]' '[0,null,[]]'
    assert_contains "$(siteprof hotspots --cluster elsewhere)" 'No profiled jobs match'
    assert_contains "$(siteprof hotspots --cluster all --user 60004)" pair_force
}

@test "bad questions are refused with the cause" {
    get /api/v1/questions/weather
    assert_refused 404 "no question 'weather'"
    get '/api/v1/questions/hotspots?since=2026-02-30'
    assert_refused 400 'since must be a date'
    get '/api/v1/questions/hotspots?since=today&until=3d'
    assert_refused 400 'is after until'
    get '/api/v1/questions/hotspots?by=user'
    assert_refused 400 "unknown parameter 'by'"
    get '/api/v1/questions/imbalance?by=node'
    assert_refused 400 'run|program|user'
    run -2 siteprof hotspots --since soon
    assert_contains "$output" "not 'soon'"
    run -2 siteprof imbalance --by node
    run -2 siteprof programs --json --csv
    run -2 siteprof programs --user ''
    run -1 siteprof usage
    assert_contains "$output" 'name a function or a library'
}

@test "the SQL functions, OpenAPI, the manual and the pages have the questions of the table" {
    local place
    for place in sql openapi manual pages; do
        "$BUILD/tests/server/list-questions" | "$BATS_TEST_DIRNAME/definitions.py" "$place"
    done
}

@test "every choice in the table of questions is one that its function knows" {
    local target
    "$BUILD/tests/server/list-questions" | jq -r '
        .questions | to_entries[] | .key as $question | .value[] | select(.value | contains("|"))
        | "\($question)?\(.name)=\(.value | split("|")[])"' >targets
    grep -qx 'overview?by=month' targets
    while read -r target; do
        get "/api/v1/questions/${target/#usage?/usage?library=libc.so.6\&}"
        assert_status 200
    done <targets
}

@test "a reader's role may ask and read once allowed, and never write" {
    local name
    sql 'CREATE ROLE grafana LOGIN'
    run -3 sql 'SELECT * FROM hotspots()' --username=grafana
    assert_contains "$output" 'permission denied'
    sql "CALL store.allow_reading('grafana')"
    for name in "${QUESTIONS[@]}"; do
        assert_equal "$(sql "SELECT * FROM $name()" --username=grafana)" "$(sql "SELECT * FROM $name()")"
    done
    assert_equal "$(sql 'SELECT count(*) FROM jobs' --username=grafana)" "$(count_jobs)"
    run -3 sql 'DELETE FROM jobs' --username=grafana
    run -3 sql 'SELECT FROM store.uploads' --username=grafana
    assert_contains "$output" 'permission denied'
}
