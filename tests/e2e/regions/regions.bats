#!/usr/bin/env bats
# siteprof.h and siteprof.f90: stopping, starting and named regions.
# shellcheck disable=SC2016

load ../report/report

PATH=$BUILD/tests/regions:$PATH
STRICT=(-O2 -Wall -Wextra -pedantic -Werror)

# region NAME   Prints a filter.
region() {
    echo ".runs[0].named_regions[] | select(.name == \"$1\")"
}

# between FROM TO   Prints the seconds between two of the marks that the program wrote to `marks`.
between() {
    echo "$(sed -n "s/^$2=//p" marks) - $(sed -n "s/^$1=//p" marks)"
}

# A region's time lies between what the program's own clock read just inside it and just outside.
assert_timed() {
    assert_between "$(ask "$1")" "$2 - 0.001" "$3 + 0.001" "$1"
}

assert_solves_with_and_without_profiler() {
    run -0 ./solve
    assert_contains "$output" "done"
    rm -rf profile
    profile ./solve
    assert_report '.runs[0].named_regions | map([.name, .calls.mean])' '[["solve",3]]'
    assert_report '.runs[0].region_calls_unmatched' 0
}

@test "C, C++ and Fortran need no library, as PIE or not" {
    local flags
    for flags in "-fPIE -pie" "-fno-pie -no-pie"; do
        read -ra flags <<<"$flags"
        gcc -std=c89 "${STRICT[@]}" "${flags[@]}" -I "$BATS_TEST_DIRNAME/../../.." -o solve \
            "$BATS_TEST_DIRNAME/solve.c"
        assert_solves_with_and_without_profiler
        g++ -std=c++98 "${STRICT[@]}" "${flags[@]}" -I "$BUILD/include" -o solve \
            "$BATS_TEST_DIRNAME/scoped.cc"
        assert_solves_with_and_without_profiler
        gfortran -std=f2008 "${STRICT[@]}" "${flags[@]}" -o solve "$BUILD/include/siteprof.f90" \
            "$BATS_TEST_DIRNAME/solve.f90"
        assert_solves_with_and_without_profiler
    done
}

@test "a static program runs, and SITEPROF_DISABLE leaves nothing behind" {
    gcc "${STRICT[@]}" -static -I "$BATS_TEST_DIRNAME/../../.." -o solve "$BATS_TEST_DIRNAME/solve.c"
    run -0 siteprof run -o static -- ./solve
    assert_contains "$output" "done"

    gcc -std=c89 "${STRICT[@]}" -DSITEPROF_DISABLE -I "$BATS_TEST_DIRNAME/../../.." -o solve \
        "$BATS_TEST_DIRNAME/solve.c"
    refute_contains "$(nm -D solve)" dlsym
    profile ./solve
    assert_report '.runs[0] | [.named_regions, .stopped_s, .stopped_cpu_s]' '[[],null,null]'
}

@test "time while stopped shows under no function, in any thread, and is told" {
    profile annotated mark=a stop stop mark=b unwanted=0.4 nap=0.8 unwanted-threads=0.1 mark=c \
        start mark=d wanted=0.6 >marks
    assert_report '[.runs[0] | .functions[].name, .lines[].function, .timeline.slices[].function
        | strings | select(test("unwanted|nap|sleep|join|stopped"))]' '[]'
    refute_contains "$(siteprof export profile --format folded)" stopped
    assert_timed '.runs[0].stopped_s.mean' "$(between b c)" "$(between a d)"
    assert_seconds '.runs[0].stopped_cpu_s' 0.8 0.2
    assert_seconds '.runs[0].cpu_s' 1.4 0.2
    assert_seconds '.runs[0] | fn("wanted").total_s.mean' 0.6 0.1
    assert_between "$(ask '.runs[0].shares.compute_pct')" 60 100
    assert_between "$(ask '[.runs[0].lines[].share_pct] | add')" 70 100.1
    assert_contains "$(siteprof report profile)" "Left out  The program stopped sampling for"
}

@test "a rank that leaves out more than the others is not called underworked" {
    profile mpiexec.mpich -n 2 annotated wanted=0.2 1:stop wanted=1
    assert_report '.runs[0].stopped_s | [.min, .max_rank]' '[0,1]'
    refute_finding rank-imbalance
}

