#!/usr/bin/env bats
# Mode gpu under Slurm, on a simulated CUDA.
# tests/run: waits, 25 s
# shellcheck disable=SC2016,SC2034

load ../slurm/slurm
load ../server/server
load ../regressions/series
load ../../support/conda
load kernels

teardown() { [[ $BATS_TEST_SKIPPED ]] || sandbox_down; }

@test "a regression names the kernel, and the server has its flame graph" {
    long_form
    use_simulated_cuda 12.9 CUpti_ActivityKernel9
    server_up
    enter_work_dir
    echo 200 >ms
    write_script "export KERNEL_MS=\$(cat ms) LOADEDMODULES=cuda/\$(cat ms)" \
        "for i in 1 2 3 4; do srun -n1 $CUDA/launcher init wait; done"
    run_job --profile=gpu job.sh
    run_job --profile=gpu job.sh
    assert_contains "$JOB_OUTPUT" "slow < wait_for_kernel"
    echo 900 >ms
    run_job --profile=gpu job.sh
    eventually 60 all_is_examined
    REPORT=$(siteprof regressions --json)
    assert_report '.rows | map([.function, .function_before_s, .function_after_s])' '[["slow",0.2,0.9]]'

    get "/api/v1/trees/$JOB_ID?metric=gpu"
    assert_answer '. as $tree | [.calls[] | [$tree.functions[.function].name, .self_s]]' \
        '[["main",0],["wait_for_kernel",0],["cuSubmit",0],["slow",0.9]]'
}
