#!/usr/bin/env bats
# Series of simulated runs in the real daemon: what is listed, for whom, and after which arrivals.
# tests/run: computes, 25 s

load ../server/server
load series

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

# runs FIRST LAST SECONDS [NAME=VALUE]...   Uploads the jobs with these ids, which lie an hour apart.
runs() {
    local id
    for id in $(seq "$1" $(($1 < $2 ? 1 : -1)) "$2"); do
        upload job_id="$id" start_us="$((START_S + id * 3600))000000" seconds="$3" tag=nightly \
            function=solve@libsolve.so build=old "${@:4}"
    done
}

as_owner() {
    "${@:2}" uid="$(id -u "$1")" user="$1"
}

# assert_rows QUESTION JQ_FILTER COMPACT_JSON   The filter is for one row.
assert_rows() {
    sql 'UPDATE store.jobs SET merge_due = now() WHERE merge_due > now()'
    eventually 60 all_is_examined
    get "/api/v1/questions/$1"
    assert_answer ".rows | map($2)" "$3"
}

@test "the simulated site's story is told by the command, the API and SQL alike" {
    "$BUILD/demo/history"
    assert_rows 'regressions?state=all' '[.state, .program, .function, .cause] | join(" ")' \
        "$(jq --raw-input . <<'END' | jq --slurp --compact-output .
open sim-climate fft_execute library libsimfft.so.3
open sim-ocean fft_execute library libsimfft.so.3
improvement sim-qchem dgemm_ library libblas.so.3
open sim-ocean fft_execute library libsimfft.so.3
gone sim-md build_neighbors program sim-md
open sim-cfd assemble_fluxes program sim-cfd
END
        )"
    assert_equal "$(siteprof regressions --state all --json | jq .rows)" "$(jq .rows answer)"
    assert_equal "$(sql "SELECT id, extra_core_hours FROM regressions(in_state => 'all')")" \
        "$(jq -r '.rows[] | "\(.id)|\(.extra_core_hours)"' answer)"
    assert_rows site-events '[.cause, .series, .programs, .users]' \
        '[["library libsimfft.so.3",3,["sim-climate","sim-ocean"],["sim-ada","sim-bo","sim-cy"]]]'
    assert_rows 'regressions?user=sim-ada' '[.users, [.changed[].kind]]' \
        '[[["sim-ada"],["library","module"]]]'
    assert_rows 'regressions?until=60d' .id '[]'
    run -3 siteprof regressions --check
    assert_contains "$output" 'library libsimfft.so.3 +1'
    assert_contains "$(siteprof site-events)" 'sim-ada,sim-bo,sim-cy'
    assert_equal "$(siteprof regressions --csv | wc -l)" 5
}

@test "a regression is measured, acknowledged and gone, whatever order two daemons hear it in" {
    start_second
    SITEPROF_URL=$SECOND_URL runs 16 12 150 build=new
    runs 10 6 100
    assert_rows regressions '[.job_before, .job_after]' '[[10,12]]'
    local id series
    read -r id series < <(jq -r '.rows[0] | "\(.id) \(.series)"' answer)
    siteprof acknowledge "$id" --note "it's known"
    siteprof regressions --check

    SITEPROF_URL=$SECOND_URL runs 11 11 150 build=new
    runs 5 5 100
    runs 17 17 150 sequence=1 function=solve@libsolve.so build=new
    runs 17 17 150 sequence=2 function=solve@libsolve.so build=new
    assert_rows 'regressions?state=acknowledged' \
        '[.id, .since, .before_s, .after_s, .change_pct, .runs, .extra_core_hours, .note]' \
        "[[$id,$((START_S + 11 * 3600)),100,150,50,7,0.097222,\"it's known\"]]"
    assert_rows "series?series=$series&limit=9" '"\(.job_id):\(.level_s)"' \
        '["9:100","10:100","11:150","12:150","13:150","14:150","15:150","16:150","17:150"]'
    siteprof acknowledge "$id" --undo
    run -3 siteprof regressions --check

    runs 18 21 100
    assert_rows 'regressions?state=all' '[.id, .state, .gone_at, .runs]' \
        "[[$id,\"gone\",$((START_S + 18 * 3600)),7]]"
    run -1 siteprof acknowledge 999999
    assert_contains "$output" 'there is no regression 999999'
}

@test "a run is not called usual during an open regression, and a second note joins the first" {
    local id
    runs 1 4 100
    runs 5 14 117 build=new
    assert_rows regressions .change_pct '[17]'
    id=$(jq '.rows[0].id' answer)
    assert_contains "$(siteprof report 14)" '17% slower than its 4 runs before an open regression'
    assert_contains "$(siteprof report 5)" '17% slower than its previous 4 runs'

    siteprof acknowledge "$id" --note 'ticket 1'
    siteprof acknowledge "$id"
    siteprof acknowledge "$id" --note 'vendor asked'
    siteprof acknowledge "$id" --note 'vendor asked'
    assert_rows 'regressions?state=all' .note "[\"ticket 1; $(id -un): vendor asked\"]"
    assert_contains "$(siteprof regressions --state all)" 'ticket 1'
    assert_contains "$(siteprof report 14)" 'In line with its previous 13 runs'
}