@test "nested regions are timed exactly, without recursion twice or the time stopped" {
    profile annotated mark=a begin=outer mark=b wanted=0.05 mark=c begin=inner mark=d \
        begin=outer begin=inner nap=0.1 end=inner end=outer mark=e end=inner mark=f \
        stop mark=g nap=0.2 mark=h start mark=i end=outer mark=j >marks
    assert_timed "$(region inner).total_s.mean" "$(between d e)" "$(between c f)"
    assert_timed "$(region outer).total_s.mean" "$(between b f)" "$(between a g) + $(between h j)"
    assert_seconds '.runs[0].named_regions | (map(.self_s.mean) | add) - .[0].total_s.mean' 0 0.001
    assert_report '.runs[0].named_regions | map([.name, .calls.max])' '[["outer",2],["inner",2]]'
}

@test "regions are compared across ranks, and one that a rank lacks counts as 0" {
    profile mpiexec.mpich -n 3 annotated begin=all 1:begin=one 1:wanted=0.2 1:end=one end=all
    assert_report "$(region one) | [.calls.min, .calls.max, .total_s.min, .total_s.max_rank]" \
        '[0,1,0,1]'
    assert_report "$(region one).imbalance_pct" 100
    assert_report "$(region all).calls | [.min, .max]" '[1,1]'
    assert_contains "$(siteprof report profile)" "Min   Mean    Max  Rank   Self   Calls  Named region"
    [[ $(siteprof report profile --regions) =~ \ one ]]
}

@test "threads keep their own regions, and lose no call" {
    profile annotated begin=main entering-threads=20000 end=main nap=0.3
    assert_report "$(region shared) | [.calls.max, .other_threads_calls]" '[0,80000]'
    assert_report '.runs[0].region_calls_unmatched' 4
    assert_between "$(ask "$(region 'left open').other_threads_s")" 0 \
        "4 * $(ask "$(region main).total_s.mean")"
}

@test "unbalanced calls are counted, and a region that is open at a kill keeps its time" {
    run -137 siteprof run -o profile -- annotated end=never begin=outer begin=forgotten end=outer \
        begin=open wanted=0.4 die=9
    read_report profile
    assert_report '.runs[0].region_calls_unmatched' 2
    assert_between "$(ask "$(region open).total_s.mean")" 0.3 "$(ask '.runs[0].elapsed_s')"
    assert_contains "$(siteprof report profile)" "2 region calls had no matching begin or end"
}

@test "too many names, too deep a nest and no name are dropped and counted" {
    profile annotated nest=1000 no-name many-names=5000
    assert_report '.runs[0].named_regions | length' 256
    assert_report '.runs[0] | [.region_calls_dropped, .region_calls_unmatched]' \
        "[$((1000 - 128 + 1 + 5000 - 255)),0]"
    assert_between "$(siteprof report profile | wc -l)" 10 60
}

@test "odd names stay text" {
    local long
    long=$(printf 'x%.0s' {1..64})
    profile annotated $'begin=\e[2J%s%n' $'begin=\xff' $'begin=\xfe' "begin=Größe <b>'" \
        "begin=${long}1" "end=${long}2"
    assert_report '.runs[0].named_regions | map([.name, .calls.max]) | sort' \
        "[[\"?\",2],[\"?[2J%s%n\",1],[\"Größe <b>'\",1],[\"$long\",1]]"
    refute_contains "$(siteprof report profile --regions)" $'\e'
}

@test "a fork's child stays stopped, and has regions of its own" {
    profile annotated begin=parent stop fork unwanted=0.3 start end=parent begin=child wanted=0.3 \
        end=child
    assert_report '[.runs[].functions[].name | select(. == "unwanted")]' '[]'
    assert_report '[.runs[] | select(fn("wanted")) | .named_regions[].name, .region_calls_unmatched]' \
        '["child",0]'
}

@test "a library that fakes the clock does not reach the regions" {
    gcc -shared -fPIC -o frozen.so -x c - <<<'#include <time.h>
        int clock_gettime(clockid_t clock, struct timespec *now) { now->tv_sec = 1; return 0; }'
    profile sh -c 'LD_PRELOAD=$LD_PRELOAD:./frozen.so exec annotated begin=rest nap=0.3 end=rest'
    assert_between "$(ask "$(region rest).total_s.mean")" 0.3 "$(ask '.runs[0].elapsed_s')"
}

@test "mode full has regions and stops too" {
    siteprof run --profile=full -o profile -- annotated stop unwanted=0.1 start begin=a end=a
    read_report profile
    assert_report '.runs[0] | [.named_regions[].name, .stopped_s.min >= 0.1, fn("unwanted")]' \
        '["a",true,null]'
}

@test "a crash while stopped still shows its stack" {
    ulimit -c 0
    run -139 siteprof run -o profile -- annotated stop unwanted=0.1 die=11
    read_report profile
    assert_report '.runs[0].crash.frames | any(. == "main")' true
}
