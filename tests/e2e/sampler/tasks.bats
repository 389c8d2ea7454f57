#!/usr/bin/env bats
# Short tasks and threads are sampled without bias, summed, and known by who started them.
# tests/run: timed, 15 s
# shellcheck disable=SC2016

load ../../support/common
load ../../support/profile

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export PATH=$PROGRAMS:$PATH
}

# own_seconds SUM   Of the tasks' own clocks, which are $1 for prepare() and $2 for score().
own_seconds() {
    awk "{sum += $1} END {print sum}" measured
}

# The errors are four standard deviations for samples of 10 ms, and a tenth for what is around them.
assert_seconds_match_own_clocks() {
    local all error
    all=$(own_seconds '$1 + $2')
    error=$(jq -n "4 * (0.01 * $all * 3 / 16 | sqrt)")
    assert_seconds '.runs[0] | fn("prepare").all_threads_cpu_s' "$(own_seconds '$1')" "$error"
    assert_seconds '.runs[0] | fn("score").all_threads_cpu_s' "$(own_seconds '$2')" "$error"
    assert_seconds '.runs[0] | [fn("prepare", "score").all_threads_cpu_s] | add' "$all" "$all / 10"
    assert_between "$(ask '.runs[0].lines | map(.share_pct) | add')" 80 100.01
}

@test "500 tasks of 12 ms under xargs are one run, with their functions' seconds" {
    profile sh -c 'yes 12 | head -n 500 | xargs -P 2 -n 1 tasks one' >measured
    assert_report '.runs | map([.program, .kind, .tasks.count, .tasks.failed_count])' \
        '[["tasks","tasks",500,0]]'
    assert_seconds_match_own_clocks
    assert_between "$(ask '.runs[0].tasks.shortest_s')" 0.012 0.02
}

@test "500 threads of 4 ms give their functions' seconds" {
    profile tasks threads 500 4 >measured
    assert_seconds_match_own_clocks
}

@test "forks of 4 ms are all counted, sampled or not" {
    profile tasks forks 150 4 >measured
    assert_report '.runs[0] | [.kind, .tasks.count]' '["forked",150]'
    assert_seconds '.runs[0].cpu_s' "$(own_seconds '$1 + $2') * 1.1" 0.06
}

@test "a sum has its tasks' failures, and leaves out the shell that each one had" {
    profile sh -c 'for status in 0 0 3 0 -15 0 0 3 0 0; do sh -c "tasks one 15 $status; true"; done'
    assert_report '.runs | map([.tasks.count, .tasks.failed_count, .ending.text])' '[[10,3,"exit 3"]]'
}

@test "a collector that is killed while it sums counts each task once" {
    cat >job <<'JOB'
collector() { pgrep -f "^[^ ]*siteprof-collector segments=$SITEPROF_SEGMENTS "; }
count_files() { files=("$SITEPROF_SEGMENTS"/*); }

until pid=$(collector); do :; done
for _ in 1 2 3; do
    kill -STOP "$pid"
    yes 2 | head -n 150 | xargs -P 2 -n 1 tasks one
    count_files
    left=$((${#files[@]} - 10))
    kill -CONT "$pid"
    while ((${#files[@]} > left)); do count_files; done
    kill -KILL "$pid"
    killed=$pid
    until pid=$(collector) && [[ $pid != "$killed" ]]; do sleep 0.05; done
done
JOB
    profile bash job >measured
    assert_report '[.quality.collector_restarts, .runs[0].tasks.count]' '[3,450]'
    assert_between "$(ask '.runs[0] | .cpu_s - fn("[starting the program]").all_threads_cpu_s') /
        $(own_seconds '$1 + $2')" 0.75 1.3 # some 50 samples part the two
}

@test "GNU parallel goes behind its tasks, brief or not" {
    local count_and_ms
    for count_and_ms in "40 20" "8 160"; do
        HOME=$PWD profile sh -c 'yes "$2" | head -n "$1" | parallel --will-cite -j 2 tasks one' - \
            "${count_and_ms% *}" "${count_and_ms#* }" >measured
        assert_report '.runs[0] | [.program, .tasks.count]' "[\"tasks\",${count_and_ms% *}]"
        assert_report '.runs[1:] | all(.dispatcher)' true
    done
}

@test "spawned workers are named for their own script, on whichever rank" {
    cat >dock.py <<'SCRIPT'
import multiprocessing, time

def work():
    while time.process_time() < 0.2:
        sum(range(10000))

if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=work).start()
SCRIPT
    cp dock.py fold.py
    ORPHANS=1 profile sh -c 'export PMI_SIZE=2; PMI_RANK=0 "$0" dock.py & PMI_RANK=1 "$0" fold.py; wait' \
        /usr/bin/python3
    assert_report '[.runs[] | select(.kind == "spawned") | [.program, .calls != []]] | sort' \
        '[["dock.py",true],["fold.py",true]]'
}

@test "a rank's earlier pass with the same command keeps its lines to itself" {
    ORPHANS=1 profile sh -c 'export PMI_SIZE=2; PMI_RANK=0 tasks one 200
        PMI_RANK=1 tasks one 400 & PMI_RANK=0 tasks one 400; wait' >measured
    assert_report '[.runs[] | .lines | map(.share_pct) | add | . > 80 and . <= 100.01] | unique' '[true]'
}

@test "the timeline follows the workers of a main thread that only joins them" {
    profile tasks pool 0.8 >measured
    assert_report '.runs[0].timeline.slices | [first.function, .[-2].function]' '["prepare","score"]'
}

@test "workers that share a core are not called blocked, whenever they end" {
    profile taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" tasks pool 0.5 >measured
    assert_report '.runs[0].rank_rows[0] | .core_wait_s > 0.4 and .idle_s < 0.06' true
}
