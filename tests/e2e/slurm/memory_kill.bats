#!/usr/bin/env bats
# With OverMemoryKill it is Slurm that ends a step for its memory, by signals like any cancellation's.
# tests/run: waits, 12 s

load slurm

setup_file() {
    sandbox_up --slurm-conf SelectTypeParameters=CR_CPU_Memory \
        --slurm-conf JobAcctGatherType=jobacct_gather/linux \
        --slurm-conf JobAcctGatherParams=OverMemoryKill --slurm-conf JobAcctGatherFrequency=task=3
}
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

assert_killed_for_memory() {
    eventually 30 has_ended_as "out of memory"
    assert_report '[.runs[0].findings[].id] | any(. == "memory-near-limit")' true
}

has_ended_as() {
    read_report "$JOB_ID" && [[ $(ask '.runs[0].ending.text') == "$1" ]]
}

@test "a step that holds too much is named as killed for it" {
    run_job --profile=lite --mem=30 --wrap "srun $PROGRAMS/endings hold 0.1"
    assert_killed_for_memory
    assert_contains "$JOB_OUTPUT" "killed for lack of memory"
}

@test "so is a program of the script" {
    run_job --profile=lite --mem=30 --wrap "$PROGRAMS/endings hold 0.1; true"
    ORPHANS=1 assert_killed_for_memory
}

@test "one that is cancelled within its limit is not" {
    JOB_ID=$(submit_job --profile=lite --mem=200 --output=out --wrap "srun $PROGRAMS/endings hold 0.1")
    eventually 30 has_line out holds
    scancel --signal=KILL "$JOB_ID.0"
    wait_for_job "$JOB_ID"
    eventually 30 has_ended_as "signal SIGKILL"
}
