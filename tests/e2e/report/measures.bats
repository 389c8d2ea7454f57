#!/usr/bin/env bats
# Programs with known times and sizes, and the tables that show them.
# tests/run: timed, 25 s

load report

line_of() {
    grep --line-number --fixed-strings "$2" "$BATS_TEST_DIRNAME/$1" | cut -d: -f1
}

@test "C: callers, lines, inlining, annotate and bytes written" {
    profile serial compute 1.2 save 20
    assert_seconds '.runs[0] | fn("kernel").total_s.mean' 1.2
    assert_seconds '.runs[0].calls[] | select(.caller == "heavy_caller").mean_s' 0.9
    assert_seconds '.runs[0].calls[] | select(.caller == "light_caller").mean_s' 0.3
    assert_contains "$(siteprof report profile --callers=kernel)" "from  light_caller"
    assert_between "$(ask '.runs[0].io.written_bytes')" $((20 << 20)) $(((20 << 20) + 1000))

    assert_report '.runs[0].lines[0] | [.function, (.file | split("/")[-1]), .inlined, .call_line]' \
        "[\"kernel\",\"work.h\",\"burn\",$(line_of serial.c 'the hot call')]"
    assert_seconds '[.runs[0].lines[].cpu_s] | add' 1.15 0.15
    run -0 siteprof annotate profile
    [[ $output =~ [0-9]%\ +$(line_of serial.c 'the hot call')\ +burn\(seconds\) ]]
    [[ $output =~ [0-9]%\ +$(line_of work.h 'sum = sum + i')\ +sum\ = ]]
}

@test "annotate finds moved sources, keeps them printable, and says when there are no lines" {
    profile serial compute 0.3
    mkdir moved
    sed 's/the hot call/\x1b[2J moved/' "$BATS_TEST_DIRNAME/serial.c" >moved/serial.c
    run -0 siteprof annotate profile --source moved
    assert_contains "$output" "?[2J moved"
    assert_contains "$output" "written after the run began"

    strip --strip-debug -o bare "$BUILD/tests/report/serial"
    profile ./bare compute 0.3
    run -1 siteprof annotate profile
    assert_contains "$output" "compile the program with -g"
}

@test "annotate on another user's profile opens none of the reader's own files" {
    require_root
    cd "$(make_shared_dir)"
    mkdir -m 700 private
    seq -f 'secret %g' 20 >private/notes
    printf '%s\n' '#include <time.h>' "#line 5 \"$PWD/named.c\"" \
        'int main(void) { while (clock() < 300000) for (volatile int i = 0; i < 99999; i++); }' >spin.c
    cc -g -o spin spin.c
    as_user nobody siteprof run -o profile -- ./spin

    as_user nobody ln -s private/notes named.c
    run -0 siteprof annotate profile
    refute_contains "$output" secret
    assert_contains "$output" "is not the profiled user's file"
    mkdir elsewhere
    ln -s ../private/notes elsewhere/named.c
    refute_contains "$(siteprof annotate profile --source elsewhere)" secret

    rm named.c elsewhere/named.c
    as_user nobody sh -c 'seq -f "theirs %g" 20 >named.c'
    assert_contains "$(siteprof annotate profile)" 'theirs 5'
    seq -f 'copied %g' 20 >elsewhere/named.c
    assert_contains "$(siteprof annotate profile --source elsewhere)" 'copied 5'
}

@test "C++" {
    profile solver
    assert_seconds '.runs[0] | fn("physics::Grid::relax").total_s.mean' 1.2
    assert_seconds '.runs[0] | fn("physics::Norm<float>::measure").total_s.mean' 0.4
}

@test "Fortran with OpenMP, under both MPIs" {
    local mpi
    for mpi in openmpi mpich; do
        profile "mpirun.$mpi" -n 1 "hybrid.$mpi"
        assert_report '.runs[0] | [.threads, .regions[0].function, .gpu_library]' '[2,"solver::sweep",null]'
        assert_seconds '.runs[0].regions[0].mean_s' 1
        assert_seconds '.runs[0].thread_rows[1].work_s.mean' 1
        assert_report '.runs[0].lines[0].file | endswith("hybrid.f90")' true
    done
    assert_contains "$(siteprof report profile --threads)" "solver::sweep"
}

