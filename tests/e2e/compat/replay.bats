#!/usr/bin/env bats
# The comparison itself: what it lets pass, and that it names what it does not.
# tests/run: computes, 2 s

load compat

RECORDED='{"cpu_s": 1.5, "name": "solve", "ranks": [1, 2], "columns": ["a"], "uses_mpi": true,
           "findings": [{"id": "io-bound", "text": "Old words.", "saving_s": 2}]}'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    echo "$RECORDED" >report.json
    : >corrections.toml
    "$COMPAT/replay.py" record answers.zst <<<'json cat report.json'
}

# check_after JQ_FILTER
check_after() {
    jq "$1" <<<"$RECORDED" >report.json
    "$COMPAT/replay.py" check answers.zst corrections.toml
}

# assert_named JQ_FILTER PART_OF_THE_MESSAGE
assert_named() {
    run -1 check_after "$1"
    assert_contains "$output" "$2"
}

@test "new fields, columns and findings pass, and so do other words" {
    check_after '.gpu = 1 | .columns += ["b"] | .findings[0].text = "New words."
                 | .findings = [{id: "gpu-idle"}] + .findings'
    refute_contains "$(zstd --decompress --stdout answers.zst)" 'Old words'
}

@test "a removal or a change fails, and is named" {
    assert_named 'del(.cpu_s)' '.cpu_s is missing'
    assert_named '.cpu_s = 1.5001' '.cpu_s was 1.5, and is 1.5001'
    assert_named '.cpu_s = null' '.cpu_s was 1.5, and is null'
    assert_named '.uses_mpi = 1' '.uses_mpi was true, and is 1'
    assert_named '.name = "Solve"' '.name was "solve"'
    assert_named '.ranks += [3]' '.ranks had 2 items, and has 3'
    assert_named '.columns = ["b", "a"]' '.columns[0] was "a"'
    assert_named '.findings = []' '.findings.io-bound is missing'
    assert_named '.findings[0].text = null' '.findings.io-bound.text was'
    rm report.json
    run -1 "$COMPAT/replay.py" check answers.zst
    assert_contains "$output" 'status was 0, and is 1: cat: report.json'
}

@test "a correction excuses its own path alone, and needs a reason" {
    printf '%s\n' '[[correction]]' 'request = "json cat *"' 'path = ".ranks[*]"' >corrections.toml
    assert_named . 'needs a request, a path and a reason'
    echo 'reason = "They were counted from 1."' >>corrections.toml
    check_after '.ranks = [0, 1]'
    assert_named '.ranks = [0, 1] | .cpu_s = 2' '.cpu_s was 1.5'
}
