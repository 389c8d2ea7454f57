#!/usr/bin/env bats
# Jobs that share an id or a submission stay apart, and the components of a step stay together.
# tests/run: waits, 10 s

load slurm

# Only the backfill scheduler starts heterogeneous jobs.
setup_file() { sandbox_up --slurm-conf SchedulerParameters=batch_sched_delay=0,bf_interval=1; }
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

@test "each component of a heterogeneous job is a job, with its own ranks" {
    cp "$PROGRAMS/endings" ocean
    cp "$PROGRAMS/endings" air
    write_script 'srun ./ocean exit 0.2 : ./air exit 0.2'
    JOB_ID=$(submit_job --profile=lite --output=out --nodelist=n1 --ntasks=2 : --nodelist=n2 --ntasks=1 job.sh)
    wait_for_job "$JOB_ID"
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs[] | .program, .ranks, .ranks_reported)]' '[true,"ocean",2,2]'
    read_report $((JOB_ID + 1))
    assert_report '[.complete, (.runs[] | .program, .ranks, .ranks_reported)]' '[true,"air",1,1]'
    refute_contains "$(<out)" partial
}

@test "a lone srun of a heterogeneous job prints the first component's report" {
    run -0 srun --profile=lite --output=first -N1 printenv SLURM_JOB_ID : --output=second -N1 true
    assert_contains "$output" "siteprof: job $(<first) ="
}

@test "tasks that lose Slurm's variables stay the ranks of one run" {
    run_job --profile=lite --ntasks=2 --wrap "srun env -i $PROGRAMS/endings exit 0.6"
    read_report "$JOB_ID"
    assert_report '[.runs[] | .program, .ranks, .ranks_reported]' '["endings",2,2]'
}

@test "tasks that lose them in a container with its own pids stay ranks too" {
    local enter='unshare --user --map-root-user --pid --fork'
    $enter true 2>/dev/null || skip "cannot make namespaces"
    run_job --profile=lite --ntasks=2 \
        --wrap "srun $enter env -i $PROGRAMS/endings exit 0.6"
    read_report "$JOB_ID"
    assert_report '[.runs[] | .program, .ranks, .ranks_reported]' '["endings",2,2]'
}

@test "--profile on a later component alone holds for all of a step, and sbatch says that it is lost" {
    cp "$PROGRAMS/endings" ocean
    cp "$PROGRAMS/endings" air
    run_job --nodes=2 --wrap 'srun -N1 -n1 ./ocean exit 0.2 : --profile=lite -N1 -n1 ./air exit 0.2'
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs | map(.program) | sort)]' '[true,["air","ocean"]]'
    write_script true
    run sbatch --test-only -n1 : --profile=lite -n1 : -n1 job.sh
    assert_equal "$(grep -c 'no effect on a later component' <<<"$output")" 1
    run sbatch --test-only --profile=lite -n1 : -n1 : --profile=lite -n1 job.sh
    refute_contains "$output" siteprof
}

@test "a heterogeneous step of an ordinary job is one step of one job" {
    cp "$PROGRAMS/endings" ocean
    cp "$PROGRAMS/endings" air
    run_job --profile=lite --nodes=2 --ntasks=4 \
        --wrap 'srun -N1 -n2 ./ocean exit 0.2 : -N1 -n1 ./air exit 0.2'
    assert_equal "$(sql "SELECT count(*) FROM jobs WHERE job_id = $JOB_ID")" 1
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs[] | .program, .ranks, .ranks_reported)]' \
        '[true,"ocean",2,2,"air",1,1]'
    assert_report '.steps[0] | [.name, .nodes, .nodes_reported]' '["0",2,2]'
}

@test "a heterogeneous step is partial while a component's profile is missing" {
    cp "$PROGRAMS/endings" ocean
    cp "$PROGRAMS/endings" air
    JOB_ID=$(submit_job --profile=lite --nodes=2 --ntasks=2 --output=out \
        --wrap 'srun -N1 -n1 ./ocean exit 0.2 : -N1 -n1 ./air on-cue 0.2')
    eventually 30 prints 1 sql "SELECT count(*) FROM runs WHERE job_id = $JOB_ID"
    read_report "$JOB_ID"
    assert_report '[.complete, .steps[0].nodes, .steps[0].nodes_reported]' '[false,2,1]'
    scancel "$JOB_ID"
    wait_for_job "$JOB_ID"
}

@test "each attempt of a requeued job has its own profile" {
    cp "$PROGRAMS/endings" first
    cp "$PROGRAMS/endings" second
    # shellcheck disable=SC2016
    write_script 'if [ "$SLURM_RESTART_COUNT" ]; then srun ./second exit 0.2' \
        'else srun ./first on-cue 0.2; fi'
    JOB_ID=$(submit_job --profile=lite --requeue --output=out job.sh)
    eventually 60 has_line out worked
    scontrol requeue "$JOB_ID"
    eventually 60 prints PENDING job_state "$JOB_ID"
    sleep 1 # Slurm refuses a launch in the second in which it revoked the last one
    scontrol update JobId="$JOB_ID" StartTime=now
    wait_for_job "$JOB_ID"
    eventually 30 prints $'0|first|REQUEUED\n1|second|COMPLETED' \
        sql "SELECT restart_count, program, state FROM jobs WHERE job_id = $JOB_ID ORDER BY 1"
    read_report "$JOB_ID"
    assert_report '[.job.restart_count, .runs[].program, .steps[].name]' '[1,"second","0","batch"]'
    assert_equal "$(count_reports "$(<out)")" 1
}

@test "a step on a later component adds no report of its own, unless it alone asks" {
    local components=(--output=out --nodelist=n1 : --nodelist=n2 job.sh)
    write_script "srun --het-group=1 $PROGRAMS/endings exit 0.1"
    JOB_ID=$(submit_job --profile=lite "${components[@]}")
    wait_for_job "$JOB_ID"
    assert_equal "$(count_reports "$(<out)")" 1
    assert_contains "$(<out)" "siteprof: job $JOB_ID ="

    write_script "srun --het-group=1 --profile=lite $PROGRAMS/endings exit 0.1"
    JOB_ID=$(submit_job "${components[@]}")
    wait_for_job "$JOB_ID"
    assert_equal "$(count_reports "$(<out)")" 1
    assert_contains "$(<out)" "siteprof: job $((JOB_ID + 1))"
}
