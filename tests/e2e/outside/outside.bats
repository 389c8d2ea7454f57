# What the sampler cannot reach is sampled from outside, and no CPU time goes missing.
# tests/run: computes, 25 s

load ../../support/common
load ../../support/profile

PATH=$BUILD/tests/outside:$PATH

setup() {
    cd "$(make_shared_dir)" || return
}

# Root may sample the kernel too, so it runs this as a job's user would.
profile_as_user() {
    local user=()
    ((EUID != 0)) || user=(as_user nobody)
    "${user[@]}" siteprof run -o profile "$@" 2>report.txt && read_report profile
}

# assert_cpu FUNCTION SECONDS [ERROR]   In all threads of all runs.
assert_cpu() {
    assert_seconds "[.runs[] | fn(\"$1\").all_threads_cpu_s] | add" "$2" "${3:-0.08}"
}

assert_all_seen() {
    assert_between "$(ask .other.unseen_cpu_s)" 0 0.04 "the CPU time that only the kernel counted"
}

@test "a static program has its functions, callers, threads and system time" {
    profile_as_user -- unreached-static doze 0.3 relax 0.5 delegate 0.6 slurp 0.4
    assert_report '[.not_sampled, (.runs[] | .program, .outside.reason, .threads)]' \
        '[[],"unreached-static","static",2]'
    assert_cpu relax 0.5
    assert_cpu worker 0.5 0.15
    assert_report '.runs[0].quality.stacks_cut' 0
    assert_seconds '.runs[0].cpu_s' 1.5 0.04
    assert_all_seen
    assert_contains "$(<report.txt)" "from outside, by perf events (statically linked)"
    if (($(</proc/sys/kernel/perf_event_paranoid) >= 2)); then
        assert_cpu "[system time]" 0.4
    fi
}

@test "a large frame soon gets a longer copy of the stack" {
    profile_as_user -- unreached-static doze 0.3 hoard 1
    assert_cpu relax 1
    assert_between "$(ask '.runs[0].quality.stacks_cut')" 1 50
    assert_all_seen
}

@test "where the kernel may be sampled, a static program's waits and system time are in its calls" {
    require_root
    profile unreached-static doze 0.6 slurp 0.5
    assert_seconds '.runs[0] | fn("usleep").self_s.mean' 0.6 0.15
    assert_report '.runs[0] | [fn("read").group, fn("[system time]")]' '["IO",null]'
    assert_cpu read 0.5
}

@test "a run that is mostly system time at no known call gets no verdict" {
    (($(</proc/sys/kernel/perf_event_paranoid) >= 2)) || skip "users may sample the kernel here"
    profile_as_user -- unreached-static slurp 1.1
    assert_report '.runs[0] | [.verdict, .healthy]' '[null,false]'
}

@test "threads too brief to be found still count, so that the run is not called idle" {
    profile_as_user -- unreached-static churn 1.1
    assert_between "$(ask '.runs[0].cpu_s + .other.cpu_s')" 1.1 1.6
    assert_report '.runs[0] | [.verdict, .healthy]' '[null,false]'
}

@test "a static program that runs another at the same addresses lends it no names" {
    profile_as_user -- unreached-static doze 0.2 relax 0.4 exec "$PROGRAMS/waits-static" >/dev/null
    assert_report '[.runs[].program] | sort' '["unreached-static","waits-static"]'
    assert_report '.runs[] | select(.program == "waits-static") | fn("relax")' null
    assert_seconds '.runs[] | select(.program == "unreached-static") | .cpu_s' 0.4
    assert_cpu relax 0.4
}

@test "an exec after threads have worked leaves the next program its own time" {
    profile_as_user -- unreached delegate 0.5 exec "$BUILD/tests/outside/unreached-static" smooth 0.6
    assert_cpu smooth 0.6 0.15
    assert_report '.runs[] | select(.program == "unreached-static") | .threads' 1
}

@test "a brief static parent does not get its child's time as well" {
    # shellcheck disable=SC2016
    profile_as_user -- bash -c 'for _ in $(seq 15); do unreached-static run unreached relax 0.03; done'
    assert_cpu relax 0.45 0.2
}

