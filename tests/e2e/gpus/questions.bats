#!/usr/bin/env bats
# GPU-hours and slow GPUs in the staff's questions, over simulated jobs.
# tests/run: waits, 25 s

load ../server/questions

setup_file() { questions_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }

# gpu_job ID [NAME=VALUE]...   A batch job of an hour, with one rank unless given.
gpu_job() {
    JOB=$1 upload step_id="$BATCH_STEP" seconds=3600 "${@:2}"
}

HOURS='[.gpu_hours, .gpu_used_hours, .gpu_lost_hours]'

@test "overview, programs and advice have the GPU-hours used and lost" {
    gpu_job 1 program=train gpus=0.75,0,0,0
    gpu_job 2 program=train gpus=0.25
    gpu_job 3 program=md gpus=1 user=bo uid=1001
    gpu_job 4 program=wave seconds=36000
    assert_answers_equal_a_recount
    assert_equal "$(rows "$HOURS" overview)" '[[6,2,4]]'
    assert_equal "$(rows "$HOURS" overview --by all --user bo)" '[[1,1,0]]'
    assert_equal "$(rows "$HOURS" overview --program wave)" '[[null,null,null]]'
    assert_equal "$(rows '[.program, .gpu_hours]' programs)" '[["wave",null],["train",5],["md",1]]'
    assert_equal "$(rows "[.program] + $HOURS" programs --order gpus --since 2023-11-01 --limit 1)" \
        '[["train",5,1,4]]'
    assert_equal "$(rows "[.finding, .gain_gpu_hours] + $HOURS" advice --order gpus)" \
        '[["gpu-unused",3,4,0.75,3.25],["gpu-starved",0.75,1,0.25,0.75]]'
    assert_contains "$(siteprof overview)" "GPU-h lost"
    refute_contains "$(siteprof overview --program wave)" GPU
    run -3 sql "SELECT FROM programs(order_by => 'tpus')"
    assert_contains "$output" "must be cores or gpus"
}

@test "a job's programs divide its GPU-hours, which follow a new merge and go with their user" {
    gpu_job 1 program=bash seconds=7200 gpus=0.5
    eventually 60 all_is_rolled_up
    assert_equal "$(rows "$HOURS" overview)" '[[2,1,1]]'

    JOB=1 upload step_id=0 program=prepare seconds=3600 node_tasks=2 step_tasks=2 node=n2
    JOB=1 upload step_id=1 program=train seconds=1800 gpus=0.5
    slurm_says true ocean long
    eventually 60 all_is_rolled_up
    assert_equal "$(rows "$HOURS" overview --account ocean)" '[[2,1,1]]'
    assert_equal "$(rows "[.program] + $HOURS" programs --order gpus)" \
        '[["prepare",1.5,0.75,0.75],["train",0.5,0.25,0.25]]'

    sql "SELECT store.delete_user('$CLUSTER', 'ada', NULL)" >/dev/null
    assert_equal "$(sql 'SELECT count(*) FROM store.gpu_facts')" 0
    assert_equal "$(sql 'SELECT sum(held_ms + jobs) FROM store.gpu_totals')" 0
}

@test "a user sees only their own GPU-hours" {
    require_root
    gpu_job 1 program=train gpus=0.5,0
    gpu_job 2 program=md gpus=1 user=nobody uid="$(id -u nobody)"
    eventually 60 all_is_rolled_up
    AS=nobody get /api/v1/questions/overview
    assert_answer "[.rows[] | $HOURS]" '[[1,1,0]]'
    AS=nobody get '/api/v1/questions/programs?order=gpus'
    assert_answer '[.rows[].program]' '["md"]'
    AS=nobody get '/api/v1/questions/advice?order=gpus'
    assert_answer .rows '[]'
}

@test "a GPU is slow if heat holds it down, and unclear if only one program finds its clock low" {
    local id two=(node_tasks=2 step_tasks=2 seconds=50)
    for id in 1 2 3 4 5; do
        gpu_job "1$id" "${two[@]}" node=hot 'gpus=0.9@1400,0.9@1000!'
        gpu_job "2$id" "${two[@]}" node=loaded gpus=0.9@1120,0.9@1400
        gpu_job "3$id" "${two[@]}" node=resting gpus=0.9@1400,0.1@300
    done
    eventually 60 all_is_rolled_up
    assert_equal "$(rows '[.node, .gpu, .verdict, .ratio]' nodes | jq -c '.[]')" \
        '["hot","GPU-sim-1","slow",1.4]
["loaded","GPU-sim-0","unclear",1.25]
["hot","GPU-sim-0","fine",1]
["loaded","GPU-sim-1","fine",1]'
    assert_contains "$(siteprof nodes)" GPU-sim-1
    assert_equal "$(sql 'SELECT count(*) FROM store.nodes()')" 0
}
