#!/usr/bin/env bats
# The questions' sums as jobs change and go, and whose jobs an answer covers.

load questions

setup_file() { questions_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

# Spares the pause in which Slurm could name the account.
roll_up() {
    sql "UPDATE store.jobs SET changed_at = changed_at - interval '1 minute'"
    eventually 60 all_is_rolled_up
}

# upload_pair JOB NODE SECONDS NODE SECONDS   Two ranks of one run, which compute for so long.
upload_pair() {
    upload job_id="$1" step_nodes=2 step_tasks=2 node="$2" seconds="$3"
    upload job_id="$1" step_nodes=2 step_tasks=2 node="$4" seconds=$(($5 / 2)) first_rank=1
}

@test "sums follow a new merge and a late account, and count a job of two programs once" {
    upload job_id=1 sequence=1 function=early
    upload job_id=2 seconds=36
    upload job_id=2 seconds=18 step_id=1 program=tide
    roll_up
    upload job_id=1 sequence=2 seconds=36
    slurm_says 'job_id = 2' ocean long
    roll_up
    assert_equal "$(rows '[.function, .library, .core_hours, .jobs]' hotspots)" \
        '[["solve","wave",0.02,2],["solve","tide",0.005,1]]'
    assert_equal "$(rows '[.jobs, .runs]' overview --partition long --account ocean)" '[[1,2]]'
    assert_equal "$(rows . usage --function early)" '[]'
    assert_answers_equal_a_recount
    assert_answers_equal_a_recount "account => 'ocean', until => '2023-11-20'"
}

@test "a job that cannot be counted holds up no other, and is counted once when it can be" {
    local job stored due='SELECT job_id FROM store.jobs WHERE rollup_due OR merge_due IS NOT NULL'
    sql "ALTER TABLE store.owners ADD CONSTRAINT refuse CHECK (program <> 'p2')"
    for job in 1 2 3; do
        upload job_id="$job" program="p$job"
        get "/api/v1/jobs/$job"
    done
    sql "UPDATE store.jobs SET changed_at = changed_at - interval '1 minute'"
    eventually 60 prints 2 sql "$due"
    assert_equal "$(rows .jobs overview)" '[2]'
    stored=$(sql "SELECT stored_id FROM store.jobs WHERE rollup_retry > now()")
    grep -q "cannot count stored job $stored for the questions.*refuse" "$SANDBOX/log/siteprofd.log"

    sql 'ALTER TABLE store.owners DROP CONSTRAINT refuse; UPDATE store.jobs SET rollup_retry = now()'
    assert_rollups_equal_a_recount
    assert_equal "$(rows .jobs overview)" '[3]'
}

@test "a function that two programs of a job share counts the job once" {
    upload function='fft@libfft.so'
    upload function='fft@libfft.so' step_id=1 program=tide
    roll_up
    assert_equal "$(rows '[.jobs, .programs]' hotspots)" '[[1,2]]'
    assert_equal "$(rows .jobs hotspots --user ada --until 2023-11-20)" '[1]'
    assert_equal "$(rows .jobs hotspots --program wave)" '[1]'
    assert_equal "$(rows .jobs usage --function fft)$(rows .jobs usage --function fft --by user)" '[1,1][1]'
    assert_same_if_common "SELECT usage(per => per, of_function => 'fft') FROM unnest('{program, user}'::text[]) AS per"
}

@test "an account's and a program's sums follow a job that moves, and a long backlog is cleared" {
    upload job_id=1 sequence=1 function=early
    upload job_id=2 function='fft@libfft.so'
    upload job_id=2 function='fft@libfft.so' step_id=1 program=tide
    slurm_says true ocean long
    roll_up
    sql 'SELECT store.clear_group_backlog()'
    upload job_id=1 sequence=2
    slurm_says 'job_id = 2' ice long
    roll_up
    assert_equal "$(rows '[.function, .jobs]' hotspots --account ocean)" '[["solve",1]]'
    assert_equal "$(rows '[.function, .jobs]' hotspots --account ice)" '[["fft",1]]'

    sql "SELECT setval('store.group_backlog_entry_seq', max(entry) + 5000) FROM store.group_backlog"
    upload job_id=3
    roll_up
    assert_equal "$(sql 'SELECT count(*) FROM store.group_backlog')" 0
    assert_answers_equal_a_recount "account => 'ocean'"
    assert_answers_equal_a_recount "account => 'ice'"
    assert_equal "$(rows '[.function, .jobs]' hotspots --program tide)" '[["fft",1]]'
}

@test "a rank that is slow by its own work is not blamed on its node" {
    local job
    for job in 1 2 3 4 5 6; do
        upload_pair "$job" first 20 "peer$job" 10
    done
    upload_pair 7 peer1 20 first 10
    for job in 11 12 13; do
        upload_pair "$job" worn 20 "peer$job" 10
        upload_pair "1$job" "peer$job" 10 worn 20
    done
    for job in 21 22 23 24 25; do
        upload_pair "$job" sound 10 patchy $((job < 25 ? 20 : 10))
    done
    roll_up
    assert_equal "$(rows 'select(.verdict != "unknown") | [.node, .verdict]' nodes --limit 99)" \
        '[["worn","slow"],["patchy","unclear"],["first","unclear"],["sound","fine"]]'
    assert_equal "$(rows 'select(.node == "peer1") | .verdict' nodes --limit 99)" '["unknown"]'
}

@test "quality tells of missing ranks and of time without a name" {
    upload job_id=1 step_nodes=2 step_tasks=2 seconds=1
    upload job_id=2 function=wave+0x40 seconds=2
    roll_up
    assert_equal "$(rows '[.jobs, .incomplete_jobs, .ranks, .ranks_missing, .unnamed_pct]' quality)" \
        '[[2,1,3,1,50]]'
}

@test "names stay text in a table and in CSV" {
    upload program='=cmd|calc' function=$'-2+3"\e[2J' user='@ada'
    roll_up
    assert_contains "$(siteprof hotspots --csv)" $'\n'"\"'-2+3\"\"?[2J\",\"'=cmd|calc\","
    refute_contains "$(siteprof hotspots)" $'\e'
    assert_equal "$(rows .jobs programs --program '=cmd|calc' --user @ada)" '[1]'
    assert_equal "$(rows .jobs programs --account "'),(\"\\")" '[]'
}

@test "answers cover the asker's uid and accounts, whatever the names say" {
    local role
    require_root
    upload job_id=1 uid="$(id -u nobody)" user=nobody function=of_nobody
    upload job_id=2 uid="$(id -u daemon)" user=nobody function=of_daemon seconds=2
    upload job_id=3 uid="$(id -u daemon)" user=daemon function=of_ocean seconds=3
    slurm_says 'job_id = 3' ocean long
    roll_up
    start_second 'staff = sys' 'managers = ocean:bin'
    export SITEPROF_URL=$SECOND_URL
    for role in 'nobody user ["of_nobody"]' 'daemon user ["of_ocean","of_daemon"]' \
        'bin manager ["of_ocean"]' 'sys staff ["of_ocean","of_daemon","of_nobody"]' 'man user []'; do
        read -r AS kind functions <<<"$role"
        get /api/v1/me
        assert_answer '[.user, .role]' "[\"$AS\",\"$kind\"]"
        get /api/v1/questions/hotspots
        assert_answer '[[.rows[].function], .jobs == (.rows | length)]' "[$functions,true]"
    done
    for role in "${QUESTIONS[@]}" 'usage?function=of_daemon&by=job'; do
        AS='man' get "/api/v1/questions/$role"
        assert_answer '[.jobs, .rows]' '[0,[]]'
    done
    for role in nobody bin; do
        AS=$role get '/api/v1/questions/hotspots?program=wave'
        assert_answer '[.jobs, (.rows | length)]' '[1,1]'
    done
    AS=nobody get '/api/v1/questions/hotspots?account=ocean'
    assert_answer '[.jobs, .rows]' '[0,[]]'
    AS=nobody get '/api/v1/questions/usage?function=of_daemon&user=nobody'
    assert_answer .rows '[]'
    AS=bin get /api/v1/me
    assert_answer .accounts "[{\"cluster\":\"$CLUSTER\",\"account\":\"ocean\"}]"
}

@test "delete-user takes a user out of every answer, with the names that only they had" {
    upload job_id=1 uid=1001 user=forgetme function=secret_idea step_tasks=2 node_tasks=2 seconds=9
    upload job_id=2 uid=1002 user=bob step_tasks=2 node_tasks=2
    roll_up
    siteprofd delete-user forgetme
    assert_equal "$(rows '[.function, .users]' hotspots)" '[["solve",1],["MPI_Barrier",1]]'
    assert_equal "$(sql "SELECT count(*) FROM store.items WHERE 'secret_idea' = ANY (names)")" 0
    assert_answers_equal_a_recount
    assert_equal "$(rows '[.function, .jobs]' hotspots --program wave)" '[["solve",1],["MPI_Barrier",1]]'
    siteprofd delete-user bob
    assert_equal "$(sql 'SELECT 1 FROM store.group_totals UNION SELECT 1 FROM store.group_amounts
                         UNION SELECT 1 FROM store.group_backlog')" ''
}

@test "a function of under a millisecond is in the daily totals, also after another user is deleted" {
    upload job_id=1 uid=1001 user=forgetme
    upload job_id=2 uid=1002 user=bob sequence=1 function=brief seconds=0.0002
    roll_up
    assert_equal "$(sql "SELECT cpu_s FROM function_days WHERE function = 'brief'")" 0.0002
    siteprofd delete-user forgetme
    upload job_id=2 uid=1002 user=bob sequence=2
    roll_up
    assert_rollups_equal_a_recount
}

@test "answers outlive retention, which a resent upload or a failing merge does not upset" {
    local start=(start_us=1579046400000000 end_us=1579046410000000)
    sql "CALL store.add_month('2020-01-01')"
    upload job_id=1 "${start[@]}" seconds=36
    upload job_id=2 seconds=36 # in the default partition
    upload job_id=3 "${start[@]}" seconds=36
    roll_up
    # As if job 3 had had another upload, with which its merge has failed ever since.
    sql "UPDATE store.jobs SET changed_at = now() - interval '400 days';
         UPDATE store.jobs SET changes = changes + 1, merge_attempts = 9, merge_due = 'infinity'
         WHERE job_id = 3"
    start_second 'keep_jobs_days = 365'
    eventually 30 prints t sql "SELECT count(*) = 0 FROM store.jobs WHERE merge_due IS NOT NULL"
    eventually 30 all_is_rolled_up
    kill "$SECOND_PID" && wait "$SECOND_PID"
    start_second 'keep_jobs_days = 365'
    eventually 30 prints 0 count_jobs

    upload job_id=1 "${start[@]}" seconds=36
    assert_answer .stored false
    upload job_id=2 seconds=36
    assert_answer .stored false
    assert_equal "$(rows '[.jobs, .core_hours, .examples]' programs)" '[[3,0.03,[]]]'
    assert_equal "$(rows '[.jobs, .core_hours]' hotspots --program wave)" '[[3,0.03]]'
}