@test "a program that is started through the loader has its own name" {
    local loader
    loader=$(ldd "$BUILD/tests/outside/unreached" | grep -o '/[^ ]*/ld-linux[^ ]*')
    profile_as_user --profile=outside -- "$loader" --library-path /none "$BUILD/tests/outside/unreached" relax 0.4
    assert_report '[.runs[].program]' '["unreached"]'
    assert_cpu relax 0.4 0.15
}

@test "what a shell with no variables starts is found, each under its own name" {
    profile_as_user -- env -i PATH="$PATH" sh -c \
        'unreached doze 0.3 relax 0.4; unreached-static doze 0.3 smooth 0.3; true'
    assert_report '[.runs[] | [.program, .outside.reason]] | sort' \
        '[["unreached","environment"],["unreached-static","static"]]'
    assert_cpu relax 0.4
    assert_cpu smooth 0.3
}

@test "a crash that no sampler saw is named, or at least not called healthy" {
    profile_as_user --profile=outside -- sh -c 'unreached relax 1.1 crash 0; true'
    case $(ask '.runs[0].ending.kind') in
    unknown) assert_report '.runs[0] | [.healthy, .not_judged[].id]' '[false,"ending"]' ;;
    *) assert_report '.runs[0] | [.healthy, .ending.text]' '[false,"signal SIGSEGV"]' ;;
    esac
}

@test "processes too brief to be found are told of as such" {
    # shellcheck disable=SC2016
    profile_as_user --profile=outside -- bash -c 'for _ in $(seq 40); do unreached relax 0.005; done'
    assert_between "$(ask .other.unseen_cpu_s)" 0.1 1
    assert_contains "$(<report.txt)" "too brief to be seen"
}

@test "threads that a library starts behind the wrappers are sampled" {
    LD_LIBRARY_PATH=$BUILD/tests/outside profile_as_user -- unreached deep_bound 1.1
    assert_report '.runs[0] | [.verdict, .threads, .outside.processes]' '["compute",3,0]'
    assert_cpu own_worker 2 0.3
    assert_all_seen
}

@test "a thread that falls silent is sampled from outside meanwhile, and nothing counts twice" {
    profile_as_user -- unreached relax 0.3 deafened 0.8 smooth 0.3
    assert_cpu relax 0.3 0.05
    assert_cpu smooth 0.3 0.05
    assert_seconds '.runs[0] | fn("deafened").total_s.mean' 0.8
    assert_between "$(ask '.runs[0] | fn("deafened").self_s.mean')" 0.35 0.85
}

@test "a long system call is no silence" {
    profile_as_user -- dd if=/dev/urandom of=/dev/null bs=100M count=2 iflag=fullblock status=none
    assert_report '.runs[0].outside' null
}

@test "constructors are part of the run, with their work and their waits" {
    CONSTRUCTOR_WORK=0.6 CONSTRUCTOR_WAIT=0.6 profile_as_user -- slow-start relax 0.3
    assert_report '[.not_sampled, (.runs[] | .program, .outside.processes)]' \
        '[[],"slow-start",0]'
    assert_seconds '.runs[0].cpu_s' 0.9 0.03
    assert_cpu build_tables 0.5 0.15
    assert_cpu relax 0.3 0.05
    assert_seconds '.runs[0] | fn("usleep").self_s.mean' 0.6 0.15
    assert_report '.runs[0].quality.stacks_cut' 0
}

@test "with no perf events, their time is the program's start" {
    CONSTRUCTOR_WORK=0.4 CONSTRUCTOR_WAIT=0.5 "$PROGRAMS/without_perf" siteprof run -o profile -- \
        sh -c 'slow-start relax 0.2; true'
    read_report profile
    assert_report '[.not_sampled, .runs[].program]' '[[],"slow-start"]'
    assert_cpu "[starting the program]" 0.4 0.04
    assert_between "$(ask '.runs[0].elapsed_s')" 1.05 30
    assert_all_seen
}

@test "the time of a program before an exec is not the next one's start" {
    profile unreached relax 0.4 exec "$BUILD/tests/outside/slow-start" smooth 0.2
    assert_seconds '.runs[] | select(.program == "slow-start") | .cpu_s' 0.2 0.04
    assert_all_seen
}

