#!/usr/bin/env bats
# Bounds, folders that fail, and kills: the job and its profile come to no harm.
# tests/run: computes, 12 s

load ../../support/common
load ../full/launch
load trace

export SITEPROF_TEST_MODE=full,trace
PROGRAM=(mpirun.mpich -n 1 "$TRACE/messages-mpich")

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p profile
}

# start ARGUMENT...   Runs the program in the background, until it stands by the first file.
start() {
    siteprof run --profile=full,trace -o profile -- "${PROGRAM[@]}" "$@" </dev/null 2>report.txt 3>&- &
    RUN=$!
    eventually 60 test -e first
}

collector() {
    pgrep --parent "$(pgrep --delimiter , --parent "$RUN")" --exact siteprof-collec
}

has_calls() {
    read_back chrome profile/trace 2>/dev/null && [[ $(ask_trace '[calls[]?] | add') == "$1" ]]
}

# assert_profile_is_whole EXCHANGES
assert_profile_is_whole() {
    read_report profile &&
        assert_report '[.runs[0].mpi_traffic.calls[].calls_by_rank[0]] | add' $((3 * $1)) &&
        assert_report '.runs[0].trace | .mpi_calls + .mpi_calls_dropped' $((3 * $1)) &&
        assert_seconds '.runs[0] | fn("work_afterwards").total_s.mean' 0.1
}

# with_mounted COMMANDS ARGUMENT...   Profiles in a namespace where they have mounted profile/trace.
with_mounted() {
    require_root
    mkdir profile/trace
    unshare --mount bash -c "$1" || skip "cannot mount that here"
    timeout --signal=KILL 60 unshare --mount bash -c "$1"' && "$@"' - \
        siteprof run --profile=full,trace -o profile -- "${PROGRAM[@]}" "${@:2}" </dev/null
}

@test "at its limit the file takes no more calls, samples go on, and the report says so" {
    local files=(first) each=25000
    for i in {1..19}; do files+=("$each" "next$i"); done
    SITEPROF_TRACE_MIB=1 start "$each" "${files[@]}"
    for file in first next{1..19}; do
        eventually 60 rm "$file" 2>/dev/null
    done
    wait "$RUN"
    assert_profile_is_whole $((20 * each))
    assert_report '.runs[0].trace | [.limit_reached, .mpi_calls_dropped > 0, .samples_dropped]' '[true,true,0]'
    assert_between "$(cat profile/trace/* | wc -c)" 700000 1048576 "the file's size"
    assert_text_says 'MPI calls at the limit of 1.0 MiB a node and step, which SITEPROF_TRACE_MIB sets.'
    siteprof export profile --format chrome | grep -c -e '"ph":"X"' -e '"B","name":"work_afterwards"' >count
    assert_between "$(<count)" "$(ask '.runs[0].trace.mpi_calls') + 1" "$(ask '.runs[0].trace.mpi_calls') + 30"
}

@test "a ring that overflows costs calls, and no later message is paired on a guess" {
    local collector
    start 10 first 70000 second 10
    eventually 60 has_calls 30
    collector=$(collector)
    kill -STOP "$collector"
    rm first
    eventually 60 test -e second
    kill -CONT "$collector"
    eventually 60 prints true eval 'stat -c %s profile/trace/* | jq ". > 50000"'
    rm second
    wait "$RUN"
    assert_profile_is_whole 70020
    assert_text_says 'MPI calls that the collector could not keep up with.'
    run -0 siteprof export profile --format chrome -o /dev/null
    # The last ten, and the few sends that still fitted when their receives did not.
    [[ $output =~ left\ out\ 1[0-4]\ messages ]] || fail "$output"
}

@test "a program that is killed leaves its calls, and a killed collector is followed by another" {
    start 10 first 20 second
    eventually 60 has_calls 30
    kill -KILL "$(collector)"
    rm first
    eventually 60 test -e second
    kill -KILL "$(<second)"
    wait "$RUN" || true
    read_back otf2 profile
    assert_trace '[([calls[]] | add), (.messages | length)]' '[90,30]'
    assert_equal "$(find profile/trace -type f | wc -l)" 2
}

@test "a folder that cannot be made, and a limit that is no number" {
    touch profile/trace
    profile "${PROGRAM[@]}" 10 </dev/null
    assert_profile_is_whole 10
    assert_report '.runs[0].trace | [.mpi_calls, .samples, .export]' '[0,0,null]'
    assert_text_says '30 MPI calls. The folder could not be written (Not a directory).'
    rm profile/trace
    SITEPROF_TRACE_MIB=1G profile "${PROGRAM[@]}" 10 </dev/null
    assert_report '.runs[0].trace.mpi_calls' 30
    assert_text_says 'SITEPROF_TRACE_MIB is no whole number from 1 to 1048576, and was ignored.'
}

@test "a link in place of the folder or of a file is not followed" {
    local file
    profile "${PROGRAM[@]}" 10 </dev/null
    mv profile/trace elsewhere
    file=$(ls elsewhere)
    mkdir profile/trace
    ln -s "$PWD/elsewhere/$file" profile/trace
    run -1 siteprof export profile --format chrome -o trace.json
    assert_contains "$output" "$file is a symbolic link, which is not followed"

    rm -r profile/trace
    ln -s ../elsewhere profile/trace
    profile "${PROGRAM[@]}" 10 </dev/null
    assert_text_says 'The folder is a symbolic link, which is not followed.'
    assert_equal "$(ls elsewhere)" "$file"
}

@test "a folder that another user has made is not used" {
    require_root
    install -d -m 777 -o nobody profile/trace
    profile "${PROGRAM[@]}" 10 </dev/null
    assert_profile_is_whole 10
    assert_text_says 'The folder belongs to another user.'
    assert_equal "$(ls profile/trace)" ""
}

@test "the collector's children cannot inherit the file, and its writer holds no other" {
    local collector writer
    require_root
    unshare --user true || skip "unshare is forbidden here"
    start 10 first
    eventually 60 has_calls 30
    collector=$(collector)
    find /proc/"$collector"/task/*/fd -type l -printf '%h %l\n' >held || true
    rm first
    wait "$RUN"
    writer=$(grep '\.trace$' held | cut -d ' ' -f 1)
    [[ $writer && $writer != *"/task/$collector/"* ]] || fail "$(<held)"
    assert_equal "$(grep "^$writer " held | grep -c -v /dev/null)" 1
}

@test "room is left for the job on a file system that is filling" {
    with_mounted 'mount -t tmpfs -o size=128k none profile/trace' 40000
    assert_profile_is_whole 40000
    assert_between "$(ask '.runs[0].trace.bytes')" 1 65536
    assert_text_says 'Writing stopped, as the file system was nearly full.'
}

# Nobody reads this FUSE device, so every call on its folder waits for good.
@test "a folder that hangs holds up neither the program nor its profile" {
    with_mounted 'exec 9<>/dev/fuse &&
        mount -i -c -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 hung profile/trace' 1000
    assert_profile_is_whole 1000
    assert_report '[.runs[0].trace.mpi_calls, .quality.collector_restarts]' '[0,0]'
    assert_text_says 'The folder was too slow, or did not answer.'
}
