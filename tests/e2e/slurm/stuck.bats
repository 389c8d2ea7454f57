#!/usr/bin/env bats
# Under cgroup v2 a collector that cannot be killed costs neither the job nor the node.
# tests/run: waits, 2 s

load slurm
load ../../support/stuck

setup_file() {
    if stuck_tests_run; then
        sandbox_up --cgroup --slurm-conf KillWait=2 --slurm-conf UnkillableStepTimeout=30
    fi
}

teardown_file() { sandbox_down; }

setup() {
    long_form
    imitate_cgroup_v2
    enter_work_dir
    export JOB_USER=nobody
}

teardown() { undo_stuck; }

@test "the collector has a cgroup inside the step's, which goes with the step" {
    start_job_on_cue --profile=lite
    eventually 60 pgrep --cgroup "${STEP_CGROUP#"$UNIFIED"}/siteprof" --exact siteprof-collec
    let_slurm_track
    touch cue
    assert_job_ends COMPLETED
    assert_nothing_left
    [[ ! -e $STEP_CGROUP/siteprof ]]
}

@test "a step that can have no further cgroup is profiled all the same" {
    echo 1 >"$STEP_CGROUP/cgroup.max.descendants"
    start_job_on_cue --profile=lite
    touch cue
    assert_job_ends COMPLETED
    assert_nothing_left
}

@test "a job ends while its trace's folder hangs, and the collector goes when that answers" {
    mount_stalled
    SITEPROF_TRACE_DIR=$STALLED start_stuck_job --profile=trace
    touch cue
    assert_job_ends COMPLETED
    assert_contains "$(tr -s ' \n' ' ' <out)" "The folder was too slow, or did not answer."
    assert_contains "$(<"$SANDBOX/log/n1.log")" "stuck in the kernel, and stays in $STEP_CGROUP/siteprof"
    assert_contains "$(<"$STEP_CGROUP/siteprof/cgroup.events")" "populated 1"
    unmount_stalled
    eventually 60 grep --quiet "populated 0" "$STEP_CGROUP/siteprof/cgroup.events"
}

@test "so does one that ignores scancel, and is killed with the agent" {
    mount_stalled
    PREAMBLE='trap "" TERM' SITEPROF_TRACE_DIR=$STALLED start_stuck_job --profile=trace
    scancel "$JOB_ID"
    assert_job_ends CANCELLED
}
