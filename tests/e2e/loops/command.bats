#!/usr/bin/env bats
# `siteprof loops`: the compilers' remarks, and directives that are applied or must be refused.
# tests/run: computes, 8 s
# shellcheck disable=SC2016,SC2034

load loops

# Each loop must have samples, even where the kernel's tick allows only 250 a second.
setup_file() {
    local source
    cd "$BATS_FILE_TMPDIR" || return
    for source in proposals.c proposals.f90; do
        cp "$ROOT/tests/e2e/loops/$source" .
        gfortran -O1 -g -fno-inline -o "$source.serial" "$source"
        siteprof run --rate 1000 -o "$source.profile" -- "./$source.serial" 1 &>/dev/null
        siteprof loops "$source.profile" --limit 20 --json >"$source.json"
    done
}

# read_answer SOURCE
read_answer() {
    SOURCE=$BATS_FILE_TMPDIR/$1
    REPORT=$(<"$SOURCE.json")
}

# verdict NAME   Prints a filter for the verdict on the loop with that comment.
verdict() {
    echo "first(.runs[0].loops[].openmp[] | select(.line == $(line_of "$1" "$SOURCE")))"
}

# assert_scopes NAME EXPECTED
assert_scopes() {
    assert_report "$(verdict "$1") | [.proved, (.variables | sort_by(.name)[] | \"\(.name) \(.scope)\")]
                   | join(\", \")" "$2"
}

# assert_refused NAME VARIABLE
assert_refused() {
    assert_report "$(verdict "$1") | [.proved, (.variables[] | select(.scope == \"unproved\").name)]" \
        "[false,\"$2\"]"
}

# Puts each directive that the filter gives into a copy of the source.
apply_directives() {
    ask "[.runs[0].loops[].openmp[] | $1] | unique_by(.line) as \$all
         | \$source | split(\"\n\") | to_entries[]
         | .key as \$index | (\$all[] | select(.line == \$index + 1).directive), .value" \
        --rawfile source "$SOURCE" >"threaded.${SOURCE##*.}"
}

# The numbers are small integers and their halves, so a sum is the same in any order.
assert_same_results_in_threads() {
    apply_directives 'select(.proved)'
    gfortran -O1 -fopenmp -o threaded "threaded.${SOURCE##*.}"
    assert_equal "$(nm threaded | grep --count _omp_fn)" "$1"
    assert_equal "$(OMP_NUM_THREADS=4 ./threaded 0 | md5sum)" "$("$SOURCE.serial" 0 | md5sum)"
}

@test "C: proved directives give the same results in threads" {
    read_answer proposals.c
    assert_scopes proved "true, count shared, from shared, square private, sum reduction, to shared"
    assert_scopes nested "true, count shared, grid shared, x private"
    assert_same_results_in_threads 2
}

@test "C: a recurrence, aliasing, a call and an indirect store are refused" {
    read_answer proposals.c
    assert_refused recurrence values
    assert_refused aliasing to
    assert_refused indirect to
    assert_report "$(verdict calling) | [.proved, .directive]" '[false,null]'
    assert_contains "$(ask "$(verdict calling).obstacle")" "it calls count_call"
}

@test "C: so is what gcc could mend by other means than a directive" {
    read_answer proposals.c
    assert_refused global_sum total
    assert_refused second_index next
    assert_refused no_reduction sum
    assert_contains "$(ask "$(verdict scratch).variables")" '"pair","scope":"unproved"'
    assert_contains "$(ask "$(verdict last_value).variables")" '"last","scope":"unproved"'
    assert_contains "$(ask "$(verdict leaving).obstacle")" "OpenMP does not take this loop"
}

@test "a directive with unproved variables does not compile as it is" {
    read_answer proposals.c
    apply_directives "select(.line == $(line_of recurrence "$SOURCE"))"
    run -1 env LC_ALL=C gcc -fopenmp -c threaded.c
    assert_contains "$output" "'values' not specified"
}

@test "Fortran: proved directives give the same results in threads, and the rest is refused" {
    read_answer proposals.f90
    assert_scopes proved "true, around private, from shared, largest reduction, squares reduction, to shared"
    assert_scopes inner_only "true, a shared, j shared"
    assert_refused recurrence a
    assert_refused aliasing to
    assert_refused indirect a
    assert_refused dummy_sum total
    assert_same_results_in_threads 2
}

@test "the text has the directive, and says what keeps gcc from answering" {
    local profile=$BATS_FILE_TMPDIR/proposals.c.profile
    run -0 siteprof loops "$profile" --limit 20
    assert_contains "$output" $'\n#pragma omp parallel for default(none) shared('
    assert_contains "$output" "assumes a build with no -D options"
    refute_contains "$output" ulimit
    run -0 siteprof loops "$BATS_FILE_TMPDIR/proposals.f90.profile" --limit 20 --flags -DNONE
    assert_contains "$output" "ulimit -s unlimited"
    refute_contains "$output" "assumes a build"
    run -0 siteprof loops "$profile" --limit 1 --gcc no-such-gcc --json
    assert_contains "$output" "there is no no-such-gcc to ask"
    run -0 siteprof loops "$profile" --limit 1 --flags "-include absent.h" --json
    assert_contains "$output" "gcc cannot compile the file (absent.h"
}

# remarks_on NAME PATH
remarks_on() {
    siteprof loops "$BATS_FILE_TMPDIR/proposals.c.profile" --limit 20 --remarks "$2" --gcc true --json |
        jq --raw-output ".runs[0].loops[] | select(.function == \"$1\").remarks[] | \"\(.vectorized) \(.text)\""
}

@test "gcc's and clang's remarks are joined to their own loops" {
    local given
    cp "$ROOT/tests/e2e/loops/proposals.c" .
    mkdir records
    gcc -O3 -c proposals.c -fopt-info-vec-optimized-missed=gcc.txt
    assert_contains "$(remarks_on recurrence gcc.txt)" "false not vectorized"
    assert_contains "$(remarks_on aliasing gcc.txt)" "true loop vectorized"
    refute_contains "$(remarks_on recurrence gcc.txt)" true

    clang -O2 -fno-inline -c -o records/proposals.o proposals.c -fsave-optimization-record \
        -Rpass=loop-vectorize -Rpass-analysis=loop-vectorize 2>clang.txt
    for given in clang.txt records; do
        assert_contains "$(remarks_on proved "$given")" "cannot prove it is safe to reorder floating-point"
        assert_contains "$(remarks_on scratch "$given")" "true vectorized loop (vectorization width: 2"
    done
}

@test "remarks that are missing or are none get an error" {
    run -1 siteprof loops "$BATS_FILE_TMPDIR/proposals.c.profile" --remarks absent
    assert_contains "$output" "cannot read absent"
    run -1 siteprof loops "$BATS_FILE_TMPDIR/proposals.c.profile" --remarks "$BUILD/bin/siteprof"
    assert_contains "$output" "has no remark on vectorizing"
}
