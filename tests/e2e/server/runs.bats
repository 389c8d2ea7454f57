#!/usr/bin/env bats
# The routes behind the pages: call trees, the map of ranks, exports, and the job list's filters.

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

# shellcheck disable=SC2016 # jq's variable
readonly CALLS='. as $tree | [.calls[] | [.depth, $tree.functions[.function].name, .self_s]] | sort'

# Rank r of the four takes r + 1 seconds in solve, and waits for the last.
upload_two_nodes() {
    upload job_id="$JOB" step_nodes=2 step_tasks=4 node_tasks=2 node=n1
    upload job_id="$JOB" step_nodes=2 step_tasks=4 node_tasks=2 node=n2 first_rank=2
}

@test "a tree has the mean of all ranks, or one rank's times" {
    upload_two_nodes
    get "/api/v1/trees/$JOB"
    assert_answer "$CALLS" '[[0,"main",0],[1,"MPI_Barrier",1.5],[1,"solve",2.5]]'
    get "/api/v1/trees/$JOB?rank=2"
    assert_answer "$CALLS" '[[0,"main",0],[1,"MPI_Barrier",1],[1,"solve",3]]'
}

@test "a rank's tree is of the run asked for, though another is larger on its node" {
    upload_two_nodes
    upload job_id="$JOB" step_id=1 node=n1 function=mesh seconds=12
    get "/api/v1/trees/$JOB?run=1&rank=0"
    assert_answer "$CALLS" '[[0,"main",0],[1,"MPI_Barrier",3],[1,"solve",1]]'
    get "/api/v1/trees/$JOB?run=2"
    assert_answer "$CALLS" '[[0,"main",0],[1,"mesh",12]]'
    get "/api/v1/trees/$JOB?step=1"
    assert_answer "$CALLS" '[[0,"main",0],[1,"mesh",12]]'
}

@test "a run keeps its id when a larger one takes its number, and the id serves for it" {
    local id
    upload_two_nodes
    get "/api/v1/jobs/$JOB"
    id=$(jq -r '.runs[0].id' answer)
    upload job_id="$JOB" step_id=1 node=n1 function=mesh seconds=100
    get "/api/v1/jobs/$JOB"
    assert_answer '.runs[1] | [.id, .number]' "[\"$id\",2]"
    get "/api/v1/trees/$JOB?run=$id"
    assert_answer '[.functions[].name] | sort' '["MPI_Barrier","main","solve"]'
    get "/api/v1/ranks/$JOB?run=$id"
    assert_answer '.columns | length' 4
    get "/api/v1/compare?a=$JOB&b=$JOB&run_a=$id"
    assert_answer '.a | [.run_id, .run]' "[\"$id\",2]"
    get "/api/v1/exports/$JOB?run=$id"
    assert_equal "$(<answer)" "$(siteprof export "$JOB" --format folded --run 2)"
    assert_equal "$(<answer)" "$(siteprof export "$JOB" --format folded --run "$id")"
    get "/api/v1/exports/$JOB?run=r00000000"
    assert_refused 404 'there is no run r00000000'
    run -1 siteprof report "$JOB" --run r00000000
    assert_contains "$output" 'there is no run r00000000'
}

@test "the map of many ranks keeps each column's extremes, and narrows to single ranks" {
    upload job_id="$JOB" step_tasks=1000 node_tasks=1000
    get "/api/v1/ranks/$JOB"
    assert_answer '.columns | [length, (.[1] | .first, .last, .rank)]' '[334,3,5,5]'
    assert_answer '.functions[0] | [.name, .mean_s, .min_s[1], .max_s[1], .max_s[-1]]' \
        '["solve",500.5,4,6,1000]'
    get "/api/v1/ranks/$JOB?first=7&last=8"
    assert_answer '[[.columns[].compute_s], .functions[0].max_s]' '[[8,9],[8,9]]'
}

@test "what is not there, or makes no sense, is refused with its cause" {
    upload_two_nodes
    local target status cause
    while read -r target status cause; do
        get "/api/v1/${target/JOB/$JOB}"
        assert_refused "$status" "$cause"
    done <<'END'
trees/JOB?run=2 404 no profile of that run or rank
trees/JOB?rank=4 404 no profile of that run or rank
trees/JOB?step=0&rank=4 404 no profile of rank 4
trees/JOB?step=7 404 no profile of that step
trees/JOB?stacks=all 400 charged or raw
ranks/JOB?first=4 404 no profile of that run or rank
ranks/JOB?first=2&last=1 400 last must be
exports/JOB?format=tau 400 folded or pprof
exports/JOB?run=2 404 there is no run 2
jobs?sort=name 400 start, cpu_s or elapsed_s
jobs?job=x 400 a job id is like
END
}

@test "the server's pprof is the CLI's, until the uploads are deleted" {
    upload_two_nodes
    get "/api/v1/exports/$JOB?format=pprof"
    siteprof export "$JOB" --format pprof | cmp - answer
    get "/api/v1/jobs/$JOB"
    sql 'DELETE FROM store.uploads' >/dev/null
    get "/api/v1/exports/$JOB"
    assert_refused 410 'no longer kept'
    siteprof report "$JOB" --html >job.html 2>warning
    assert_contains "$(<warning)" 'lacks flame graphs'
    assert_contains "$(<job.html)" '"name":"solve"'
}

@test "the job list filters, and sorts and pages by size" {
    local id query expected
    upload job_id=9001 seconds=2 array_job_id=9000 array_task_id=1
    upload job_id=9002 seconds=3 array_job_id=9000 array_task_id=2 program=mesher
    upload job_id=9003 seconds=1 job_state=TIMEOUT
    for id in 9001 9002 9003; do
        get "/api/v1/jobs/$id"
    done
    get '/api/v1/jobs?job=9002'
    assert_answer '.rows[0] | [.verdict, .shares.compute_pct, .parallel_pct]' '["compute",100,null]'
    id=$(jq '.rows[0].stored_id' answer)
    while read -r query expected; do
        get "/api/v1/jobs?$query"
        assert_answer '[.rows[].id]' "$expected"
    done <<END
sort=cpu_s [9002,9001,9003]
sort=elapsed_s&before=$id [9001,9003]
job=9000 [9002,9001]
job=9000_1 [9001]
program=mesher [9002]
state=TIMEOUT [9003]
since=$START_S [9003,9002,9001]
since=$((START_S + 1)) []
until=$START_S []
END
}
