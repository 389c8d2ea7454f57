#!/usr/bin/env bats
# Every way of asking for a profile, and of not asking, through the real sbatch, srun and salloc.
# tests/run: waits, 35 s

load slurm

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    enter_work_dir
    write_script "$TELL" "srun sh -c '$TELL'"
}

assert_profiled() {
    assert_equal "$JOB_STATE" COMPLETED
    assert_equal "$(own_output)" $'profiled\nprofiled'
    assert_equal "$(count_reports "$JOB_OUTPUT")" 1
    assert_equal "$(tail -n 1 <<<"$JOB_OUTPUT" | tr -d =)" ""
    read_report "$JOB_ID"
    assert_report '[.complete, (.steps | map(.name) | sort)]' '[true,["0","batch"]]'
}

@test "--profile=full reaches the job's steps, and its counts the server" {
    run_job --profile=full --wrap "srun $BUILD/tests/full/files posix"
    read_report "$JOB_ID"
    assert_report '[.job.mode, .runs[0].file_io.total.written_bytes]' '["full",8322]'
}

@test "a mode is a set of words in any order, also beside Slurm's" {
    run_job --profile=full,task,lite --wrap "srun $BUILD/tests/full/files posix"
    read_report "$JOB_ID"
    assert_report '[.job.mode, .runs[0].file_io.total.written_bytes]' '["full",8322]'
}

@test "a job whose environment holds the option is profiled, as slurmrestd would submit it" {
    run_job --export=ALL,SLURM_SPANK__SLURM_SPANK_OPTION_siteprof_siteprof=lite job.sh
    assert_profiled
}

@test "sbatch takes --profile=lite, --profile lite and --siteprof=lite" {
    run_job --profile=lite job.sh
    assert_profiled
    run_job --profile lite job.sh
    assert_profiled
    run_job --siteprof=lite job.sh
    assert_profiled
}

@test "an #SBATCH line asks for it, and the command line overrides that" {
    sed -i '1a #SBATCH --profile=lite' job.sh
    run_job job.sh
    assert_profiled
    run_job --profile=none job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain'
    sed -i 's/=lite/=none/' job.sh
    run_job --profile=lite job.sh
    assert_profiled
}

@test "SBATCH_PROFILE asks for it" {
    SBATCH_PROFILE=lite run_job job.sh
    assert_profiled
}

@test "it works with --export=NONE" {
    write_script "$TELL" "SLURM_CONF=$SLURM_CONF $(command -v srun) /bin/sh -c 'PATH=/bin; $TELL'"
    run_job --profile=lite --export=NONE job.sh
    assert_profiled
}

@test "Slurm's own values keep their meaning, alone and beside ours" {
    # shellcheck disable=SC2016
    write_script 'echo "$SLURM_PROFILE"' "$TELL"
    run_job --profile=lite,task job.sh
    assert_equal "$(own_output)" $'Task\nprofiled'
    SBATCH_PROFILE=energy,lite,task run_job job.sh
    assert_equal "$(own_output)" $'Energy,Task\nprofiled'
    run_job --profile=task job.sh
    assert_equal "$JOB_OUTPUT" $'Task\nplain'
}

@test "a job that did not ask has nothing of ours in it" {
    write_script "$TELL" "srun sh -c '$TELL'" 'env | grep -E "^(SITEPROF_[^BCU]|.*SPANK|LD_PRELOAD|ASAN)"' true
    run_job job.sh
    assert_equal "$JOB_OUTPUT" $'plain\nplain'
    run ! siteprof report "$JOB_ID"
}

@test "nor has a job that a profiled job submits" {
    printf '%s\n' '#!/bin/sh' 'sbatch --wait --quiet --output=inner.out job.sh' >outer.sh
    run_job --profile=lite outer.sh
    assert_equal "$(<inner.out)" $'plain\nplain'
}

@test "--profile=none exempts one step, on every node" {
    write_script "srun --profile=none sh -c '$TELL'" "srun sh -c '$TELL'"
    run_job --profile=lite --nodes=2 job.sh
    assert_equal "$(own_output)" $'plain\nplain\nprofiled\nprofiled'
    read_report "$JOB_ID"
    assert_report '.steps | map(.name) | sort' '["1","batch"]'
}

@test "the user's own LD_PRELOAD stays in front, and ours is there once" {
    # shellcheck disable=SC2016
    write_script 'srun sh -c "echo \$LD_PRELOAD"'
    LD_PRELOAD=libm.so.6 run_job --profile=lite job.sh
    assert_equal "$(own_output)" "libm.so.6:$BUILD/lib/siteprof/libsiteprof.so"
}