@test "nor does a look just after the exec give it the next one's time" {
    local -a restless=(doze 0.01 relax 0.001 doze 0.01 relax 0.001 doze 0.01 relax 0.001)
    profile unreached relax 0.2 "${restless[@]}" "${restless[@]}" "${restless[@]}" \
        exec "$BUILD/tests/outside/slow-start" smooth 0.3
    assert_between "$(ask '([.runs[].cpu_s] | add) - .job.kernel_cpu_s')" -0.02 0.005
}

@test "Go is sampled with its callers, whether or not it takes the preload" {
    export GOCACHE=${TMPDIR:-/tmp}/siteprof-go-cache CGO_ENABLED=0
    go build -o solver "$BATS_TEST_DIRNAME/solver.go"
    strip -o solver-stripped solver
    [[ ! ${SITEPROF_TEST_SLOW-} ]] || go build -buildmode=pie -o solver-pie "$BATS_TEST_DIRNAME/solver.go"
    for program in solver*; do
        profile_as_user -- "./$program"
        assert_cpu main.relax 0.7 0.2
        assert_between "$(ask '.runs[0].quality | .stacks_cut / .samples')" 0 0.1
        assert_contains "$(siteprof export profile --format folded)" "main.solve;main.relax"
    done
}

@test "--profile=outside puts nothing into a program, and finds its ranks" {
    assert_equal "$(siteprof run --profile=outside -o profile -- env 2>/dev/null | grep -v ^_=)" \
        "$(env | grep -v ^_=)"
    rm -r profile
    profile_as_user --profile=outside -- mpirun.mpich -n 2 unreached doze 0.3 relax 0.4
    assert_report '[.runs[] | .program, .ranks, .ranks_reported, .outside.reason]' '["unreached",2,2,"chosen"]'
    assert_seconds '.runs[0] | fn("relax").self_s.min' 0.4
}

@test "a site can choose it, and it is chosen on a kernel whose timers cut waits short" {
    local preloaded=(siteprof run -o profile -- printenv LD_PRELOAD)
    printf '[node]\nsampling = outside\n' >outside.conf
    printf '[node]\nsampling = preload\n' >preload.conf
    run -1 env SITEPROF_CONF="$PWD/outside.conf" "${preloaded[@]}"
    run -1 setarch --uname-2.6 "${preloaded[@]}"
    run -0 setarch --uname-2.6 env SITEPROF_CONF="$PWD/preload.conf" "${preloaded[@]}"
    run -0 setarch --uname-2.6 siteprof run --profile=full -o profile -- printenv LD_PRELOAD
}

@test "a program that the site excludes is left alone from outside too" {
    printf '[node]\nexclude = unreached\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf profile_as_user --profile=outside -- unreached relax 0.3
    assert_report '[.runs, (.not_sampled[] | .program, .reason)]' '[[],"unreached","excluded"]'
}

@test "mode full gives no counts for a program that it is not in" {
    profile_as_user --profile=full -- unreached-static slurp 0.3
    assert_report '.runs[0].file_io.ranks_counted // 0' 0
}

@test "where the kernel forbids it, a program is listed with its CPU time and the cure" {
    "$PROGRAMS/without_perf" siteprof run -o profile -- unreached-static relax 0.3 2>report.txt
    read_report profile
    assert_report '[.runs, (.not_sampled[] | .program, .reason)]' '[[],"unreached-static","static"]'
    assert_seconds '.not_sampled[0].cpu_s' 0.3 0.03
    assert_contains "$(<report.txt)" "kernel.perf_event_paranoid=2"
}

@test "a collector that is killed takes up a program that it sampled from outside" {
    mkfifo cue
    siteprof run -o profile -- sh -c \
        'read -r _ <cue; exec unreached-static doze 0.2 relax 0.3 doze 1.5 smooth 0.4' 2>/dev/null &
    local run=$! collector
    echo >cue
    eventually 20 pgrep --parent "$run" --exact unreached-stati
    eventually 20 prints 1 pgrep --count --parent "$run" --runstates S --exact unreached-stati
    collector=$(pgrep --parent "$(pgrep --oldest --parent "$run")")
    kill -KILL "$collector"
    wait "$run"
    read_report profile
    assert_report '[.quality.collector_restarts, .runs[].program]' '[1,"unreached-static"]'
    assert_seconds '.runs[0].cpu_s' 0.7 0.04
    assert_cpu smooth 0.4
}
