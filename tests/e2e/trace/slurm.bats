#!/usr/bin/env bats
# A job's trace: two nodes, the user's own files, and clocks that differ.
# tests/run: timed, 12 s

load ../../support/sandbox
load trace

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    enter_work_dir
    ((EUID != 0)) || export JOB_USER=nobody
}

@test "two nodes write as the user, and messages arrive after they were sent whatever the clocks" {
    local folder seconds
    run_job --profile=full,trace -N 2 --wrap "srun --mpi=pmi2 --overcommit -n 3 $TRACE/messages-mpich known"
    folder=$PWD/siteprof-trace-$JOB_ID
    assert_contains "$JOB_OUTPUT" "$folder"
    assert_contains "$JOB_OUTPUT" "siteprof export $JOB_ID --format otf2 -o otf2"
    assert_equal "$(stat -c %U "$folder" "$folder"/* | sort -u)" "${JOB_USER:-$(id -un)}"
    read_report "$JOB_ID"
    read_back otf2 "$JOB_ID" --run 1
    assert_known_messages
    assert_export_is_whole
    seconds=$(ask_trace .s)

    for shift in 0.003 -3600 7200; do
        for file in "$folder"/*; do
            "$TRACE/retime" "$file" "$(ask '.runs[0].rank_rows[-1].node')" $shift
        done
        for format in otf2 chrome; do
            read_back $format "$folder" --step 0
            assert_known_messages
            assert_between "$(ask_trace .s)" "$seconds - 0.5" "$seconds + 0.5" "the trace's length"
        done
    done
    assert_contains "$REMARKS" "the nodes' clocks differed, so times were moved by up to 3"
}

@test "a job that is cancelled leaves its trace in the folder that it chose" {
    JOB_ID=$(SITEPROF_TRACE_DIR=traces submit_job --profile=full,trace \
        --wrap "mkdir below && cd below && srun --mpi=pmi2 -n 1 $TRACE/messages-mpich 10 ready")
    eventually 60 test -e below/ready
    scancel "$JOB_ID"
    wait_for_job "$JOB_ID"
    [[ -d traces/siteprof-trace-$JOB_ID ]]
    eventually 30 read_back chrome "$JOB_ID"
    assert_trace '[([calls[]] | add), (.messages | length)]' '[30,10]'
}

@test "a folder that is closed to the user is left alone, and the report says so" {
    require_root
    mkdir -m 755 closed
    SITEPROF_TRACE_DIR=$PWD/closed run_job --profile=trace --wrap "$PROGRAMS/endings exit 0.1"
    assert_equal "$JOB_STATE" COMPLETED
    assert_contains "$JOB_OUTPUT" first_work
    assert_contains "$(tr -s ' \n' ' ' <<<"$JOB_OUTPUT")" 'The folder could not be written (Permission denied).'
    assert_equal "$(ls closed)" ""
}
