# A brief, seeded run of each fuzz target. `make fuzz` runs them for longer.

load harmless

# fuzz TARGET RUNS
fuzz() {
    run "$BUILD/tests/fuzz/$1" -seed=1 -runs="$2" -max_len=512 -len_control=0 -timeout=60
    assert_equal "$status" 0
    assert_contains "$output" "Done $2 runs"
}

@test "the walker survives any unwind data and any stack" {
    fuzz walker 40000
}

@test "the collector makes a sound profile of any segment" {
    long_form
    fuzz segment 400
}

@test "the collector reads the names of any file" {
    long_form
    fuzz symbols 1500
}
