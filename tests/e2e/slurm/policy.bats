#!/usr/bin/env bats
# The site's policy: on by default, by partition, exclusions and the off switch.
# tests/run: waits, 15 s

load slurm

setup_file() {
    sandbox_up --slurm-conf 'PartitionName=debug Nodes=ALL'
    cp "$SANDBOX/plugstack.conf" "$SANDBOX/plugstack.conf.kept"
}

teardown_file() { sandbox_down; }

setup() {
    enter_work_dir
    write_script "$TELL" "srun /bin/sh -c '$TELL'"
}

teardown() {
    restore_config
    cp "$SANDBOX/plugstack.conf.kept" "$SANDBOX/plugstack.conf"
}

profile_by_default() {
    sed -i 's/$/ default=lite/' "$SANDBOX/plugstack.conf"
}

# assert_declined PART [OPTION]...   A job that asks runs plain, is told why, and leaves no record.
assert_declined() {
    run_job --profile=lite "${@:2}" job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain\n'"siteprof: not profiled: $1"
    assert_equal "$(sql "SELECT count(*) FROM jobs WHERE job_id = $JOB_ID")" 0
}

@test "on by default, a job is profiled and told nothing" {
    profile_by_default
    run_job job.sh
    assert_equal "$JOB_OUTPUT" $'profiled\nprofiled'
    read_report "$JOB_ID"
    assert_report '[.complete, .job.mode, [.steps[].name]]' '[true,"lite",["0","batch"]]'
    run -0 srun sh -c "$TELL"
    assert_equal "$output" profiled
}

@test "on by default, a job can still ask for its report, or opt out" {
    profile_by_default
    run_job --profile=lite job.sh
    assert_equal "$(count_reports "$JOB_OUTPUT")" 1
    run_job --profile=none job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain'
}

@test "on by default, not even a failure of ours is mentioned" {
    profile_by_default
    set_node_key rate_hz never
    run_job job.sh
    assert_equal "$JOB_STATE $JOB_OUTPUT" $'COMPLETED plain\nplain'
}

@test "the default can hold for some partitions, while the others opt in" {
    profile_by_default
    set_node_key default_partitions 'gpu, debug'
    run_job --partition=debug --export=NONE job.sh
    assert_equal "$JOB_OUTPUT" $'profiled\nprofiled'
    run_job job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain'
    run_job --profile=lite job.sh
    assert_equal "$(own_output)" $'profiled\nprofiled'
}

@test "an excluded partition or user is never profiled" {
    set_node_key exclude_partitions debug
    assert_declined 'this site does not profile in this partition' --partition=debug
    run -0 srun --profile=lite --partition=debug sh -c "$TELL"
    assert_equal "$output" $'plain\nsiteprof: not profiled: this site does not profile in this partition'
    set_node_key exclude_users "somebody, $(id -un)"
    assert_declined 'this site does not profile your jobs'
}

@test "the off switch holds for jobs that ask and for those that do not" {
    profile_by_default
    set_node_key enabled no
    assert_declined 'this site has turned profiling off'
    run_job job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain'
    assert_nothing_left
}
