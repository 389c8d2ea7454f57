#!/usr/bin/env bats
# Real jobs of two Unix users, nobody and daemon, who share a library.
# shellcheck disable=SC2016

load ../slurm/slurm
load series

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    require_root
    enter_work_dir
    export MODEL=$BUILD/tests/regressions/model LD_LIBRARY_PATH=$PWD
    cp "$BUILD/tests/regressions/fast/libtransform.so" .
    echo 0.3 >in
}

# Each user submits a job with so many runs. JOB_ID and JOB_OUTPUT are then daemon's.
both_run() {
    local first
    write_script "for i in \$(seq $1); do $MODEL in \$SLURM_JOB_ID.\$i.out; done"
    first=$(JOB_USER=nobody submit_job --profile=lite job.sh)
    JOB_USER=daemon run_job --profile=lite job.sh
    wait_for_job "$first"
    eventually 60 all_is_examined
}

# The host of a virtual machine may take time from several runs in a row. If one of them is the
# first with the new library, that is listed with no function, and is not what is tested.
read_regressions() {
    REPORT=$("$@" siteprof regressions --json | jq '.rows |= map(select(.function))')
}

@test "a slower build of a shared library is found, and a larger input is not" {
    local before
    both_run 10 # enough for the report to show them as one run
    before=$JOB_ID
    read_report "$before"
    assert_report '.runs | map(.launches | length)' '[10]'
    read_regressions
    assert_report .rows '[]'

    echo 0.9 >in
    both_run 3
    read_regressions
    assert_report .rows '[]'

    echo 0.3 >in
    cp --remove-destination "$BUILD/tests/regressions/slow/libtransform.so" .
    both_run 3
    run -3 siteprof regressions --check
    read_regressions
    assert_report '.rows | map([.program, .function, .library, .cause, .users])' \
        '[["model","transform","libtransform.so","library libtransform.so",["daemon","nobody"]]]'
    assert_seconds '.rows[0] | .function_after_s - .function_before_s' 0.6 0.2
    assert_contains "$(xargs -d '\n' <<<"$JOB_OUTPUT" | tr -s ' ')" 'slower than its'
    REPORT=$(siteprof compare "$before" "$JOB_ID" --json)
    assert_report '[.comparable, .rows[0].function]' '[true,"transform"]'

    read_regressions as_user daemon
    assert_report '.rows | map([.function, .cause, .users, .job_before, .job_after])' \
        "[[\"transform\",\"library libtransform.so\",[\"daemon\"],$before,$JOB_ID]]"
    refute_contains "$REPORT" nobody
}

@test "cases that no argument names are no regression, and a slower library under them is" {
    long_form
    mkdir small big
    echo 0.1 >small/case.txt
    echo 0.4 >big/case.txt
    cp "$BUILD/tests/regressions/no-id-fast/libtransform.so" .
    cp "$MODEL" solver
    run_cases() {
        write_script "cd $1; for i in 1 2 3 4; do ../solver; done"
        run_job --profile=lite job.sh
    }
    run_cases small
    run_cases big
    cp big/case.txt small
    run_cases small
    cp --remove-destination "$BUILD/tests/regressions/no-id-slow/libtransform.so" .
    run_cases big
    eventually 60 all_is_examined
    REPORT=$(siteprof regressions --program solver --json)
    assert_report '.rows | map([.cause, .job_after, .ranks, .runs])' \
        "[[\"library libtransform.so\",$JOB_ID,1,4]]"
    assert_equal "$(sql "SELECT count(*) FROM store.changes WHERE program = 'solver'")" 2
}

@test "each script's spawned workers have a series of their own, and the script that waits has none" {
    cp "$BATS_TEST_DIRNAME/spawning.py" first.py
    sed 's/^WORKER_S = .*/WORKER_S = 1.2/' first.py >second.py
    write_script '/usr/bin/python3 first.py' '/usr/bin/python3 second.py'
    run_job --profile=lite job.sh
    eventually 60 all_is_examined
    ORPHANS=1 read_report "$JOB_ID" # nobody waits for multiprocessing's resource tracker
    assert_report '[.runs[] | select(.program == "first.py")] | [length, .[0].workload == .[1].workload]' \
        '[2,true]'
    assert_equal "$(sql "SELECT program, forked, count(*) OVER (PARTITION BY series)
                         FROM store.series_points JOIN store.runs USING (stored_id, run)
                         WHERE program LIKE '%.py' ORDER BY 1" | xargs)" 'first.py|t|1 second.py|t|1'
}

@test "the file that a launcher feeds to rank 0 is part of the workload" {
    local direct
    echo one >first
    echo two >second
    JOB_ID=$(srun --profile=lite sh -c 'echo $SLURM_JOB_ID; "$MODEL" in; cat >rest' <first)
    assert_equal "$(<rest)" one
    read_report "$JOB_ID"
    direct=$(ask '.runs[0].workload')
    write_script "srun $MODEL in <second" "mpirun.mpich -launcher fork -n 1 $MODEL in <first"
    run_job --profile=lite job.sh
    read_report "$JOB_ID"
    assert_report ".runs | sort_by(.start) | map(.workload | values == \"$direct\")" '[false,true]'
}
