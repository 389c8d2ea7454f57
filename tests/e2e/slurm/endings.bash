# Checks that run under each way of tracking a step's processes.

# Two ranks have done their first work, and wait for a cue. Script and tasks first run $PREAMBLE.
start_waiting_job() {
    write_script "${PREAMBLE-}" "srun sh -c '${PREAMBLE:-:}; exec $PROGRAMS/endings on-cue 0.3'"
    JOB_ID=$(submit_job --profile=lite --nodes=2 --output=out job.sh)
    eventually 60 prints 2 grep --no-messages --count worked out
    eventually 10 prints 6 count_our_processes
}

# An agent and a collector for the batch step, and for each node of the other.
count_our_processes() {
    our_pids | wc -l
}

finish_waiting_job() {
    touch cue
    wait_for_job "$JOB_ID"
    cat out
    assert_equal "$(job_state "$JOB_ID")" COMPLETED
    assert_nothing_left
    assert_contains "$(<out)" second_work
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs | map([.ranks_reported, .ending.text]))]' '[true,[[2,"exit 0"]]]'
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
    assert_seconds '.runs[0] | fn("second_work").self_s.mean' 0.3
}

# assert_cut_short STATE
assert_cut_short() {
    cat out
    assert_nothing_left
    assert_contains "$(<out)" first_work
    assert_contains "$(grep -E '^(Job|Program) ' out)" "$1"
    read_report "$JOB_ID"
    assert_report '[.complete, .job.state, .runs[0].ranks_reported, .runs[0].ending.kind]' \
        "[true,\"$1\",2,\"signal\"]"
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
}

check_normal_end() {
    start_waiting_job
    finish_waiting_job
}

# check_scancel [OPTION]...
check_scancel() {
    start_waiting_job
    scancel "$@" "$JOB_ID"
    wait_for_job "$JOB_ID"
    assert_cut_short CANCELLED
}

# check_killed PATTERN
check_killed() {
    start_waiting_job
    pids_of "$1" | xargs kill -KILL || true
    finish_waiting_job
    assert_report '.quality.collector_restarts > 0' true
}
