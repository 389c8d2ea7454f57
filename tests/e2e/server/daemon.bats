#!/usr/bin/env bats
# siteprofd's life: its schema, its start and stop, and its database, munged and Slurm.
# tests/run: waits, 30 s

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

allow_connections() {
    sql "ALTER DATABASE $PGDATABASE ALLOW_CONNECTIONS $1" --dbname=postgres
}

drop_connections() {
    sql "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
         WHERE datname = '$PGDATABASE'" --dbname=postgres >/dev/null
}

# assert_refuses_to_start PART_OF_THE_MESSAGE [COMMAND]
assert_refuses_to_start() {
    run -1 timeout 30 siteprofd --config second.conf "${@:2}"
    assert_contains "$output" "$1"
}

use_new_database() {
    sql "CREATE DATABASE test_$JOB $*"
    write_config "database = $(config_value database) dbname=test_$JOB"
}

@test "an empty database is refused until it is migrated, which two may do at once" {
    local other
    use_new_database
    assert_refuses_to_start "run 'siteprofd migrate'"
    siteprofd --config second.conf migrate 2>first.log &
    other=$!
    siteprofd --config second.conf migrate 2>second.log
    wait "$other"
    assert_equal "$(cat first.log second.log | grep -c 'from schema 0')" 1
    assert_equal "$(sql 'SELECT count(*) FROM jobs' --dbname="test_$JOB")" 0
}

@test "a later release's schema is refused" {
    use_new_database
    siteprofd --config second.conf migrate
    sql "INSERT INTO store.migrations VALUES (9999, 'later')" --dbname="test_$JOB"
    assert_refuses_to_start 'upgrade siteprofd'
    assert_refuses_to_start 'upgrade siteprofd' migrate
}

@test "a migration that fails changes nothing" {
    use_new_database
    sql 'CREATE TABLE ranks (of_another_program text)' --dbname="test_$JOB"
    assert_refuses_to_start '"ranks" already exists' migrate
    assert_equal "$(sql "SELECT to_regnamespace('store') IS NULL" --dbname="test_$JOB")" t
}

@test "a database that cannot hold every name is refused" {
    use_new_database ENCODING LATIN1 TEMPLATE template0
    assert_refuses_to_start 'encoding=UTF8' migrate
}

@test "a config that it cannot serve with is refused, with the cure" {
    write_config 'lisen = 127.0.0.1:1'
    assert_refuses_to_start "line $(wc -l <second.conf): unknown key 'lisen'"
    write_config "listen = $(config_value listen)"
    assert_refuses_to_start 'Address already in use'
    write_config "database = $(config_value database) dbname=missing"
    assert_refuses_to_start 'does not exist'
    write_config "server_user = $((EUID + 1))"
    assert_refuses_to_start 'change server_user'
    write_config 'link_secret_file = '
    assert_refuses_to_start 'set link_secret_file'
    echo short >secret
    write_config "link_secret_file = $PWD/secret"
    chmod 644 secret
    assert_refuses_to_start 'chmod 600'
    chmod 600 secret
    assert_refuses_to_start 'too short'
}

@test "SIGTERM stops it cleanly" {
    start_second
    SITEPROF_URL=$SECOND_URL upload
    kill -TERM "$SECOND_PID"
    wait "$SECOND_PID"
    assert_equal "$(tail -n 1 second.log)" 'siteprofd: stopped'
}

@test "what a killed daemon acknowledged is merged by another" {
    start_second
    SITEPROF_URL=$SECOND_URL upload
    kill -KILL "$SECOND_PID"
    get "/api/v1/jobs/$JOB"
    assert_answer '[.runs[].program]' '["wave"]'
}

@test "while the database is away uploads are to be retried, and then they are stored" {
    simulate >body
    allow_connections false
    drop_connections
    request /api/v1/health
    local health=$HTTP_CODE
    post body
    allow_connections true
    assert_equal "$health" 503
    assert_refused 503 'try again later'
    assert_contains "$(cat headers)" 'Retry-After: '
    post body
    assert_answer .stored true
    drop_connections
    request /api/v1/health
    assert_answer .status '"ok"'
}

@test "an upload whose commit fails is not acknowledged" {
    sql "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
         CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON store.jobs
         INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()"
    simulate >body
    post body
    sql 'DROP FUNCTION refuse CASCADE'
    assert_status 503
    assert_equal "$(count_jobs)" 0
}

@test "it starts before its database, and says what it waits for" {
    start_second "database = host=$PWD"
    SITEPROF_URL=$SECOND_URL request /api/v1/health
    assert_status 503
    eventually 20 grep -q 'cannot connect to the database' second.log
}

@test "while its munged is away uploads are to be retried" {
    start_second "munge_socket = $PWD/none.socket"
    simulate >body
    SITEPROF_URL=$SECOND_URL post body
    assert_refused 503 munged
}

