#!/usr/bin/env bats
# Real MPI programs on two nodes, under each launcher.
# tests/run: timed, 45 s

load slurm
load ../../support/conda

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }
setup() { enter_work_dir; }

# assert_one_run LAUNCH   Of two ranks on two nodes, which work for 0.3 s and 0.6 s.
assert_one_run() {
    run_job --profile=lite --nodes=2 --ntasks=2 --wrap "$1 0.3"
    assert_equal "$JOB_STATE" COMPLETED
    refute_contains "$JOB_OUTPUT" partial
    read_report "$JOB_ID"
    assert_report '.runs | map([.ranks, .ranks_reported, (.rank_rows | map([.rank, .node]))])' \
        '[[2,2,[[0,"n1"],[1,"n2"]]]]'
    assert_seconds '.runs[0] | fn("rank_work").self_s.min' 0.3
    assert_seconds '.runs[0] | fn("rank_work").self_s.max' 0.6
    assert_report '.runs[0] | [fn("rank_work").self_s.max_rank, fn("MPI_Barrier").self_s.max_rank]' \
        '[1,0]'
}

@test "LAMMPS's own table of times agrees with the profile" {
    local figure on_cpu_pct
    local -A pair
    run_job --profile=lite --nodes=2 --ntasks=2 \
        --wrap "srun --mpi=pmix lmp -log none -in '$ROOT/tests/support/programs/lj-uneven.in'"
    read -r 'pair[min]' 'pair[mean]' 'pair[max]' on_cpu_pct \
        < <(awk -F '|' '/^Pair +\|/ {print $2, $3, $4, $6}' <<<"$JOB_OUTPUT")
    read_report "$JOB_ID"
    # LAMMPS's times include waiting for a core, which it reports as less than 100% CPU.
    for figure in min mean max; do
        assert_between "$(ask ".runs[0] | fn(\"LAMMPS_NS::PairLJCut::compute\").self_s.$figure")" \
            "${pair[$figure]} * $on_cpu_pct / 100 | [. * 0.9, . - 0.15] | min" \
            "${pair[$figure]} | [. * 1.1, . + 0.15] | max" "Pair's $figure"
    done
    assert_report '.runs | map([.program, .ranks, .nodes])' '[["lmp",2,2]]'
    assert_report '.runs[0] | first(.functions[] | select(.group == "MPI")) |
        [(.name | startswith("MPI_")), .self_s.max_rank]' '[true,1]'
    assert_contains "$JOB_OUTPUT" "as long as rank 1, which waits in MPI_"
}

@test "srun --mpi=pmix gives one run" {
    assert_one_run "srun --mpi=pmix $PROGRAMS/ranks-openmpi"
}

@test "srun --mpi=pmi2 gives one run" {
    long_form
    assert_one_run "srun --mpi=pmi2 $PROGRAMS/ranks-mpich"
}

@test "Open MPI's mpirun gives one run, from two steps" {
    assert_one_run "mpirun.openmpi $PROGRAMS/ranks-openmpi"
}

@test "MPICH's mpirun gives one run" {
    assert_one_run "mpirun.mpich $PROGRAMS/ranks-mpich"
}

@test "Intel MPI's mpirun gives one run, though its proxies form a tree" {
    long_form
    require_conda intel-mpi impi_rt
    # By default a proxy starts others only beyond 16 nodes.
    PATH=$CONDA_CACHE/intel-mpi/bin:$PATH I_MPI_HYDRA_BRANCH_COUNT=1 run_job --profile=lite --nodes=2 \
        --wrap "mpiexec.hydra -iface lo -n 2 -ppn 1 $PROGRAMS/endings exit 0.2"
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs[] | .rank_rows | map([.rank, .node]))]' '[true,[[0,"n1"],[1,"n2"]]]'
}

@test "a wrapper script around each rank changes nothing" {
    printf '%s\n' '#!/bin/sh' 'hostname >/dev/null' '"$@"' 'true' >wrapper
    chmod +x wrapper
    assert_one_run "srun --mpi=pmix ./wrapper $PROGRAMS/ranks-openmpi"
}

@test "a script with three launches gives three runs" {
    local launch
    for launch in "srun --mpi=pmix $PROGRAMS/ranks-openmpi" "mpirun.openmpi $PROGRAMS/ranks-openmpi" \
        "mpirun.mpich $PROGRAMS/ranks-mpich"; do
        write_script "$launch 0.1" 'sleep 0.3' "$launch 0.2 | cat" date "$launch 0.3"
        run_job --profile=lite --nodes=2 --ntasks=2 job.sh
        read_report "$JOB_ID"
        assert_report '[.complete, (.runs | sort_by(.start) | map([.ranks_reported, .command[-3:]]))]' \
            '[true,[[2,"0.1"],[2,"0.2"],[2,"0.3"]]]'
    done
}