@test "a long series gives the same changes in pieces and out of order as in one go" {
    local piece changes='SELECT since_us, found_us, after_s, gone_us, listed FROM store.changes ORDER BY 1'
    runs 1 1 100
    assert_rows regressions .id '[]'
    for piece in 2 0 3 1; do
        sql "WITH new AS (
                 INSERT INTO store.series_points
                 SELECT stored_id, start_us + n, uid, 100 + 30 * (n / 130 % 3) + n * 7 % 5, elapsed_s,
                        run, ranks, series, workload, setup, nodes, '{}', '{}'
                 FROM (SELECT * FROM store.series_points ORDER BY start_us LIMIT 1) AS first,
                      generate_series(1, 1200) AS n
                 WHERE n / 47 % 4 = $piece
                 RETURNING series, start_us)
             INSERT INTO store.series_due (series, since_us)
             SELECT series, min(start_us) FROM new GROUP BY series"
        eventually 60 all_is_examined
    done
    sql "$changes" >in_pieces
    assert_equal "$(wc -l <in_pieces)" 9
    sql 'BEGIN; DELETE FROM store.changes;
         INSERT INTO store.series_due (series, since_us) SELECT min(series), 0 FROM store.series_points;
         COMMIT'
    eventually 60 all_is_examined
    assert_equal "$(sql "$changes")" "$(<in_pieces)"
}

@test "a user learns nothing of the others in a shared series, and a deleted one leaves no trace" {
    require_root
    as_owner daemon runs 1 7 100 modules=secret/1 node=hidden
    as_owner daemon runs 8 12 150 modules=secret/2 node=hidden build=new
    as_owner nobody runs 13 13 150 build=new
    assert_rows regressions '[.users, .runs, [.changed[].name]]' \
        '[[["daemon","nobody"],6,["libsolve.so","secret"]]]'
    local id series
    read -r id series < <(jq -r '.rows[0] | "\(.id) \(.series)"' answer)
    siteprof acknowledge "$id" --note 'ask daemon'

    AS=nobody assert_rows 'regressions?state=all' '[.users, .runs, .function, .cause, .job_before]' \
        '[[["nobody"],1,"solve","library libsolve.so",null]]'
    assert_answer '.rows[0].since' $((START_S + 13 * 3600))
    assert_equal "$(grep -c -e daemon -e secret -e hidden -e root answer)" 0
    AS=nobody assert_rows 'regressions?state=all&user=daemon' .id '[]'
    AS=nobody assert_rows "series?series=$series" .job_id '[13]'
    AS=bin assert_rows 'regressions?state=all' .id '[]'
    AS=nobody get /api/v1/jobs/13
    assert_answer '.runs[0].history' null
    AS=nobody get '/api/v1/compare?a=7&b=13'
    assert_refused 404 'no profile of job 7 that you may read'
    run -1 as_user nobody siteprof acknowledge "$id" --undo
    assert_contains "$output" 'only staff'

    siteprofd delete-user daemon
    assert_rows 'regressions?state=all' .id '[]'
    assert_equal "$(pg_dump --data-only | grep -c -e secret -e hidden)" 0
}

@test "two users' own programs of one name are no regression, nor are runs that were cut short" {
    runs 1 6 100 function=solve uid=1001
    runs 7 11 150 function=solve uid=1002 build=other
    runs 21 26 100 tag=limited
    runs 27 31 150 tag=limited job_state=TIMEOUT
    assert_rows 'regressions?state=all' .id '[]'
    assert_equal "$(sql 'SELECT count(*) FROM store.changes')" 1
}

@test "with no input, a slowdown counts in one folder, and only if the software changed with it" {
    local unseen=(tag= input= build= content=old)
    runs 1 4 100 "${unseen[@]}" folder=/small
    runs 5 8 150 "${unseen[@]}" folder=/big content=new
    runs 9 12 150 "${unseen[@]}" folder=/small node=other
    runs 13 16 250 "${unseen[@]}" folder=/big content=newer
    assert_rows 'regressions?state=all' '[.job_before, .job_after, .cause]' \
        '[[8,13,"library libsolve.so"]]'
    get /api/v1/jobs/9
    assert_answer '.runs[0].history' null
    get /api/v1/jobs/13
    assert_answer '.runs[0].history.verdict' '"slower"'
}

@test "migrate takes back what 0.2.0 listed with no input and no suspect, and keeps the rest" {
    local kept
    runs 1 4 100 tag= input=
    runs 5 8 150 tag= input=
    runs 11 14 100 tag= input= program=known
    runs 15 18 160 tag= input= program=known
    runs 21 24 100 tag= input=mesh
    runs 25 28 170 tag= input=mesh
    assert_rows regressions .job_after '[25]'
    kept=$(jq '.rows[0].id' answer)

    # This is the schema before, with all three listed as it did.
    siteprof sandbox stop "$SANDBOX" siteprofd
    sql "UPDATE store.changes SET listed = true, acknowledged_at = CASE program WHEN 'known' THEN now() END;
         DELETE FROM store.change_hits;
         INSERT INTO store.change_hits SELECT hit.* FROM store.changes AS c, store.hits_of(c) AS hit;
         ALTER TABLE store.changes DROP same_work, DROP other_software;
         DELETE FROM store.migrations WHERE version >= 7"
    assert_equal "$(sql 'SELECT count(*) FROM regressions() WHERE job_after = 5')" 1
    siteprofd migrate
    assert_equal "$(sql 'SELECT count(*) FROM regressions() WHERE job_after = 5')" 0
    siteprof sandbox start "$SANDBOX" siteprofd
    assert_rows 'regressions?state=all' "[.job_after, .state, .id == $kept]" \
        '[[25,"open",true],[15,"acknowledged",false]]'
}