@test "C under both MPIs: MPI calls by caller, and lines of all ranks" {
    local mpi
    for mpi in openmpi mpich; do
        profile "mpirun.$mpi" -n 2 "ranks.$mpi" uneven 1
        assert_seconds '.runs[0] | fn("solve").total_s.max' 1
        assert_seconds '.runs[0] | fn("solve").total_s.min' 0.25
        assert_seconds '.runs[0].calls[] | select(.callee == "solve").mean_s' 0.625
        assert_seconds '[.runs[0].lines[] | select(.function == "solve").cpu_s] | add' 1.2 0.15
        [[ $(siteprof report profile --mpi) =~ MPI_Barrier\ +exchange ]]
    done
}

@test "mpi4py: the run is named for its script" {
    profile mpirun.openmpi -n 2 /usr/bin/python3 -u -m mpi4py "$BATS_TEST_DIRNAME/uneven.py"
    assert_report '.runs[0] | [.program, .ranks, .mpi]' '["uneven.py",2,"Open MPI"]'
    assert_seconds '.runs[0].rank_rows | .[0].compute_s - .[1].compute_s' 1.2 0.15
    assert_finding rank-imbalance "waits in MPI_Barrier (from uneven.py:<module>)."
}

@test "the timeline shows phases, memory and I/O, and halves its resolution" {
    profile serial compute 0.7 hold 60 save 10 doze 4.6
    # shellcheck disable=SC2016
    assert_report '.runs[0] | .elapsed_s as $all | .timeline |
        [.slice_s >= 0.32, (.slices | length) <= 32, (.slices | length) * .slice_s >= $all]' '[true,true,true]'
    assert_report '.runs[0].timeline.slices | [.[0].function, .[-2].function, .[-2].idle_pct.mean]' \
        '["kernel","usleep",100]'
    assert_between "$(ask '.runs[0].timeline.slices[0].rss_kib.max')" 500 10000
    assert_between "$(ask '.runs[0].timeline.slices[-2].rss_kib.max')" 61000 70000
    assert_between "$(ask '[.runs[0].timeline.slices[].written_kib.mean] | add')" 10000 10500
    assert_between "$(ask '.runs[0].node_rows[0].peak_rss_kib')" 61000 70000
    assert_contains "$(siteprof report profile --timeline)" "----------------"
}

@test "a real pprof reads the export, and folded stacks and TAU's files agree with it" {
    local total_us
    profile mpirun.openmpi -n 2 ranks.openmpi uneven 0.8
    total_us=$(ask '.runs[0] | fn("solve").total_s.max * 1e6')

    siteprof export profile --format pprof -o profile.pb.gz
    run -0 go tool pprof -top -unit=us -symbolize=none '-tagfocus=rank=^0$' -nodefraction=0 profile.pb.gz
    assert_between "$(awk '$6 == "solve" { print $4 + 0 }' <<<"$output")" "$total_us - 100" "$total_us + 100"

    siteprof export profile --format folded >stacks.txt
    assert_between "$(awk '/^ranks.openmpi;.*;main;.*;solve/ { us += $NF } END { print us }' stacks.txt)" 9e5 11e5

    siteprof export profile --format tau -o tau
    assert_between "$(awk '/^"solve / { print $(NF - 2) }' tau/profile.0.0.0)" "$total_us - 100" "$total_us + 100"
    assert_equal "$(head -n 1 tau/profile.1.0.0)" "$(grep --count '^"' tau/profile.1.0.0) templated_functions_MULTI_TIME"
    assert_equal "$(tail -n 1 tau/profile.1.0.0)" "0 aggregates"
}

@test "export refuses what it cannot do, and names the cause" {
    profile serial compute 0.1
    run -2 siteprof export profile
    assert_contains "$output" "--format pprof, folded or tau"
    run -2 siteprof export profile --format tau
    assert_contains "$output" "name a folder"
    run -1 siteprof export profile --format folded --run 2
    assert_contains "$output" "there is no run 2"
    run -1 siteprof export profile --format pprof -o /dev/full
    assert_contains "$output" "No space left"
}