@test "a program that the batch script runs by itself is a run of one rank" {
    run_job --profile=lite --nodes=2 --ntasks=4 --wrap "$PROGRAMS/endings exit 0.3"
    read_report "$JOB_ID"
    assert_report '[.complete, (.runs | map([.program, .ranks])), .job.array_job_id]' \
        '[true,[["endings",1]],null]'
}

@test "each task of a job array has its own report" {
    local task
    run_job --profile=lite --array=2,5 --wrap "srun $PROGRAMS/endings exit 0.\$SLURM_ARRAY_TASK_ID"
    assert_equal "$(count_reports "$JOB_OUTPUT")" 2
    for task in 2 5; do
        read_report "${JOB_ID}_$task"
        assert_report '[.job.array_task_id, (.runs | length)]' "[$task,1]"
        assert_seconds '.runs[0] | fn("first_work").self_s.mean' "0.$task"
    done
    read_report "$JOB_ID"
    assert_report '.array | [.tasks, .spread.cpu_s.max_task]' '[2,5]'
    read_report "${JOB_ID}_2.0"
    assert_report '[.job.array_task_id, .job.step]' '[2,0]'
}

@test "another user's job is collected as that user, and is theirs alone" {
    require_root
    write_script "srun $PROGRAMS/endings on-cue 0.2"
    JOB_ID=$(JOB_USER=nobody submit_job --profile=lite --output=out job.sh)
    eventually 60 has_line out worked
    assert_equal "$(pids_of siteprof-collector | xargs ps -o user= -p | sort -u)" nobody
    assert_equal "$(pids_of siteprof-collector | xargs -I{} cat /proc/{}/oom_score_adj | sort -u)" 1000
    assert_equal "$(stat -c '%U %a' "$SANDBOX"/shm/n1/step.*/segments | sort -u)" "nobody 700"
    touch cue
    wait_for_job "$JOB_ID"
    assert_contains "$(<out)" second_work
    as_user nobody siteprof report "$JOB_ID"
    run ! as_user daemon siteprof report "$JOB_ID"
}

@test "a static task runs untouched, and is sampled from outside" {
    run_job --profile=lite --wrap "srun $PROGRAMS/waits-static >/dev/null"
    assert_equal "$(own_output)" ""
    read_report "$JOB_ID"
    assert_report '[.not_sampled, (.runs[] | .program, .outside.reason)]' '[[],"waits-static","static"]'
    assert_seconds '.runs[0].cpu_s' 0.55 0.2
}

@test "ranks whose task prolog overwrites LD_PRELOAD are sampled from outside" {
    printf '#!/bin/sh\necho export LD_PRELOAD=libm.so.6\n' >prolog
    chmod +x prolog
    run_job --profile=lite --ntasks=2 --wrap "srun --task-prolog=$PWD/prolog $PROGRAMS/endings exit 0.5"
    read_report "$JOB_ID"
    assert_report '[.runs[] | .program, .ranks_reported, .outside.reason]' '["endings",2,"environment"]'
    assert_between "$(ask '.runs[0] | fn("first_work").self_s.min')" 0.25 0.55
    assert_between "$(ask .job.kernel_cpu_s)" 0.95 1.3
}

@test "a step that uses less than a clock tick does not hide the kernel's count" {
    run_job --profile=lite --wrap true
    read_report "$JOB_ID"
    assert_between "$(ask .job.kernel_cpu_s)" 0 0.1
}

@test "a job with --profile=outside has nothing of ours in its steps" {
    run_job --profile=outside --wrap "srun sh -c 'printenv LD_PRELOAD; $PROGRAMS/endings exit 0.4'"
    assert_equal "$(own_output)" worked
    read_report "$JOB_ID"
    assert_report '[.job.mode, (.runs[] | .program, .outside.reason)]' '["outside","endings","chosen"]'
}

@test "a script's many short steps mostly spool, and all arrive in the end" {
    long_form
    # shellcheck disable=SC2016
    write_script 'for i in $(seq 45); do srun --nodes=2 true; done'
    run_job --profile=lite --nodes=2 job.sh
    read_report "$JOB_ID"
    assert_report '[.complete, (.steps | length)]' '[true,46]'
    assert_equal "$(spooled_files)" ""
}
