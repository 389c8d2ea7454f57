#!/usr/bin/env bats
# The finding about a growing heap, and its near twins, in real programs.
# tests/run: waits, 4 s

load heap

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for shape in leak plateau sawtooth; do
        siteprof run --profile=heap -o $shape -- "$HEAP/known" $shape 2>$shape.txt 3>&- &
        started+=($!)
    done
    wait "${started[@]}"
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

@test "a leak is found, with its caller and its rate" {
    read_report leak
    assert_report '.runs[0].heap.growth.function' remember_step
    assert_between "$(ask '.runs[0].heap.growth.bytes_per_s / 1048576')" 34 46
    assert_contains "$(ask '.runs[0].findings[] | select(.id == "heap-growth").text')" "in remember_step."
}

@test "a plateau and a sawtooth are not" {
    for shape in plateau sawtooth; do
        read_report $shape
        assert_between "$(mib remember_step peak_bytes)" 50 66
        assert_report '.runs[0] | [.heap.growth, (.findings[].id | select(. == "heap-growth"))]' '[null]'
    done
}
