#!/usr/bin/env bats
# However a job ends, its report is right, nothing lingers and the node is idle.

load cluster
load ../../../tests/support/stuck

@test "a normal end" {
    submit --ntasks=2 --wrap 'srun ./endings exit 1'
    assert_ended COMPLETED 2
}

@test "a crash" {
    submit --wrap 'srun ./endings fault 1'
    assert_ended FAILED 1
    assert_contains "$(ask '.runs[0].ending.text')" SIGSEGV
}

@test "scancel" {
    submit --ntasks=2 --wrap 'srun ./endings on-cue 1'
    await_work 2
    as_ada scancel "$JOB"
    assert_ended CANCELLED 2
}

@test "scancel with SIGKILL" {
    submit --wrap 'srun ./endings on-cue 1'
    await_work 1
    as_ada scancel --signal=KILL "$JOB"
    assert_ended CANCELLED 1
}

@test "a memory kill in the script" {
    submit --mem=100 --wrap './endings memory 1'
    assert_killed_for_memory OUT_OF_MEMORY
}

@test "a memory kill in a step" {
    submit --mem=100 --wrap 'srun ./endings memory 1'
    assert_killed_for_memory FAILED
}

@test "a time limit" {
    submit --time=1 --wrap 'srun ./endings on-cue 1'
    assert_ended TIMEOUT 1
}

@test "a process that the script leaves behind" {
    submit --wrap 'setsid ./endings on-cue 1 & until grep -q worked out; do sleep 1; done'
    ORPHANS=1 assert_ended COMPLETED 1
}

@test "a requeue" {
    submit --requeue --wrap 'srun ./endings on-cue 1'
    await_work 1
    scontrol requeue "$JOB"
    patiently prints PENDING squeue --noheader --jobs="$JOB" --format=%T
    touch cue
    scontrol update job="$JOB" StartTime=now
    assert_ended COMPLETED 1
    assert_report .job.restart_count 1
}

@test "a suspension is charged to no function of the ranks below mpirun" {
    submit --ntasks=2 --wrap 'mpirun --oversubscribe --bind-to none ./endings on-cue 1'
    await_work 2
    scontrol suspend "$JOB"
    patiently grep --quiet --recursive --include=cgroup.events 'frozen 1' /sys/fs/cgroup/system.slice
    touch cue
    sleep 30 # the time that must not be charged
    scontrol resume "$JOB"
    assert_ended COMPLETED 2
    assert_between "$(ask '[.runs[0].rank_rows[].core_wait_s] | min')" 28 300
    assert_between "$(ask '[.runs[0].rank_rows[].blocked_s] | max')" 0 15
}

@test "an allocation runs between its steps, and reports at its end" {
    as_ada salloc --profile=lite sh -c 'srun ./endings exit 1; echo ended; until [ -e cue ]; do sleep 1; done' \
        &>out 3>&- &
    patiently has_line out ended
    take_latest_job
    siteprof flush # the step's own try lasts only 1.5 s
    patiently server_says RUNNING
    touch cue
    wait $!
    assert_ended COMPLETED 1
}

@test "MPI under srun, in mode full" {
    submit --profile=full --ntasks=2 --wrap 'OMPI_MCA_mpi_yield_when_idle=1 srun --mpi=pmix ./heat even'
    await_end
    assert_nothing_left
    assert_contains "$(<out)" conduct
    read_report "$JOB"
    assert_report '[.complete, .runs[0].ranks_reported]' '[true,2]'
    assert_contains "$(siteprof report "$JOB" --mpi)" MPI_Sendrecv
}

@test "a collector that is stuck in the kernel holds neither the job nor the node" {
    SANDBOX_PARENT=/home mount_stalled
    SITEPROF_TRACE_DIR=$STALLED submit --profile=trace --wrap 'srun ./endings on-cue 1'
    await_work 1
    patiently has_line stalled.log stalled
    touch cue
    await_end
    patiently node_is_idle
    grep 'populated 1' /sys/fs/cgroup/system.slice/*slurmstepd.scope/"job_$JOB"/step_0/siteprof/cgroup.events
    unmount_stalled
    patiently prints "" pgrep '^siteprof-'
    find /sys/fs/cgroup -depth -type d -path '*/job_*' -exec rmdir {} +
    assert_ended COMPLETED 1
}

@test "what an outage left in the spool is sent by the flush unit" {
    systemctl stop siteprofd
    submit --wrap './endings exit 1'
    await_end
    systemctl start siteprofd
    [[ $(find /var/spool/siteprof -name '*.upload') ]]
    systemctl start siteprof-flush
    assert_ended COMPLETED 1
}

@test "slurmd is restarted and the packages are upgraded under a job" {
    submit --wrap 'srun ./endings on-cue 1'
    await_work 1
    systemctl restart slurmd
    dpkg --install siteprof{,-server,-slurm}_*.deb
    systemctl stop siteprof-flush.timer
    touch cue
    assert_ended COMPLETED 1
    assert_seconds '.runs[0] | fn("second_work").self_s.mean' 1 0.2
}
