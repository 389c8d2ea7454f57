#!/usr/bin/env bats
# Simulated GPUs, allocated by a real Slurm.
# tests/run: waits, 35 s

source "$BATS_TEST_DIRNAME/../../support/sandbox.bash"
load gpus

setup_file() { gpu_sandbox_up; }

teardown_file() {
    sandbox_down
    rm -rf "${OWN_PREFIX-}"
}

setup() {
    enter_work_dir
    simulate_node
}

# gpu_job SCRIPT SBATCH_ARGUMENTS...
gpu_job() {
    run_job --profile=lite --nodelist=n1 "${@:2}" --wrap "$1"
    assert_equal "$JOB_STATE" COMPLETED
    read_report "$JOB_ID"
}

@test "the script and its step see the same GPUs, which count once; one is never used" {
    gpu_job "srun $OFFLOAD 1 35 5 95" --gres=gpu:2
    assert_report '.gpus.devices | map([.uuid, .allocated, .shared])' \
        '[["GPU-00000000",true,false],["GPU-00000001",true,false]]'
    assert_seconds .gpus.held_s "2 * $(ask .job.elapsed_s)" 0.001
    assert_between "$(ask .gpus.busy_s)" 2 3.6
    assert_finding gpu-unused "1 of the job's 2 GPUs" "Ask for 1 GPU"
    assert_contains "$(flowing <<<"$JOB_OUTPUT")" "GPU-bound."
    eventually 5 readers_are_gone
}

@test "ranks that all take the first GPU are told so, and following the advice cures it" {
    gpu_job "srun $OFFLOAD 0 12 0 100" --gres=gpu:2 --ntasks=2
    assert_finding gpu-crowded "2 ranks share GPU-00000000 on n1" --gpus-per-task=1
    refute_finding gpu-unused

    gpu_job "srun --gpus-per-task=1 $OFFLOAD 0 24 0 100" --gres=gpu:2 --ntasks=2
    assert_report '.runs[0] | [.verdict, .findings, [.gpus.devices[].ranks]]' '["gpu",[],[1,1]]'
}

job_runs() { [[ $(job_state "$1") == RUNNING ]]; }

@test "a job has its own GPU, not its neighbour's, where the files are in another order" {
    local neighbour
    long_form
    simulate_node SIMULATED_MINORS=2301
    neighbour=$(submit_job --nodelist=n1 --gres=gpu:1 --wrap "$OFFLOAD 0 600 0 100")
    eventually 20 job_runs "$neighbour"
    gpu_job "sleep 3.5" --gres=gpu:1
    scancel "$neighbour"
    assert_report '.gpus.devices | map([.uuid, .figures.busy_pct])' '[["GPU-00000001",0]]'
    assert_finding gpu-unused "No work ran on the job's GPU" "No program loaded CUDA"
    wait_for_job "$neighbour"
}

@test "a shard's figures are the device's" {
    long_form
    gpu_job "$OFFLOAD 0 10 150 10" --gres=shard:1
    assert_report '.gpus | [.count, .held_s, .devices[0].shared]' '[1,0,true]'
    assert_report '.runs[0] | [.verdict, .findings]' '[null,[]]'
}

@test "a step ends, with its report and no reader left, while NVML hangs" {
    simulate_node SIMULATED_FAULT=hang
    gpu_job "srun $OFFLOAD 0 12 0 100" --gres=gpu:2
    assert_report '[.complete, .gpus.count, .gpus.devices, .runs[0].findings]' '[true,2,[],[]]'
    assert_contains "$(flowing <<<"$JOB_OUTPUT")" "their driver did not answer in time"
    assert_equal "$(wc -l <"$SIMULATED_GPUS/readers")" 2
    readers_are_gone
}

@test "a job that asks for no GPU starts no reader, whatever it inherits" {
    SLURM_JOB_GPUS=0 SLURM_STEP_GPUS=0 gpu_job "srun sleep 1"
    assert_report .gpus null
    assert_equal "$(<"$SIMULATED_GPUS/readers")" ""
}
