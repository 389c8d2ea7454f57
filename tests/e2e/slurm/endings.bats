#!/usr/bin/env bats
# However a step ends, its profile is whole and nothing of ours outlives it. cgroup.bats runs the same
# under proctrack/cgroup.
# tests/run: waits, 30 s

load slurm
load endings

setup_file() { sandbox_up --slurm-conf KillWait=2; }
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }
teardown() { restore_config; }

@test "a normal end leaves nothing behind" {
    check_normal_end
}

@test "scancel" {
    check_scancel
}

count_rpcs() {
    sdiag | sed -n "s/^\s*$1 .* count:\([0-9]*\).*/\1/p"
}

@test "a job's end asks the controller once, and for no federation" {
    sandbox stop "$SANDBOX" siteprofd # which would ask too
    sdiag --reset
    JOB_ID=$(submit_job --profile=lite --output=out --wrap true)
    eventually 30 grep --quiet --no-messages siteprof: out
    asked="$(count_rpcs REQUEST_JOB_INFO_SINGLE),$(count_rpcs REQUEST_FED_INFO)"
    sandbox start "$SANDBOX" siteprofd
    forget_failures
    siteprof flush --node n1
    assert_equal "$asked" 1,
}

@test "scancel with SIGKILL" {
    check_scancel --signal=KILL --full
}

@test "a cancelled job's report knows of its step, though the controller does not tell of it" {
    local controller
    read -r controller _ <"$SANDBOX/pid/slurmctld"
    write_script "trap 'kill -STOP $controller; trap - TERM; kill \$\$' TERM" \
        "srun sh -c 'trap \"\" TERM; exec $PROGRAMS/endings on-cue 0.3' &" wait
    JOB_ID=$(submit_job --profile=lite --nodes=1 --output=out job.sh)
    eventually 60 grep --quiet --no-messages worked out
    scancel "$JOB_ID"
    eventually 20 grep --quiet "siteprof:" out || true
    kill -CONT "$controller"
    wait_for_job "$JOB_ID"
    # Slurm kills the step at about the time when the report stops waiting.
    grep --quiet --extended-regexp 'first_work|Step 0 has not reached' out
    refute_contains "$(<out)" "no program ran"
}

@test "scancel of one step" {
    start_waiting_job
    scancel "$JOB_ID.0"
    wait_for_job "$JOB_ID"
    eventually 10 prints "" step_folders
    assert_nothing_left
    eventually 10 shows_first_work
}

@test "a folder that cannot be wholly removed does not empty the profile" {
    write_script "$PROGRAMS/endings exit 0.2" "mkdir -p \$SITEPROF_SEGMENTS/$(seq --separator=/ 40)"
    run_job --profile=lite job.sh
    step_folders | xargs rm -rf
    assert_contains "$JOB_OUTPUT" first_work
}

@test "a signal for the job is not one for us" {
    PREAMBLE='trap "" USR1' start_waiting_job
    scancel --signal=USR1 --full "$JOB_ID"
    finish_waiting_job
    assert_report .quality.collector_restarts 0
}

@test "a killed collector is started again" {
    check_killed siteprof-collector
}

@test "a killed agent's profile is finished at the step's end" {
    check_killed 'siteprof-(node|collector)'
}

@test "a step clears away the folders of dead steps, and no others, whatever their pids" {
    local folder=$SANDBOX/shm/n1
    start_waiting_job
    pids_of 'siteprof-(node|collector)' | xargs kill -KILL || true
    mkdir "$folder/step.1.7.dead"
    step_folders | xargs touch --date='1 hour ago'
    mkdir "$folder/step.4194303.8.starting"
    srun --profile=lite --nodelist=n1 true
    [[ ! -e $folder/step.1.7.dead ]]
    rmdir "$folder/step.4194303.8.starting"
    finish_waiting_job
}

@test "a stopped agent and collector do not hold the step" {
    start_waiting_job
    our_pids | xargs kill -STOP
    finish_waiting_job
}

@test "a running job has a report from its snapshots" {
    set_node_key snapshot_interval_s 1
    start_waiting_job
    eventually 30 shows_first_work
    assert_report '[.complete, .job.state, .runs[0].ending.kind]' '[false,"RUNNING","running"]'
    attach=$(ask '.runs[0].debugger.command')
    assert_contains "$(siteprof stacks "$JOB_ID" | tail -n 1)" "$attach"
    run -0 eval "${attach/--pty/} --batch --nx -ex 'set sysroot /nowhere' -ex 'info proc cmdline'"
    assert_contains "$output" "cmdline = '$(ask '.runs[0].command')"
    finish_waiting_job
    assert_report '[.complete, .job.state]' '[true,"COMPLETED"]'
}

shows_first_work() {
    read_report "$JOB_ID" 2>/dev/null && [[ $(ask '.runs[0]? | select(.) |
        .ranks_reported == 2 and fn("first_work").self_s.min > 0.2') == true ]]
}

@test "a time limit" {
    start_waiting_job
    # Slurm looks at limits every half minute; this one is over by then.
    scontrol update JobId="$JOB_ID" EndTime=now+1
    wait_for_job "$JOB_ID"
    assert_equal "$(job_state "$JOB_ID")" TIMEOUT
    assert_cut_short TIMEOUT
}