@test "a bare srun keeps its stdout and status, and reports on stderr" {
    run -3 --separate-stderr srun --profile=lite --nodes=2 sh -c "$TELL; exit 3"
    assert_equal "$output" $'profiled\nprofiled'
    # shellcheck disable=SC2154
    assert_equal "$(count_reports "$stderr")" 1
    refute_contains "$stderr" partial
    assert_contains "$stderr" "Details   $SITEPROF_URL/jobs/"
}

@test "SLURM_PROFILE asks for it in srun" {
    SLURM_PROFILE=lite run -0 --separate-stderr srun sh -c "$TELL"
    assert_equal "$output" profiled
}

@test "salloc covers every step, and reports once at its end" {
    run -0 --separate-stderr salloc --profile=lite sh -c "srun sh -c '$TELL'; srun true"
    assert_equal "$(count_reports "$stderr")" 1
    assert_contains "$output" profiled
    SALLOC_PROFILE=lite run -0 --separate-stderr salloc srun true
    assert_equal "$(count_reports "$stderr")" 1
}

@test "a job of salloc runs on from the moment that its step ends, and a lone srun's does not" {
    # shellcheck disable=SC2016
    write_script 'srun --export=NONE /usr/bin/env >variables' \
        'until siteprof report "$SLURM_JOB_ID" --json >report.json; do sleep 0.1; done'
    salloc --profile=lite ./job.sh
    assert_equal "$(jq -c '[.complete, .job.state]' report.json)" '[true,"RUNNING"]'
    refute_contains "$(<variables)" ENCLOSED
    read_report "$(srun --profile=lite printenv SLURM_JOB_ID)"
    assert_report .job.state COMPLETED
}

@test "so does a job that srun joins by --jobid, and srun reports on its own step" {
    local job
    job=$(salloc --no-shell 2>&1 | grep -o '[0-9]*$')
    srun --jobid="$job" --profile=lite "$PROGRAMS/endings" exit 0.1
    read_report "$job"
    assert_report .job.state RUNNING
    run -0 srun --jobid "$job" --profile=lite "$PROGRAMS/endings" exit 0.1
    assert_contains "$output" "siteprof: job $job, step 1 ="
    scancel "$job"
}

@test "salloc's report never says that its job still runs, even if the controller does not answer" {
    cp "$SLURM_CONF" slurm.conf
    # salloc has read the file by then, and the plugin's helper has not.
    SLURM_CONF=$PWD/slurm.conf run -0 salloc --profile=lite sh -c \
        "srun $PROGRAMS/endings exit 0.1; echo Nonsense=1 >slurm.conf"
    assert_contains "$output" "ENDED, exit 0"
}

@test "salloc with no step says what to do" {
    set_node_key report_wait_s 1
    run -0 salloc --profile=lite true
    restore_config
    assert_contains "$output" "under salloc, start the program with srun"
}

@test "one step of a plain job can ask, and gets a report of its own" {
    write_script "$TELL" "srun --profile=lite $PROGRAMS/endings exit 0.2"
    run_job job.sh
    assert_equal "$(own_output | head -n 2)" $'plain\nworked'
    assert_contains "$JOB_OUTPUT" first_work
}

@test "a mistyped mode is refused at submission, with the valid ones named" {
    local command jobs_before
    jobs_before=$(squeue --noheader --states=all | wc -l)
    sed '1a #SBATCH --profile=lit' job.sh >typo.sh
    for command in 'sbatch --profile=lit job.sh' 'sbatch --siteprof=lit job.sh' 'sbatch typo.sh' \
        'sbatch --profile=lit,task job.sh' 'SBATCH_PROFILE=lit sbatch job.sh' \
        'srun --profile lit true' 'salloc --profile=lit true'; do
        run ! sh -c "$command"
        assert_contains "$output" "unknown mode 'lit': use lite, full, "
    done
    assert_equal "$(squeue --noheader --states=all | wc -l)" "$jobs_before"
}

@test "with claim_profile=no, --profile is Slurm's alone and --siteprof still works" {
    sed 's/$/ claim_profile=no/' "$SANDBOX/plugstack.conf" >plugstack.conf
    sed "s|^PlugStackConfig=.*|PlugStackConfig=$PWD/plugstack.conf|" "$SLURM_CONF" >slurm.conf
    SLURM_CONF=$PWD/slurm.conf run ! sbatch --profile=lite job.sh
    assert_contains "$output" "invalid --profile=lite option"
    SLURM_CONF=$PWD/slurm.conf run_job --siteprof=lite job.sh
    assert_profiled
}

@test "the plugin and the sampler need libc alone" {
    local library
    for library in spank_siteprof.so libsiteprof.so; do
        assert_equal "$(objdump -p "$BUILD/lib/siteprof/$library" | awk '$1 == "NEEDED" {print $2}')" \
            libc.so.6
    done
}
