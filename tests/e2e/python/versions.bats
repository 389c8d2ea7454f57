#!/usr/bin/env bats
# Each build of CPython against a script's own timers.
# tests/run: computes, 12 s
# shellcheck disable=SC2016

load python

# Each line of the file `timers` is a function and the CPU time that the script measured for it.
assert_timers_agree() {
    local name seconds
    assert_equal "$(wc -l <timers)" 6
    while read -r name seconds; do
        assert_between "$(ask ".runs[0] | fn(\"$name\").all_threads_cpu_s")" \
            "$seconds - 0.06" "$seconds + 0.06" "$name"
    done <timers
}

assert_phases_are_named() {
    local hot_line
    hot_line=$(grep --line-number 'the hot line' "$HERE/phases.py" | cut -d: -f1)
    assert_timers_agree
    assert_report '.runs[0] | [fn("Grid.relax", "statistics.pvariance") | .group, .library]' \
        '["USER","phases.py","PYTHON","statistics"]'
    assert_report '.runs[0] | first(.lines[] | select(.function == "Grid.relax")).line' "$hot_line"
    assert_between "$(seconds_in "main;timed$(printf ';descend%.0s' {0..50})[; ]")" 0.19 0.31 "the recursion"
    assert_between "$(seconds_in 'main;nap;.*(sleep|select)')" 0.25 0.55 "the sleep"
}

assert_no_name_is_wrong() {
    siteprof run --rate 1000 -o profile -- "$PYTHON" "$HERE/reused.py"
    assert_between "$(seconds_in 'call_red;red_|call_tan;tan_')" 0.2 0.45 "the time with right names"
    assert_equal "$(seconds_in 'call_red;tan_|call_tan;red_')" 0
}

# Before 3.11 each frame takes C stack too, which would not hold so many.
assert_depth_keeps_the_name() {
    profile "$PYTHON" "$HERE/deep.py"
    assert_seconds '.runs[0] | fn("work").self_s.mean' 0.25 0.06
}

assert_python_is_read() {
    profile "$PYTHON" "$HERE/phases.py" >timers
    assert_phases_are_named
    assert_report '.runs[0].interpreter | [.language, .version[:'${#1}'], .frames_read, .free_threaded]' \
        "[\"Python\",\"$1\",true,${2:-false}]"
    assert_no_name_is_wrong
}

assert_release_is_read() {
    use_python "$1"
    if [[ $1 == *t ]]; then
        assert_python_is_read "${1%t}" true
    else
        assert_python_is_read "$1"
    fi
}

@test "Debian's stripped Python" {
    assert_python_is_read 3.11
    assert_depth_keeps_the_name
}

@test "3.8, the oldest" {
    assert_release_is_read 3.8
}

@test "3.14, free-threaded" {
    assert_release_is_read 3.14t
    assert_depth_keeps_the_name
}

@test "all the other releases" {
    long_form
    for release in 3.9 3.10 3.12 3.13 3.13t 3.14 3.15; do
        echo "Python $release"
        assert_release_is_read "$release"
    done
}

@test "a shared libpython that a program loads, below that program's own functions" {
    profile "$BUILD/tests/python/embedding" libpython3.11.so.1.0 "$HERE/phases.py" >timers
    assert_phases_are_named
    assert_between "$(seconds_in 'main;run_script;.*;timed;Grid.relax')" 0.19 0.31
}

BUSY='import time
while time.process_time() < 1.1: sum(range(9999))'

@test "an unknown version keeps the interpreter's functions, and is told so" {
    "$PYTHON" "$HERE/renumber.py" python3.99
    profile ./python3.99 -c "$BUSY"
    assert_report '.runs[0] | [.interpreter.frames_read, .healthy, ([.functions[].group] | index("USER"))]' \
        '[false,false,null]'
    assert_contains "$(report_in_one_line)" "cannot read the frames of version 3.99.2"
}

@test "so does a Python that is sampled from outside" {
    SITEPROF_TEST_MODE=outside profile "$PYTHON" -c "$BUSY"
    assert_report '.runs[0].healthy' false
    assert_contains "$(report_in_one_line)" "a script's functions cannot be seen from outside"
}
