#!/usr/bin/env bats
# Steps' endings under proctrack/cgroup, which most sites use.
# tests/run: waits, 25 s

load slurm
load endings

setup_file() {
    if can_use_cgroups; then
        sandbox_up --cgroup --slurm-conf KillWait=2
    fi
}

teardown_file() { sandbox_down; }

setup() {
    can_use_cgroups || skip "needs root and a cgroup v1 freezer"
    enter_work_dir
}

@test "a normal end leaves nothing behind" {
    check_normal_end
}

@test "scancel" {
    check_scancel
}

@test "a killed agent's profile is finished at the step's end" {
    check_killed 'siteprof-(node|collector)'
}

# Under cgroup v2 our processes stay in the step's cgroup, and Slurm kills them with the tasks.
# Moving them there by hand gives the same under v1.
move_into_steps() {
    local agent task member
    for agent in $(pids_of siteprof-node); do
        task=$(pgrep --parent "$(ps -o ppid= -p "$agent" | tr -d ' ')" | grep -vx "$agent" | head -n 1)
        for member in $(pgrep --pgroup "$agent"); do
            echo "$member" >"/sys/fs/cgroup/freezer$(sed -n 's/^[0-9]*:freezer://p' "/proc/$task/cgroup")/cgroup.procs"
            assert_contains "$(<"/proc/$member/cgroup")" "job_$JOB_ID/step_"
        done
    done
}

@test "inside the step's cgroup, a normal end" {
    start_waiting_job
    move_into_steps
    finish_waiting_job
    assert_report .quality.collector_restarts 0
}

@test "inside the step's cgroup, tasks that ignore scancel and are killed with us" {
    PREAMBLE='trap "" TERM' start_waiting_job
    move_into_steps
    scancel "$JOB_ID"
    wait_for_job "$JOB_ID"
    assert_cut_short CANCELLED
}