@test "a build is one row of libraries by whichever path, and nobody is shown another's path" {
    require_root
    local id
    runs 1 1 3600 function=solve@/lib/libsolve.so build= content=old
    runs 1 1 3600 function=solve@/usr/lib/libsolve.so build= content=old step_id=1 program=other
    as_owner nobody runs 2 2 3600 function=solve@/home/libcopy.so build= content=old
    runs 3 3 3600 function=solve@/lib/libsolve.so build= content=new
    assert_rows regressions .id '[]'
    eventually 60 all_is_rolled_up
    assert_rows 'libraries?limit=2' '[.path, .core_hours, .jobs, .programs, .users]' \
        '[["/lib/libsolve.so",3,2,2,2],["/lib/libsolve.so",1,1,1,1]]'
    id=$(jq -r '.rows[1].build_id' answer)
    assert_contains "$(siteprof libraries)" " ${id:0:16} "
    assert_rows "usage?library=libsolve.so&build_id=$id" '.examples[].id' '[3]'
    AS=nobody assert_rows 'libraries?limit=1' '[.path, .core_hours]' '[["/home/libcopy.so",1]]'
}

@test "waits at no known place are never blamed, and listed only if something changed with them" {
    runs 1 5 100
    runs 6 9 100 stolen=50
    runs 21 25 100 tag=rebuilt
    runs 26 29 100 tag=rebuilt stolen=50 build=new
    assert_rows 'regressions?state=all' '[.workload, .change_pct, .function, .cause]' \
        '[["tag:rebuilt",50,null,"library libsolve.so"]]'
    get /api/v1/jobs/6
    assert_answer '.runs[0].history | [.verdict, .function]' '["slower",null]'
}

@test "a report names the function that moved even if the latest runs were as slow" {
    runs 1 9 100
    runs 10 13 200
    eventually 60 all_is_examined
    runs 14 14 200
    eventually 60 all_is_examined
    get /api/v1/jobs/14
    assert_answer '.runs[0].history | [.verdict, .function, .function_before_s]' '["slower","solve",100]'
}

@test "a report tells how a run stands against earlier ones, and the API compares two" {
    runs 1 4 100
    runs 5 5 150 build=new
    eventually 60 all_is_examined
    get /api/v1/jobs/3
    assert_answer '.runs[0].history' null
    assert_contains "$(siteprof report 4)" 'History   In line with its previous 3 runs'
    get /api/v1/jobs/5
    assert_answer '.runs[0].history | [.runs, .verdict, .change_pct, .function, .function_s]' \
        '[4,"slower",50,"solve",150]'
    "$ROOT/tests/schema/validate.js" answer

    get '/api/v1/compare?a=4&b=5'
    assert_answer '[.comparable, .difference_s, .rows[0].error_s, .differs[].name]' \
        '[true,50,3.099,"libsolve.so"]'
    assert_equal "$(siteprof compare 4 5 --json | jq .)" "$(jq . answer)"
    get '/api/v1/compare?a=4'
    assert_refused 400 'name two jobs'
    get '/api/v1/questions/series'
    assert_refused 400 'name a series'
}

@test "a regression goes with the runs before it when retention drops their month" {
    sql "CALL store.add_month('2023-11-01')"
    runs 1 5 100
    runs 401 404 150
    assert_rows regressions .runs '[4]'
    eventually 60 all_is_rolled_up
    sql "UPDATE store.jobs SET changed_at = now() - interval '400 days' WHERE job_id <= 5"
    start_second 'keep_jobs_days = 365'
    eventually 60 prints 4 sql 'SELECT count(*) FROM store.series_points'
    assert_rows 'regressions?state=all' .id '[]'
}

@test "a series that cannot be examined holds up no other, and is examined when it can be" {
    sql 'ALTER TABLE store.changes ADD CONSTRAINT refuse CHECK (after_s < 2.5)'
    runs 1 8 1 program=first
    runs 9 12 3 program=first
    runs 21 28 1 program=second
    runs 29 32 2 program=second
    eventually 60 prints 1 sql 'SELECT count(*) FROM store.changes'
    eventually 60 grep -q 'cannot look for regressions now.*refuse' "$SANDBOX/log/siteprofd.log"

    sql 'ALTER TABLE store.changes DROP CONSTRAINT refuse'
    eventually 60 all_is_examined
    assert_equal "$(sql 'SELECT round(after_s) FROM store.changes ORDER BY 1' | xargs)" '2 3'
}
