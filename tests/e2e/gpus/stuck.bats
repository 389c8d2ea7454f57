#!/usr/bin/env bats
# Under cgroup v2 a reader that cannot be killed costs neither the job nor the node.
# tests/run: waits, 2 s

load ../../support/stuck
load gpus

setup_file() {
    if stuck_tests_run; then
        gpu_sandbox_up --cgroup --slurm-conf UnkillableStepTimeout=30
    fi
}

teardown_file() {
    sandbox_down
    rm -rf "${OWN_PREFIX-}"
}

teardown() { undo_stuck; }

@test "a job ends while the reader is stuck in the driver, and the reader goes when that answers" {
    long_form
    imitate_cgroup_v2
    enter_work_dir
    mount_stalled
    simulate_node SIMULATED_STALL="$STALLED/driver"
    start_stuck_job --profile=lite --gres=gpu:1
    touch cue
    assert_job_ends COMPLETED
    assert_contains "$(flowing <out)" "their driver did not answer in time"
    run ! readers_are_gone
    unmount_stalled
    eventually 60 readers_are_gone
}
