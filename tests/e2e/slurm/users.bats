#!/usr/bin/env bats
# Two real users, nobody and daemon, and what root does on their behalf.
# tests/run: waits, 10 s

load slurm

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    require_root
    enter_work_dir
}

# Prints all that is stored of a job, envelopes and inflated profiles alike.
stored_bytes() {
    local body
    while read -r body; do
        basenc --base16 --decode <<<"${body^^}" >upload
        cat upload
        inflate_profile upload
    done < <(sql "SELECT encode(body, 'hex') FROM store.uploads JOIN jobs USING (stored_id)
                  WHERE job_id = $1")
}

@test "links that a job leaves among its samples are removed, and never followed" {
    mkdir -m 700 roots daemons
    echo root-only-words | tee roots/file >daemons/file
    chown -R daemon daemons
    # shellcheck disable=SC2016
    write_script "$PROGRAMS/endings exit 0.1" 'cd "$SITEPROF_SEGMENTS" && mkdir deep' \
        "ln -s $PWD/roots $PWD/daemons . && ln -s $PWD/roots deep/folder" \
        "ln -s $PWD/roots/file 0000000000000001 && ln -s $PWD/daemons/file deep/file" \
        'echo planted' 'ln -sfn /etc ../segments-2 || mv ../segments ../moved || echo confined'
    JOB_USER=nobody run_job --profile=lite job.sh
    assert_contains "$JOB_OUTPUT" planted
    assert_contains "$JOB_OUTPUT" confined
    assert_contains "$JOB_OUTPUT" first_work
    assert_equal "$(cat roots/file daemons/file | xargs)" 'root-only-words root-only-words'
    assert_equal "$(stat -c '%U %a' roots daemons | xargs)" 'root 700 daemon 700'
    assert_equal "$(stored_bytes "$JOB_ID" | grep -c root-only-words)" 0
    assert_nothing_left
}

@test "a job's variables steer nothing that root does, and are not stored" {
    local agent variables
    sed "s|^spool_dir.*|spool_dir = $PWD/spool|; s|^runtime_dir.*|runtime_dir = $PWD/run|" \
        "$SITEPROF_CONF" >users.conf
    variables="SITEPROF_CONF=$PWD/users.conf,SLURMD_NODENAME=forged,SITEPROF_SEGMENTS=$PWD/segments"
    variables+=",TMPDIR=$PWD/tmp,LD_LIBRARY_PATH=$PWD,SLURM_JOB_UID=1,SLURM_JOB_USER=daemon"
    variables+=",USER=daemon,SLURM_CLUSTER_NAME=forged,API_KEY=private-words"
    write_script "$PROGRAMS/endings on-cue 0.1"
    JOB_ID=$(JOB_USER=nobody submit_job --profile=lite --nodelist=n1 --output=out \
        --export="ALL,$variables" job.sh)
    eventually 60 has_line out worked
    agent=$(pids_of siteprof-node)
    assert_equal "$(ps -o user= -p "$agent")" root
    assert_equal "$(tr '\0' '\n' <"/proc/$agent/environ" | cut -d= -f1)" SLURM_CONF
    assert_equal "$(readlink "/proc/$agent/cwd")" /
    touch cue
    wait_for_job "$JOB_ID"

    [[ ! -e spool && ! -e run && ! -e segments ]]
    read_report "$JOB_ID"
    assert_report '[.job.user, .runs[0].rank_rows[0].node]' '["nobody","n1"]'
    stored_bytes "$JOB_ID" >stored
    grep --quiet first_work stored
    assert_equal "$(grep -c -e private-words -e forged stored)" 0
}

@test "one user can neither read nor change another's samples or spooled profiles" {
    local segments
    stop_siteprofd
    write_script "srun $PROGRAMS/endings exit 0.1" "$PROGRAMS/endings on-cue 0.1" 'echo done'
    JOB_ID=$(JOB_USER=nobody submit_job --profile=lite --nodelist=n1 --output=out job.sh)
    eventually 60 prints 2 grep --count --no-messages worked out
    segments=$(step_folders)/segments
    as_user nobody ls "$segments"
    run ! as_user daemon ls "$segments"
    run ! as_user daemon touch "$segments/forged"
    [[ $(spooled_files) ]]
    for user in daemon nobody; do
        run ! as_user "$user" cat "$(spooled_files)"
        run ! as_user "$user" touch "$SANDBOX/spool/n1/forged.upload"
        run ! as_user "$user" siteprof flush --node n1
    done
    start_siteprofd
    touch cue
    wait_for_job "$JOB_ID"
}
