#!/usr/bin/env bats
# What needs an allocation or a server.
# tests/run: waits, 15 s

load ../../support/sandbox
load report

setup_file() { sandbox_up --slurm-conf KillWait=2; }
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

@test "idle-cores and idle-nodes" {
    run_job --profile=lite --nodes=2 --ntasks=2 --cpus-per-task=2 --wrap 'serial compute 1.1'
    read_report "$JOB_ID"
    assert_finding idle-nodes "1 of the job's 2 nodes" --nodes=1
    assert_contains "$JOB_OUTPUT" --nodes=1
    [[ $(lscpu) =~ per\ core:\ +1 ]] || skip "a second hardware thread is no idle core"
    assert_finding idle-cores "1 of 2 allocated cores" "--ntasks=1 --cpus-per-task=1"
}

@test "neither, if the nodes are used, even by separate runs" {
    run_job --profile=lite --nodes=2 --ntasks=2 --wrap 'srun serial compute 1.1'
    read_report "$JOB_ID"
    refute_finding idle-nodes
    refute_finding idle-cores

    run_job --profile=lite --cpus-per-task=2 --wrap 'serial compute 1.1 & serial compute 1.1; wait'
    read_report "$JOB_ID"
    refute_finding idle-cores
}

@test "a cancelled job's output shows its stacks, and the server has the rest" {
    JOB_ID=$(submit_job --profile=lite --nodes=2 --output=out \
        --wrap 'srun --mpi=pmi2 ranks.mpich even 0.4 hang 1')
    eventually 60 test -e hanging
    sleep 1
    scancel "$JOB_ID"
    wait_for_job "$JOB_ID"
    [[ $(<out) =~ \ 0\ +exchange\ \>\ MPI_Barrier.*\ 1\ +pause ]] || fail "$(<out)"

    assert_contains "$(siteprof stacks "$JOB_ID")" "pause  [1]"
    assert_contains "$(siteprof annotate "$JOB_ID")" "sum = sum + i"
    siteprof export "$JOB_ID" --format tau -o tau
    assert_contains "$(<tau/profile.1.0.0)" '"pause '
    assert_contains "$(<tau/profile.0.0.0)" '"MPI_Barrier '
}
