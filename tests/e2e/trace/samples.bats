#!/usr/bin/env bats
# Stacks in time, what the report says of them, and files that are damaged.
# tests/run: computes, 6 s

load ../../support/common
load trace

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    siteprof run --profile=trace -o "it's here" -- "$TRACE/phases" >waits 2>/dev/null
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$BATS_FILE_TMPDIR/it's here" profile
    cp "$BATS_FILE_TMPDIR/waits" .
}

# A wait may end with one for a core, which is in the program's time of it but is not blocked.
assert_wait() {
    local measured
    measured=$(awk -v name="$2" '$1 == name {print $2}' waits)
    assert_between "$(ask_trace "slices(\"$1\"; \"$2;.*blocked\") | map(.s) | add")" "0.7 * $measured" \
        "$measured + 0.1" "$2"
}

assert_phases() {
    # shellcheck disable=SC2016
    local order='map(.stack | sub(".*;"; "")) | reduce .[] as $name ([]; if last == $name then . else . + [$name] end)'
    assert_trace "slices(\"thread 0 samples\"; \"^main;(.*;)?(first_work|nap|second_work)$\") | $order" \
        '["first_work","nap","second_work"]'
    assert_trace "slices(\"thread 1 samples\"; \"help;(.*;)?(await_turn|late_work)$\") | $order" \
        '["await_turn","late_work"]'
    assert_between "$(ask_trace 'slices("thread 0 samples"; "second_work$") | map(.s) | add')" 0.12 60
    assert_trace 'slices("thread 1 samples"; "late_work$")[0].start
        >= slices("thread 0 samples"; "second_work$")[-1].start' true
    assert_wait 'thread 0 samples' nap
    assert_wait 'thread 1 samples' await_turn
}

@test "both formats have each thread's work and waits in their order, from a folder that was moved" {
    for format in otf2 chrome; do
        read_back $format profile
        assert_equal "$REMARKS" ""
        assert_phases
    done
    read_back chrome profile/trace
    assert_phases
}

@test "a program that is sampled from outside has its samples in time too" {
    SITEPROF_TEST_MODE=trace profile "$TRACE/phases-static" >waits
    [[ $(ask '.runs[0].outside.processes') == 1 ]] || skip "perf events are forbidden here"
    read_back chrome profile
    assert_phases
    assert_equal "$(find profile/trace -type f | wc -l)" 1
}

@test "the report says where the trace is and what it holds, and its command exports it" {
    read_report profile
    assert_schema <(echo "$REPORT")
    assert_report '.runs[0].trace.folder' "$(realpath "$BATS_FILE_TMPDIR")/it's here/trace"
    assert_report '.runs[0] | .trace.samples == .quality.samples + .quality.blocked_samples' true
    assert_report '.runs[0].trace | [.bytes, .samples_dropped, .mpi_calls, .limit_reached, .problem]' \
        "[$(cat profile/trace/* | wc -c),0,0,false,null]"
    assert_equal "$(stat -c %a profile/trace profile/trace/* | xargs)" '700 600'
    assert_text_says "Trace $(ask '.runs[0].trace.samples') samples ("
    assert_contains "$(siteprof report profile)" "$(ask '.runs[0].trace.export')"
    # shellcheck disable=SC2016
    assert_report '.runs[0] | .trace.export as $command | any(.notes[]; . == {label: "Trace", text: "`\($command)`", routine: false})' true
    eval "$(ask '.runs[0].trace.export')"
    otf2-print --silent -Werror otf2/traces.otf2
    run -1 eval "$(ask '.runs[0].trace.export')"
    assert_contains "$output" 'otf2 holds an archive already'
}

@test "another mode writes no trace, and the export says what is needed" {
    siteprof run -o lite -- "$PROGRAMS/endings" exit 0.05
    read_report lite
    assert_report '.runs[0].trace' null
    assert_equal "$(ls lite)" profile.siteprof
    run -1 siteprof export lite --format chrome
    assert_contains "$output" 'lite has no trace: that needs --profile=trace'
    run -2 siteprof export profile --format otf2
    assert_contains "$output" 'name a folder with -o PATH'
    run -1 siteprof export profile --format chrome -o /dev/full
    assert_contains "$output" 'No space left'
}

@test "a file that is damaged, cut short or missing is named, and what is whole can still be had" {
    local file size at
    file=$(echo profile/trace/*)
    size=$(stat -c %s "$file")
    cp "$file" whole
    for at in 0 17 40 $((size / 2)) $((size - 20)); do
        printf 'XXXX' | dd of="$file" bs=1 seek="$at" conv=notrunc status=none
        run -1 siteprof export profile --format chrome -o out.json
        assert_contains "$output" "cannot read $file: it is damaged"
        cp whole "$file"
    done
    [[ ! -e out.json ]]

    truncate --size=-5 "$file"
    run -1 siteprof export profile --format chrome -o out.json
    assert_contains "$output" "$file is cut short: $((size - 5)) of $size bytes are there"
    read_back chrome profile/trace
    assert_contains "$REMARKS" 'a file of the trace is cut short'
    assert_trace 'slices("thread 0 samples"; ".") | length > 0' true

    rm "$file"
    run -1 siteprof export profile --format chrome -o out.json
    assert_contains "$output" "$file is missing"
    mkfifo "$file"
    run -1 timeout 60 siteprof export profile --format chrome -o out.json
    assert_contains "$output" "cannot read $file"
}
