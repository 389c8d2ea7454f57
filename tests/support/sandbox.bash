# A sandbox for a bats file, and jobs in it: `load ../../support/sandbox`. It includes common.bash.
#
#   setup_file()    { sandbox_up; }      takes the options of `siteprof sandbox up`
#   teardown_file() { sandbox_down; }
#   setup()         { enter_work_dir; }

source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

JOB_DEADLINE_S=120
SANDBOX_COMMAND=$BUILD/libexec/siteprof/sandbox/sandbox

sandbox() {
    "$SANDBOX_COMMAND" "$@"
}

# Exports SANDBOX, its folder, and all that `siteprof sandbox env` prints.
sandbox_up() {
    SANDBOX_PARENT=$(make_shared_dir)
    export SANDBOX_PARENT SANDBOX=$SANDBOX_PARENT/sandbox
    "$ROOT/tests/support/seed-sandbox" "$SANDBOX"
    sandbox up "$@" "$SANDBOX"
    eval "$(sandbox env "$SANDBOX")"
}

sandbox_down() {
    if [[ ${SANDBOX-} ]]; then
        sandbox down "$SANDBOX"
        rm -rf "$SANDBOX_PARENT"
    fi
}

can_use_cgroups() {
    [[ -w /sys/fs/cgroup/freezer/tasks ]]
}

stop_siteprofd() {
    sandbox stop "$SANDBOX" siteprofd
}

start_siteprofd() {
    sandbox start "$SANDBOX" siteprofd
}

# Changes to an empty folder in which any user's job can write.
enter_work_dir() {
    cd "$(TMPDIR=$SANDBOX_PARENT make_shared_dir)" || return
}

# submit_job SBATCH_ARGUMENTS...   Prints the job's id. JOB_USER=NAME submits as that user.
submit_job() {
    if [[ ${JOB_USER-} ]]; then
        as_user "$JOB_USER" sbatch --parsable "$@"
    else
        sbatch --parsable "$@"
    fi
}

job_state() {
    squeue --noheader --states=all --jobs="$1" --format=%T
}

# True once the job, with all tasks of an array, has left its nodes.
job_has_ended() {
    local active
    active=$(squeue --noheader --jobs="$1" --states=PENDING,CONFIGURING,RUNNING,COMPLETING) &&
        [[ ! $active ]]
}

wait_for_job() {
    eventually "$JOB_DEADLINE_S" job_has_ended "$1"
}

# run_job SBATCH_ARGUMENTS...   Submits and waits. Sets JOB_ID, JOB_STATE and JOB_OUTPUT.
run_job() {
    JOB_ID=$(submit_job --output=slurm-%A.out --open-mode=append "$@") || return
    wait_for_job "$JOB_ID" || return
    JOB_STATE=$(job_state "$JOB_ID" | sort -u)
    JOB_OUTPUT=$(<"slurm-$JOB_ID.out")
    export JOB_ID JOB_STATE JOB_OUTPUT
    printf 'job %s %s:\n%s\n' "$JOB_ID" "$JOB_STATE" "$JOB_OUTPUT" # shown only if the test fails
}

# sql QUERY [PSQL_OPTIONS]...   Prints bare rows, with | between the columns.
sql() {
    psql --no-psqlrc --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 "${@:2}" <<<"$1"
}
