#!/usr/bin/env bats
# The `siteprof` command against a scripted server: late, absent and odd answers.

load ../../support/common

# Far beyond the tests' own time limit: a test that passes did not wait for it.
FOR_EVER_MS=3600000

setup_file() {
    MUNGE_DIR=$(make_shared_dir)
    export MUNGE_DIR
    head --bytes=64 /dev/urandom >"$MUNGE_DIR/key"
    chmod 600 "$MUNGE_DIR/key"
    PATH=$PATH:/usr/sbin munged --foreground --force --socket="$MUNGE_DIR/socket" \
        --key-file="$MUNGE_DIR/key" --seed-file="$MUNGE_DIR/seed" --pid-file="$MUNGE_DIR/pid" \
        &>"$MUNGE_DIR/log" 3>&- &
    export MUNGE_PID=$!
    eventually 10 munge --no-input --socket="$MUNGE_DIR/socket"
}

teardown_file() {
    kill "$MUNGE_PID"
    wait "$MUNGE_PID" || true
    rm -rf "$MUNGE_DIR"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset SITEPROF_CONF
    "$BUILD/tests/cli/simulate" >profile.siteprof
    "$BUILD/tests/cli/simulate" --framed >uploads
    siteprof report . --json | jq '.url = "https://profile.example.org/jobs/7"' >whole
    jq '.complete = false | .steps[0].nodes = 2' whole >late
    echo '{"error": "no job 7 is stored"}' >absent
}

teardown() {
    stop_server
}

serve() {
    python3 "$BATS_TEST_DIRNAME/scripted_server.py" "$@" &>server.log 3>&- &
    SERVER_PID=$!
    eventually 10 test -s port
    export SITEPROF_CONF=$PWD/siteprof.conf
    cat >siteprof.conf <<END
[site]
cluster = sim
url = http://127.0.0.1:$(<port)
munge_socket = $MUNGE_DIR/socket
server_user = $(id -un)
END
}

stop_server() {
    if [[ ${SERVER_PID-} ]]; then
        kill "$SERVER_PID"
        wait "$SERVER_PID" || true
        SERVER_PID=
    fi
}

at_end() {
    timeout 30 siteprof report 7 --at-end "$@" <uploads >stdout 2>stderr
}

@test "report asks for the job, the cluster and the step" {
    serve 200:whole
    run -0 siteprof report 7_2 --step batch
    assert_contains "$output" "Details   https://profile.example.org/jobs/7"
    assert_equal "$(<requests)" "/api/v1/jobs/7_2?cluster=sim&step=batch"
}

@test "the server's refusal is passed on, and an answer that is no report is refused" {
    echo '<html>' >page
    serve 404:absent 404:absent 200:page
    run -1 siteprof report 7
    assert_equal "$output" "siteprof: no job 7 is stored"
    run -1 siteprof report 7
    assert_contains "$output" "does not answer as siteprofd does"
}

@test "at the end it asks until the report is complete" {
    serve 404:absent 503:absent 200:late 200:whole
    at_end "$FOR_EVER_MS" --expect 0
    assert_equal "$(wc -l <requests)" 4
    refute_contains "$(<stdout)" partial
    assert_equal "$(<stderr)" ""
}

@test "at the deadline it prints what it has and says what is late" {
    serve 200:late hang
    at_end 2000
    assert_contains "$(<stdout)" "This report is partial. Step 0 has reported from 1 of 2 nodes."
    assert_equal "$(<stderr)" ""
}

@test "a report without the expected step is partial" {
    serve 200:whole
    at_end 2000 --expect 4294967291
    assert_contains "$(<stdout)" "Step batch has not reached the server."
}

@test "gaps among a job's many steps are told" {
    jq '.steps += [.steps[0] | .id = (range(1; 30), 33, 4294967291)]' whole >gaps
    jq '.steps += [.steps[0] | .id = (range(1; 30), 4294967291)]' whole >none
    serve 200:gaps 200:none
    at_end "$FOR_EVER_MS"
    assert_contains "$(<stdout)" "It lacks at least 3 steps"
    at_end "$FOR_EVER_MS"
    refute_contains "$(<stdout)" partial
}

@test "a refused connection ends the wait, and the node's own uploads stand in" {
    serve 200:whole
    stop_server
    at_end "$FOR_EVER_MS" --local-uploads
    assert_contains "$(<stdout)" "This report is partial."
    assert_contains "$(<stdout)" relax
    assert_equal "$(<stderr)" "siteprof: cannot reach http://127.0.0.1:$(<port) (Connection refused)"
    run -1 at_end "$FOR_EVER_MS"
    assert_equal "$(<stdout)" ""
    assert_equal "$(wc -l <stderr)" 1
}

@test "a user's text stays text in the job list" {
    jq -n '{rows: [{id: 9, array_job_id: 7, array_task_id: 2, user: "ada", nodes: 2, cpu_s: null,
        name: " =1+\"a\",b", state: "COMPLETED", program: "@x\u001b[2J", start: 0}]}' >rows
    serve 200:rows
    TZ=UTC run -0 siteprof jobs --user 'a&b c' --limit 5
    assert_equal "$(<requests)" "/api/v1/jobs?cluster=sim&user=a%26b%20c&limit=5"
    assert_equal "$(xargs <<<"${lines[1]}")" "7_2 ada 1970-01-01 00:00 n/a 2 COMPLETED @x?[2J"
    run -0 siteprof jobs --csv
    assert_equal "${lines[1]}" \
        "9,7,2,,,\"' =1+\"\"a\"\",b\",ada,,,,,COMPLETED,0,,,,2,,,\"'@x?[2J\",,"
    run -0 siteprof jobs --json
    assert_equal "$(jq -c . <<<"$output")" "$(jq -c . rows)"
}

@test "a name server that never answers does not hold the report past its deadline" {
    serve 200:whole
    sed -i 's|^url = .*|url = https://profile.invalid|' siteprof.conf
    LD_PRELOAD=$BUILD/tests/cli/hung_resolver.so run -1 at_end 500
    assert_contains "$(<stderr)" "its name was not resolved in time"
}

@test "the state that Slurm has just told goes before the server's" {
    serve 200:whole
    at_end "$FOR_EVER_MS" --known-state=CANCELLED
    assert_contains "$(<stdout)" "CANCELLED, exit 0"
}

@test "jobs shows the longest of Slurm's states whole" {
    echo '{"rows": [{"id": 7, "state": "OUT_OF_MEMORY", "program": "solver"}]}' >list
    serve 200:list
    assert_contains "$(siteprof jobs)" "OUT_OF_MEMORY solver"
}
