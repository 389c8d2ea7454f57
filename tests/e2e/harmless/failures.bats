# The job runs on whatever happens to the collector or to the room for samples.

load harmless

# Starts a job that runs COMMAND... once `go` is called, and ends once `finish` is.
start_job() {
    mkfifo orders
    # shellcheck disable=SC2016
    siteprof run --profile="$MODE" --rate 1000 -o profile -- sh -c \
        'echo "$$ $SITEPROF_SEGMENTS" >started; read -r _; "$@"; echo "$?" >worked; read -r _' - "$@" \
        <>orders >job.out 2>job.err 3>&- &
    RUN=$!
    eventually 30 test -s started
    read -r JOB SEGMENTS <started
    SUPERVISOR=$(pgrep -P "$RUN" -x siteprof)
    eventually 30 pgrep -P "$SUPERVISOR" >/dev/null
    COLLECTOR=$(pgrep -P "$SUPERVISOR")
}

go() {
    echo 1<>orders
}

await_work() {
    eventually 60 test -s worked
    assert_equal "$(<worked)" 0
}

finish() {
    echo 1<>orders
    wait "$RUN"
    assert_equal "$(<job.out)" "done"
    [[ ! -e ${SEGMENTS%/*} ]] || fail "${SEGMENTS%/*} was left behind"
}

# After a failure: a job that is still there is let go, and cleans up by itself.
teardown() {
    if [[ -e ${SEGMENTS-} ]]; then
        kill -CONT "$COLLECTOR" "$SUPERVISOR" || true
        kill "$JOB" || true
    fi
}

count_segments() {
    find "$SEGMENTS" -type f | wc -l
}

# on_small_tmpfs SIZE FILLER COMMAND...   With a /dev/shm of its own, FILLER bytes of it taken.
on_small_tmpfs() {
    run_plain "${@:3}"
    # shellcheck disable=SC2016
    capture profiled unshare --user --map-root-user --mount sh -ec '
        mount -t tmpfs -o "size=$1" none /dev/shm
        head -c "$2" /dev/zero >/dev/shm/filler
        shift 2
        siteprof run --profile="$MODE" --rate 1000 -o profile -- "$@"
        ls /dev/shm >left' - "$@"
    assert_equal "$(<profiled.status)" 0
    diff plain.out profiled.out
    assert_equal "$(<left)" filler
}

@test "a killed collector is started again, and loses nothing" {
    start_job stacks restless
    go
    kill -KILL "$COLLECTOR"
    await_work
    finish
    assert_sampled
    assert_report '.runs[0].cpu_s > 0.7 and .quality.processes_lost == 0'
}

@test "a job that tampers with the files of its step cannot reach the collector's state" {
    start_job stacks restless
    go
    await_work
    mkfifo "$SEGMENTS/0123456789abcdef"
    ln -s "$PWD/victim" "$SEGMENTS/fedcba9876543210"
    echo intact >victim
    head -c 1000000 /dev/zero | tr '\0' '\377' >"$SEGMENTS/state"
    find "${SEGMENTS%/*}" -type f -exec truncate --size=100G {} +
    kill -KILL "$COLLECTOR"
    finish
    assert_sampled
    assert_report '.runs[0].cpu_s > 0.7'
    assert_equal "$(<victim)" intact
}

@test "a stopped collector holds nothing up, and what is dropped is counted" {
    start_job stacks restless
    kill -STOP "$COLLECTOR"
    go
    await_work
    finish
    assert_sampled
    assert_report '.runs[0] | .quality.samples_dropped > 0 and .cpu_s > 0.7'
}

@test "the job runs on when the collector and its supervisor are both killed" {
    start_job processes work
    kill -KILL "$SUPERVISOR" "$COLLECTOR"
    go
    await_work
    finish
    assert_sampled
}

@test "the folder is removed when siteprof run itself is killed" {
    start_job processes work
    kill -KILL "$RUN"
    eventually 30 test ! -e "${SEGMENTS%/*}"
    go
    await_work
    echo 1<>orders
    assert_equal "$(<job.out)" "done"
}

@test "segments are private whatever the umask, and bounded while nobody reads them" {
    umask 0
    start_job stacks restless
    kill -STOP "$COLLECTOR"
    go
    await_work
    assert_equal "$(stat -c %a "${SEGMENTS%/*}" "$SEGMENTS" | sort -u)" 700
    assert_equal "$(stat -c %a "$SEGMENTS"/* | sort -u)" 600
    (($(count_segments) >= 2))
    assert_equal "$(find "$SEGMENTS" -type f -printf '%k\n' | awk '$1 > 300')" ""
    finish
}

@test "segments stop piling up when nobody collects" {
    start_job processes work
    [[ $(stat -f -c %T "$SEGMENTS") == tmpfs ]] || skip "the segments are on no tmpfs"
    kill -STOP "$COLLECTOR"
    seq -f "$SEGMENTS/%.0f" 32768 | xargs touch
    go
    await_work
    assert_equal "$(count_segments)" $((32768 + 1))
    finish
}

@test "the folder is removed however deep a tree the job leaves in it" {
    start_job processes work
    mkdir -p "$SEGMENTS/$(printf 'd/%.0s' $(seq 500))"
    go
    await_work
    finish
    [[ ! -e ${SEGMENTS%/*} ]]
}

@test "an ordinary user's process is sampled under a umask that allows nothing" {
    require_root
    cd "$(make_shared_dir)"
    cp -r "$BUILD"/{bin,lib,libexec} "$PROGRAMS/processes" .
    as_user nobody bin/siteprof run --profile="$MODE" --rate 1000 -o profile -- ./processes daemon
    assert_sampled
    rm -r "$PWD"
}

@test "the segments of processes that ended are removed while the job runs" {
    start_job sh -c 'seq 300 | xargs -n 1 true; echo done'
    go
    await_work
    eventually 30 prints 1 count_segments
    finish
}

@test "a tmpfs that fills up drops samples, and counts them" {
    require_namespaces
    on_small_tmpfs 16k 0 stacks restless
    assert_report '.runs[0] | .quality.samples_dropped > 0 and .cpu_s > 0.7'
}

@test "a tmpfs with no room for threads leaves them unsampled, and counts them" {
    require_namespaces
    on_small_tmpfs 48k 0 threads crowd
    assert_report '.runs[0].quality.threads_not_sampled > 200'
}

@test "a tmpfs that is full from the start loses the process, and counts it" {
    require_namespaces
    on_small_tmpfs 16k 16384 processes child
    assert_report '.quality.processes_lost > 0'
}
