#!/usr/bin/env bats
# What a report makes of Python's names: findings with their twins, packages, workers and hangs.
# tests/run: computes, 12 s
# shellcheck disable=SC2016

load python

@test "a loop in pure Python is found with its line, and one long call of a builtin is not" {
    siteprof run -o twin -- "$PYTHON" "$HERE/loops.py" at_once 1.1
    read_report twin
    refute_finding python-loop

    profile "$PYTHON" "$HERE/loops.py" by_element 1.1
    assert_finding python-loop "above all in by_element at loops.py:9" "NumPy"
    [[ $(siteprof annotate profile) =~ [0-9]%\ +9\ +total\ \+=\ value ]]
    assert_contains "$(siteprof report profile --callers)" "loops.py:<module>"
    assert_equal "$(siteprof compare twin profile --json | jq -c '[.rows[:2][].function] | sort')" \
        '["at_once","by_element"]'
}

@test "time in an installed package goes to the user's call, and the package has its version" {
    profile "$PYTHON" -c 'import time, yaml
while time.process_time() < 0.5:
    yaml.safe_load("[a, {b: 1}]")'
    assert_report '.runs[0].functions[0] | [.name, .library, .group]' '["yaml.safe_load","yaml","PYTHON"]'
    assert_report '.runs[0].packages[0] | [.name, .version]' \
        "[\"pyyaml\",\"$("$PYTHON" -c 'import yaml; print(yaml.__version__)')\"]"
    assert_seconds '.runs[0].packages[0].cpu_s' 0.45 0.1
}

@test "a script that hangs was last seen in its own function" {
    siteprof run -o profile -- sh -c 'echo $$ >pid; exec "$@"' - "$PYTHON" "$HERE/stuck.py" 2>report.txt &
    eventually 60 test -e waiting
    sleep 1
    kill "$(<pid)"
    wait $! || true
    assert_contains "$(siteprof stacks profile)" Client.fetch
    assert_contains "$(siteprof stacks profile)" Queue.get
}

# assert_workers_belong KIND
assert_workers_belong() {
    echo "workers of $1"
    profile "$PYTHON" "$HERE/workers.py" "$1"
    assert_report '[.runs[].program] | unique' '["workers.py"]'
    assert_report '[.runs[] | select(fn("work")) | .ranks]' '[2]'
    assert_seconds '[.runs[] | fn("work").all_threads_cpu_s] | add' 0.8 0.1
    assert_report '[.job.worst_run, .job.failure, any(.runs[]; .failed)]' '[null,null,false]'
}

@test "a pool's workers belong to their script however they start, and their end is no failure" {
    assert_workers_belong fork
    ORPHANS=1 assert_workers_belong spawn
    ORPHANS=1 assert_workers_belong forkserver
}

@test "a worker that crashes has failed, and its stack begins where it does" {
    ulimit -c 0
    profile "$PYTHON" "$HERE/workers.py" crash
    assert_report '.runs[] | select(fn("work")) | [.failed, .ending.text]' '[true,"signal SIGSEGV"]'
    assert_report '.runs[].crash.frames // empty | [.[0], .[-2]]' \
        '["BaseProcess.run","work_and_crash (workers.py:21)"]'
}

@test "joblib's and Dask's workers belong to their script" {
    long_form
    use_scientific_python
    ORPHANS=1 assert_workers_belong joblib
    ORPHANS=1 assert_workers_belong dask
}

@test "a DataFrame that is taken row by row is found, and one taken by columns is not" {
    long_form
    use_scientific_python
    profile "$PYTHON" "$HERE/tables.py" rows
    assert_finding python-loop "score_rows" "DataFrame.iterrows" "whole columns"
    assert_report '.runs[0].functions[0] | [.name, .library]' '["DataFrame.iterrows","pandas"]'

    profile "$PYTHON" "$HERE/tables.py" columns
    refute_finding python-loop
}

@test "a trainer that waits for its DataLoader is told so, and one that is fed is not" {
    long_form
    use_scientific_python
    profile "$PYTHON" "$HERE/trainer.py" 60000 >waited
    assert_report '[.runs[].program] | unique' '["trainer.py"]'
    assert_contains "$(ask '.findings[] | select(.id == "waits-for-data").text')" "Raise num_workers"
    assert_between "$(ask '[.runs[] | fn("_BaseDataLoaderIter.__next__").total_s.mean] | add')" \
        "0.7 * $(<waited)" "1.1 * $(<waited)" "the wait for batches"

    profile "$PYTHON" "$HERE/trainer.py" 10
    assert_report '[.findings[] | select(.id | test("waits-for"))]' '[]'
}

@test "workers times BLAS threads above the cores are told the variable, and heeding it helps" {
    long_form
    use_scientific_python
    require_two_cpus
    MKL_NUM_THREADS=$(nproc) MKL_DYNAMIC=false profile "$PYTHON" "$HERE/matrices.py"
    assert_finding oversubscription "threads of 2 workers" "_NUM_THREADS=$(($(nproc) / 2))"

    MKL_NUM_THREADS=1 profile "$PYTHON" "$HERE/matrices.py"
    refute_finding oversubscription
}

@test "ranks that mostly import are told what" {
    long_form
    use_scientific_python
    profile mpirun.openmpi -n 4 "$PYTHON" -c 'import torch'
    assert_finding slow-imports "Each of 4 ranks" "mostly torch"
}
