#!/usr/bin/env bats
# Nothing is lost and nobody is starved, whatever fails or misbehaves.
# tests/run: computes, 25 s

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

acknowledged_at_least() {
    (($(wc -l <acknowledged) >= $1))
}

# while_sending FROM TO COMMAND...   Runs the command once that part of the plan is under way.
while_sending() {
    local sender
    "$BUILD/tests/server/unruly-sender" "$1" "$2" "$SITEPROF_CONF" second.conf >>acknowledged 3>&- &
    sender=$!
    STARTED+=("$sender")
    eventually 60 acknowledged_at_least $(($1 + 10))
    "${@:3}"
    wait "$sender"
}

pid_of() {
    cut -d' ' -f1 "$SANDBOX/pid/$1"
}

kill_first_daemon() {
    kill -KILL "$(pid_of siteprofd)"
    stop_siteprofd
    start_siteprofd
}

kill_second_daemon() {
    kill -KILL "$SECOND_PID"
    wait "$SECOND_PID" || true
    start_second "url = $SECOND_URL"
}

restart_postgres() {
    sandbox stop "$SANDBOX" postgres
    sandbox start "$SANDBOX" postgres
}

# SIGQUIT ends it without a checkpoint, so that it must recover as after a crash.
crash_postgres() {
    kill -QUIT "$(pid_of postgres)"
    restart_postgres
}

@test "of 1,000 uploads amid kills, restarts, cuts and repeats, each node is stored once" {
    write_config
    start_second "url = $SECOND_URL"
    : >acknowledged
    while_sending 0 200 kill_first_daemon
    while_sending 200 400 restart_postgres
    while_sending 400 600 kill_second_daemon
    # Jobs that are merged and rolled up by now must be taken out and counted anew.
    for JOB in {1..50}; do get "/api/v1/jobs/$JOB"; done
    eventually 30 all_is_rolled_up
    while_sending 600 800 crash_postgres
    while_sending 800 1000 kill_first_daemon
    assert_equal "$(sort -u acknowledged | wc -l)" 1000
    assert_equal "$(sql 'SELECT count(DISTINCT stored_id), count(*), min(sequence), bool_and(final)
                         FROM store.uploads')" '50|200|4|t'
    # A merge that a killed daemon had claimed waits a minute, unless its report is asked for.
    for JOB in {1..50}; do
        get "/api/v1/jobs/$JOB"
        assert_answer '[.complete, .runs[0].ranks_reported, .runs[0].cpu_s]' '[true,4,16]'
    done
    assert_rollups_equal_a_recount
    assert_equal "$(sql "SELECT runs, cpu_s FROM function_days WHERE function = 'solve'")" '50|800'
}

@test "a node that never reports is shown as missing" {
    upload node=n1 step_nodes=3 step_tasks=3
    upload node=n3 step_nodes=3 step_tasks=3 first_rank=2
    get "/api/v1/jobs/$JOB"
    assert_answer '[.complete, .quality.ranks_missing, (.steps[0] | .nodes, .nodes_reported)]' \
        '[false,1,3,2]'
    run -0 siteprof report "$JOB"
    assert_contains "$output" '2 of 3 ranks'
}

@test "slow clients that take every connection are dropped to make room" {
    local address fd held=()
    start_second 'max_connections = 16'
    address=${SECOND_URL#http://}
    for _ in {1..120}; do
        exec {fd}<>"/dev/tcp/${address/://}"
        held+=("$fd")
        printf 'GET /api/v1/jobs HTTP/1.1\r\nHost: slow\r\nX-Slow: ' >&"$fd"
    done
    export SITEPROF_URL=$SECOND_URL
    upload
    get "/api/v1/jobs/$JOB"
    assert_answer '.runs[0].program' '"wave"'
    (($(metric connections_dropped_total) >= 104))
    for fd in "${held[@]}"; do
        exec {fd}>&-
    done
}

@test "a node that is slow in mid-body outlasts clients that have proved nothing" {
    local address node fd answer
    start_second 'max_connections = 16'
    address=${SECOND_URL#http://}
    simulate >body
    exec {node}<>"/dev/tcp/${address/://}"
    printf '%s\r\n' 'POST /api/v1/uploads HTTP/1.1' 'Host: slow' 'Expect: 100-continue' \
        "Authorization: Munge $(credential POST /api/v1/uploads body)" \
        "Content-Length: $(wc -c <body)" '' >&"$node"
    read -r -t 20 -u "$node" answer
    assert_contains "$answer" 100
    read -r -t 20 -u "$node"
    for _ in {1..40}; do
        exec {fd}<>"/dev/tcp/${address/://}"
        printf G >&"$fd"
    done
    (($(SITEPROF_URL=$SECOND_URL metric connections_dropped_total) > 0))
    cat body >&"$node"
    read -r -t 20 -u "$node" answer
    assert_contains "$answer" '200 OK'
}

@test "a question that takes too long is refused with the limit" {
    start_second 'query_timeout_s = 1'
    PGAPPNAME=blocker start_in_background blocker.log \
        psql --no-psqlrc --command='BEGIN; LOCK store.jobs; SELECT pg_sleep(60)'
    eventually 20 prints 1 sql "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    SITEPROF_URL=$SECOND_URL get /api/v1/jobs
    sql "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'blocker'"
    assert_refused 503 'the limit on a question is 1 s'
}

# rewrap SED_SCRIPT [NAME=VALUE]...   Prints an upload whose profile's bytes were edited.
rewrap() {
    simulate "${@:2}" >plain
    inflate_profile plain | LC_ALL=C sed "$1" >edited
    zstd --quiet --force edited
    simulate "${@:2}" profile=@edited.zst
}

@test "a NUL or invalid UTF-8 in a name loses no profile" {
    rewrap 's/sol~ve/sol\x00ve/; s/wa~ve/wa\xffve/g' function=sol~ve program=wa~ve job_name=my~job |
        LC_ALL=C sed 's/my~job/my\x00job/' >body
    post body
    get "/api/v1/jobs/$JOB"
    assert_answer '[.job.name, (.runs[0] | .program, .functions[0].name, .cpu_s)]' \
        '["my","wa?ve","sol",1]'
}

@test "a profile beyond a limit is refused, naming the limit" {
    truncate --size=129M zeros
    zstd --quiet --rm zeros
    simulate profile=@zeros.zst >bomb
    post bomb
    assert_refused 422 'inflates to more than 128 MiB'
    simulate function="$(printf 'f > %.0s' {1..1100})f" >deep
    post deep
    assert_refused 422 'frames in a stack; the limit is 1024'
    simulate step_tasks=20001 node_tasks=20001 >crowded
    post crowded
    assert_refused 422 '20001 processes; the limit is 20000'
}

@test "libFuzzer finds no fault in decoding, validating and merging" {
    mkdir corpus
    simulate step_tasks=3 node_tasks=3 >corpus/upload
    inflate_profile corpus/upload >corpus/profile
    run -0 "$BUILD/tests/fuzz/upload" -seed=1 -runs=15000 corpus
    assert_contains "$output" 'Done 15000 runs'
}
