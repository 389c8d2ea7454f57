#!/usr/bin/env bats
# The command takes ids as Slurm prints them, and an array's id gives one report over its tasks.

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

programs_of() {
    siteprof report "$@" --json | jq -c '[.runs[].program]'
}

# task NUMBER SECONDS [NAME=VALUE]...   Of the array 500.
task() {
    upload job_id=$((501 + $1)) array_job_id=500 array_task_id="$1" seconds="$2" node="n$1" \
        start_us="${START_S}000000" end_us="$((START_S + $2))000000" "${@:3}"
}

@test "steps, tasks and components are named as Slurm prints them" {
    upload job_id=123 step_id=0 program=first seconds=3
    upload job_id=123 step_id="$BATCH_STEP" program=script seconds=3
    upload job_id=124 step_id=2 program=partner
    task 4 2 step_id=0 program=zero
    task 4 1 step_id=1 program=one
    assert_equal "$(programs_of 123.0) $(programs_of 123.batch)" '["first"] ["script"]'
    assert_equal "$(programs_of 500_4.1) $(programs_of 500_4.0 --step 0)" '["one"] ["zero"]'
    assert_equal "$(programs_of 123+1) $(programs_of 123+1.2) $(programs_of 123.0+1)" \
        '["partner"] ["partner"] ["first"]'
    assert_equal "$(siteprof export 500_4.1 --format folded)" 'one;main;solve 1000000'
    assert_equal "$(siteprof compare 500_4.1 123.0 --json | jq .difference_s)" 2
    run -2 siteprof report 123.0 --step 1
    assert_contains "$output" 'name different steps'
    for id in 123. 123+ 123_4+1 123.zero 4294967295+1; do
        run -1 siteprof report "$id"
        assert_contains "$output" 'is neither a job id'
    done
}

@test "--user takes a uid, and --check fails for a user that does not exist" {
    upload job_id=1 uid=4242 user=elsewhere
    upload job_id=2 uid=4243
    assert_equal "$(siteprof jobs --user 4242 --json | jq -c '[.rows[].id]')" '[1]'
    eventually 30 all_is_rolled_up
    run -1 siteprof regressions --check --user no-such-user
    assert_contains "$output" "there is no user 'no-such-user'"
    run -1 siteprof regressions --check --user 54321
    run -0 siteprof regressions --check --user nobody
    run -0 siteprof regressions --check --user elsewhere
}

@test "--check fails for a name that no job has, and not for a quiet week" {
    local filter
    upload program=ocean
    sql "UPDATE store.jobs SET account = 'sea', partition = 'long', rollup_due = true"
    eventually 30 all_is_rolled_up
    for filter in cluster partition account program; do
        run -1 siteprof regressions --check "--$filter" mistyped
        assert_contains "$output" "has the $filter 'mistyped', so nothing was checked"
    done
    run -0 siteprof regressions --check --until 2001-01-01 --cluster sandbox --partition long \
        --account sea --program ocean
}

@test "an array's report has the spread of its completed tasks, the outliers and the failures" {
    task 0 100 && task 1 102 && task 2 98 && task 3 104 && task 4 101
    task 5 300 function=retry
    task 6 7 wait_status=256
    task 7 20 final=0
    task 8 250 final=0
    get /api/v1/arrays/500
    assert_answer '[.tasks, .tasks_behind, .basis.tasks, .cpu_s, (.states[] | .state, .tasks)]' \
        '[9,0,6,1082,"COMPLETED",6,"RUNNING",2,"FAILED",1]'
    assert_answer '.spread.elapsed_s | [.min, .median, .max, .min_task, .max_task]' '[98,101.5,300,2,5]'
    assert_answer '[.functions[] | .name, .share_pct, (.self_s | .min, .median, .max)]' \
        '["solve",62.7329,0,100.5,104,"retry",37.2671,0,0,300]'
    assert_answer '[.outliers[] | .task, .state, .node, .function]' \
        '[5,"COMPLETED","n5","retry",8,"RUNNING","n8","solve"]'
    assert_answer '[.failed[] | .task, .state]' '[6,"FAILED"]'
    run -0 siteprof report 500
    assert_contains "$output" '9 profiled: 6 COMPLETED, 2 RUNNING, 1 FAILED'
    [[ $output =~ 5\ +300\ s\ +\+195.6\ +COMPLETED\ +n5\ +retry ]]
    assert_equal "$(siteprof report '500_[9-20%2]')" "$output"
}

@test "a completed task whose last profile has not come does not pass for a quick one" {
    task 0 100 && task 1 102 && task 2 98 && task 3 104
    task 4 20 final=0
    sql "UPDATE store.jobs SET final_state = 'COMPLETED'"
    get /api/v1/arrays/500
    assert_answer '[.tasks, .tasks_behind, .basis.tasks, .spread.elapsed_s.min, .outlier_count]' \
        '[5,1,4,98,0]'
}

@test "an array's id has all its tasks merged again, even without the task of that id" {
    task 0 10 && task 1 10 && task 2 10
    eventually 30 all_is_rolled_up
    sql "UPDATE store.runs SET program = 'old'"
    run -0 siteprof remerge 500
    assert_equal "$output" 'The server is merging 3 tasks of the array again.'
    eventually 30 prints 0 sql "SELECT count(*) FROM runs WHERE program = 'old'"
    task 7 10 job_id=500
    sql "DELETE FROM store.uploads WHERE node = 'n1'"
    run -0 siteprof remerge '500_[0-7]'
    assert_contains "$output" $'3 tasks of the array again.\nIt leaves out 1 task whose'
    assert_equal "$(siteprof remerge 500_7)" 'Job 500_7 is merged again.'
    run -1 siteprof remerge 499
    assert_contains "$output" 'no profile of job 499'
}

@test "staff's tables name a task as Slurm does" {
    task 4 10
    eventually 30 all_is_rolled_up
    assert_contains "$(siteprof programs)" ' 500_4'
    assert_equal "$(siteprof programs --json | jq -c '.rows[].examples[] | [.id, .array_task_id]')" \
        '[505,4]'
}

@test "an outlier's time outside its runs is not blamed on their functions" {
    task 0 100 && task 1 102 && task 2 98 && task 3 104 && task 4 101 && task 5 10
    eventually 30 all_is_rolled_up
    sql 'UPDATE store.jobs SET elapsed_s = 400 WHERE array_task_id = 3'
    get /api/v1/arrays/500
    assert_answer '[.outliers[] | .task, .function]' '[3,null,5,"solve"]'
}

@test "an array has a report while all its tasks run, and its id's JSON stays the last task's" {
    task 0 10 final=0
    run -0 siteprof report 500
    assert_contains "$output" 'No task has completed'
    assert_contains "$output" 'Too few tasks'
    task 1 20 job_id=500 program=last
    siteprof report 500 --json >answer
    assert_answer '[.job.array_task_id, .runs[0].program, .array.tasks]' '[1,"last",2]'
    assert_contains "$(siteprof report 500_1)" last
}

@test "an array counts a task's last attempt, and no earlier array with its id" {
    task 0 50 && task 1 50 && task 2 50
    START_S=$((START_S + 9000000))
    task 0 10
    task 1 5 wait_status=9
    START_S=$((START_S + 100))
    task 1 12 restart_count=1
    get /api/v1/arrays/500
    assert_answer '[.tasks, .cpu_s, .failed]' '[2,22,[]]'
}
