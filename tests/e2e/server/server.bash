# Talks to a sandbox's siteprofd as docs/api.md says to, with munge and curl: `load server`.
#
# These variables change one call, as in `AS=nobody get /api/v1/jobs`:
#   AS  the Unix user who asks     MUNGE_SOCKET  whose key signs     SITEPROF_URL  which daemon
# A request leaves its status in HTTP_CODE, and its answer in the files `answer` and `headers`.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/sandbox.bash"

export BATCH_STEP=4294967291
START_S=1700000000

config_value() {
    sed -n "s/^$1 = //p" "$SITEPROF_CONF"
}

server_up() {
    sandbox_up "$@"
    CLUSTER=$(config_value cluster)
    MUNGE_SOCKET=$(config_value munge_socket)
    export CLUSTER MUNGE_SOCKET
}

# Gives the test a folder, no stored jobs, and a job id that Slurm does not know.
server_setup() {
    enter_work_dir
    sql 'BEGIN; SELECT pg_advisory_xact_lock(1, 0);
         SELECT store.delete_jobs(array_agg(stored_id)) FROM store.jobs;
         SELECT store.forget_owners(array_agg(owner_id)) FROM store.owners WHERE uid IS NOT NULL;
         DELETE FROM store.dropped_uploads;
         DELETE FROM store.run_days; DELETE FROM store.function_days; COMMIT' >/dev/null
    export JOB=$((1000 + BATS_TEST_NUMBER))
    STARTED=()
}

server_teardown() {
    local pid
    for pid in "${STARTED[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
}

# credential METHOD TARGET BODY_FILE
credential() {
    local hash as=()
    hash=$(sha256sum <"$3")
    [[ ! ${AS-} ]] || as=(as_user "$AS")
    "${as[@]}" munge --socket="$MUNGE_SOCKET" --restrict-uid="$EUID" \
        --string="siteprof/1 $1 $2 ${hash%% *}"
}

# request TARGET [CURL_OPTIONS]...
request() {
    HTTP_CODE=$(curl --disable --noproxy '*' --silent --globoff --path-as-is --max-time 60 \
        --output answer --dump-header headers --write-out '%{http_code}' \
        "${@:2}" "$SITEPROF_URL$1") || true
}

get() {
    request "$1" --header "Authorization: Munge $(credential GET "$1" /dev/null)" "${@:2}"
}

# get_by_link TOKEN TARGET
get_by_link() {
    request "$2" --header "Authorization: Bearer $1"
}

# post_with CREDENTIAL FILE [CURL_OPTIONS]...
post_with() {
    request /api/v1/uploads --header "Authorization: Munge $1" --data-binary "@$2" "${@:3}"
}

post() {
    post_with "$(credential POST /api/v1/uploads "$1")" "$@"
}

# simulate [NAME=VALUE]...   Prints an upload of the test's job; see simulate_upload.c.
simulate() {
    "$BUILD/tests/server/simulate-upload" cluster="$CLUSTER" job_id="$JOB" "$@"
}

upload() {
    simulate "$@" >upload.bin
    post upload.bin
    assert_status 200
}

# upload_during FROM TO [NAME=VALUE]...   For a step that ran between these seconds.
upload_during() {
    upload start_us="$((START_S + $1))000000" end_us="$((START_S + $2))000000" "${@:3}"
}

assert_status() {
    [[ $HTTP_CODE == "$1" ]] || fail "expected status $1, got $HTTP_CODE:" "$(cat answer)"
}

# assert_refused HTTP_CODE PART_OF_THE_ERROR
assert_refused() {
    assert_status "$1" && assert_contains "$(jq -r .error answer)" "$2"
}

# assert_answer JQ_FILTER COMPACT_JSON
assert_answer() {
    assert_status 200 && assert_equal "$(jq -c "$1" answer)" "$2"
}

count_jobs() {
    sql 'SELECT count(*) FROM jobs'
}

link_token() {
    jq -r '.url | split("=")[-1]' answer
}

# write_config [LINE]...   Writes second.conf, for a daemon at SECOND_URL on the same database.
# A line replaces the sandbox's for that key; other lines go at the end, which is in [server].
write_config() {
    local line port=${SITEPROF_URL##*:}
    export SECOND_URL=http://127.0.0.2:$port
    cp "$SITEPROF_CONF" second.conf
    for line in "listen = 127.0.0.2:$port" "$@"; do
        if [[ $line == *' = '* ]] && grep -q "^${line%% = *} = " second.conf; then
            sed -i "s|^${line%% = *} = .*|$line|" second.conf
        else
            echo "$line" >>second.conf
        fi
    done
}

# start_second [LINE]...   Sets SECOND_PID. It logs to second.log.
start_second() {
    write_config "$@"
    siteprofd --config second.conf >second.log 2>&1 3>&- &
    SECOND_PID=$!
    STARTED+=("$SECOND_PID")
    eventually 20 grep -q 'listens on' second.log || fail "$(cat second.log)"
}

# start_munged NAME   With a key of its own, at the socket NAME.socket. Sets MUNGED_PID.
start_munged() {
    (umask 077 && head -c 64 /dev/urandom >"$1.key")
    PATH=$PATH:/usr/sbin munged --foreground --force --socket="$PWD/$1.socket" \
        --key-file="$PWD/$1.key" --seed-file="$PWD/$1.seed" --pid-file="$PWD/$1.pid" \
        >"$1.log" 2>&1 3>&- &
    MUNGED_PID=$!
    STARTED+=("$MUNGED_PID")
    eventually 20 munge --no-input --socket="$PWD/$1.socket" >/dev/null 2>&1
}

all_is_rolled_up() {
    prints 0 sql 'SELECT count(*) FROM store.jobs WHERE merged_changes < changes OR rollup_due'
}

assert_rollups_equal_a_recount() {
    eventually 60 all_is_rolled_up
    assert_equal "$(sql 'SELECT * FROM run_days ORDER BY 1, 2, 3, 4, 5')" "$(sql '
        SELECT day, j.cluster, j.user_name, account, r.program,
               count(*), sum(r.ranks), trim_scale(sum(r.cpu_s::numeric))
        FROM jobs AS j JOIN runs AS r USING (stored_id)
        GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5')"
    assert_equal "$(sql 'SELECT * FROM function_days ORDER BY 1, 2, 3, 4, 5, 6')" "$(sql '
        SELECT day, j.cluster, j.user_name, account, f.program, function, library, function_group,
               count(*), trim_scale(sum(all_threads_cpu_s::numeric))
        FROM jobs AS j JOIN functions AS f USING (stored_id)
        GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 1, 2, 3, 4, 5, 6')"
}

# start_in_background LOG COMMAND...   Sets STARTED_PID. The teardown stops it.
start_in_background() {
    "${@:2}" >>"$1" 2>&1 3>&- &
    STARTED_PID=$!
    STARTED+=("$STARTED_PID")
}

metric() {
    request /metrics
    awk -v name="siteprofd_$1" '$1 == name { print $2 }' answer
}