@test "it speaks HTTPS, and the CLI verifies its certificate" {
    local url=https://127.0.0.2:${SITEPROF_URL##*:}
    openssl req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.2 -keyout key.pem -out cert.pem 2>/dev/null
    upload program=private
    start_second "url = $url" "tls_cert_file = $PWD/cert.pem" "tls_key_file = $PWD/key.pem"
    SITEPROF_CONF=second.conf run ! siteprof report "$JOB"
    assert_contains "$output" certificate
    printf '[site]\nca_file = %s\n' "$PWD/cert.pem" >>second.conf
    SITEPROF_CONF=second.conf run -0 siteprof report "$JOB"
    assert_contains "$output" private
}

@test "the CLI uses no proxy, and gives up on a munged that hangs" {
    upload
    start_second
    http_proxy=$SECOND_URL no_proxy='' NO_PROXY='' run -0 siteprof report "$JOB"
    start_munged hung
    kill -STOP "$MUNGED_PID"
    write_config "munge_socket = $PWD/hung.socket"
    SITEPROF_CONF=second.conf run timeout 60 siteprof report "$JOB"
    kill -CONT "$MUNGED_PID"
    assert_contains "$output" 'cannot get a MUNGE credential'
}

upload_now() {
    upload uid="$EUID" start_us="$(date +%s%6N)" end_us="$(date +%s%6N)" "$@"
}

@test "Slurm gives the account, the partition and the final state" {
    local partition
    JOB=$(submit_job --account=ocean --wrap='sleep 120')
    eventually 60 prints RUNNING job_state "$JOB"
    partition=$(squeue --noheader --jobs="$JOB" --format=%P)
    upload_now
    upload_now uid=4242
    eventually 30 prints "ocean|$partition" sql "SELECT account, partition FROM jobs WHERE uid = $EUID"
    # Its one step has ended, and the script has not uploaded.
    get "/api/v1/jobs/$JOB?stored_id=$(sql "SELECT stored_id FROM jobs WHERE uid = $EUID")"
    assert_answer .job.state '"RUNNING"'
    scancel "$JOB"
    wait_for_job "$JOB"
    upload_now step_id=1
    eventually 30 prints CANCELLED sql "SELECT state FROM jobs WHERE uid = $EUID"
    get "/api/v1/jobs/$JOB?stored_id=$(sql "SELECT stored_id FROM jobs WHERE uid = $EUID")"
    assert_answer '.job | [.account, .partition, .state]' "[\"ocean\",\"$partition\",\"CANCELLED\"]"
    assert_equal "$(sql 'SELECT account IS NULL FROM jobs WHERE uid = 4242')" t
}

@test "the script's last upload ends a job at once, though Slurm still runs it" {
    JOB=$(submit_job --wrap='sleep 120')
    eventually 60 prints RUNNING job_state "$JOB"
    upload_now
    eventually 30 prints RUNNING sql 'SELECT state FROM jobs'
    upload_now step_id=4294967291
    get "/api/v1/jobs/$JOB"
    scancel "$JOB"
    assert_answer .job.state '"COMPLETED"'
}

@test "an allocation without a script runs between its steps" {
    JOB=$(salloc --no-shell 2>&1 | awk '/Granted/ { print $NF }')
    upload_now
    eventually 30 prints RUNNING sql 'SELECT state FROM jobs'
    scancel "$JOB"
    upload_now step_id=1
    eventually 30 prints CANCELLED sql 'SELECT state FROM jobs'
}

@test "a long queue is fetched seldom" {
    mkdir bin
    # It simulates a queue of 10,000 other jobs.
    printf '%s\n' '#!/bin/sh' "echo \"\$*\" >>$PWD/asked" \
        "seq --format='%.0f|7|a|p|PENDING|0|0|0|1|' 900000 909999" >bin/squeue
    chmod +x bin/squeue
    upload
    upload job_id=$((JOB + 500))
    stop_siteprofd
    sql 'UPDATE store.jobs SET slurm_due = now()'
    PATH=$PWD/bin:$PATH start_second
    eventually 30 test -s asked
    sql 'UPDATE store.jobs SET slurm_due = now()'
    sleep 3 # in which a short queue would be fetched again
    assert_equal "$(wc -l <asked)" 1
    start_siteprofd
}

@test "systemd hears that the daemon is ready only when it listens" {
    local listen='import socket, sys
s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
s.bind(sys.argv[1])
while True: print(s.recv(64).decode(), flush=True)'
    python3 -c "$listen" "$PWD/notify" >heard 3>&- &
    STARTED+=("$!")
    eventually 10 test -S notify
    NOTIFY_SOCKET=$PWD/notify run -1 siteprofd # the sandbox's daemon has the port
    NOTIFY_SOCKET=$PWD/notify start_second
    eventually 10 prints READY=1 cat heard
    grep --quiet --line-regexp Type=notify "$BUILD/lib/systemd/system/siteprofd.service"
}

@test "sacct is asked about a job that squeue has forgotten" {
    mkdir bin
    # A stand-in, as the sandbox has no accounting database.
    printf '#!/bin/sh\necho "%s"\n' "$JOB|1000|ice|long|TIMEOUT|1699999999|1700000100" >bin/sacct
    chmod +x bin/sacct
    stop_siteprofd
    PATH=$PWD/bin:$PATH start_second
    SITEPROF_URL=$SECOND_URL upload
    eventually 30 prints 'ice|long|TIMEOUT' sql 'SELECT account, partition, state FROM jobs'
    start_siteprofd
}
