# Jobs that reach the server, and the dump of its database.
# shellcheck shell=bash disable=SC2016

sql() {
    psql --no-psqlrc --quiet --no-align --tuples-only --set=ON_ERROR_STOP=1 <<<"$1"
}

has_no_backlog() {
    ! curl --silent --fail "$SITEPROF_URL/metrics" |
        grep -E '^siteprofd_(jobs_to_|series_to_)\w+ [1-9]' >/dev/null
}

slurm_has_answered() {
    [[ $(sql 'SELECT count(*) FROM store.jobs
              WHERE cluster = $$sandbox$$ AND final_state IS NULL') == 0 ]]
}

restart_server() {
    siteprof sandbox stop "$SANDBOX" siteprofd
    siteprof sandbox start "$SANDBOX" siteprofd
}

# run_models RUNS   Two users share one workload, and a third has another. All use one library.
run_models() {
    local script="for i in \$(seq $1); do model in; done" first second
    submit nobody model "$script" --account=ocean
    first=$JOB
    submit daemon model "$script" --account=ice
    second=$JOB
    SITEPROF_TAG=nightly job root nightly "$script; $script"
    await has_ended "$first"
    await has_ended "$second"
}

run_regression() {
    export LD_LIBRARY_PATH=$SITE/lib
    echo 0.15 >in
    cp "$SITE/lib/fast/libtransform.so" "$SITE/lib"
    LOADEDMODULES=gcc/12:transform/1.0 run_models 4
    cp --remove-destination "$SITE/lib/slow/libtransform.so" "$SITE/lib"
    LOADEDMODULES=gcc/12:transform/1.1 run_models 3
}

is_requeued() {
    [[ $(squeue --noheader --jobs="$JOB" --format=%T) == PENDING ]]
}

run_requeued_job() {
    # shellcheck disable=SC2016
    submit root requeued 'serial compute 0.4; touch ran; [ "$SLURM_RESTART_COUNT" ] || sleep 600' \
        --requeue
    await test -e ran
    scontrol requeue "$JOB"
    await is_requeued
    sleep 2
    scontrol update JobId="$JOB" StartTime=now
    await has_ended "$JOB"
}

run_other_jobs() {
    rm -f ocean.*.dat
    SITEPROF_TAG=basin job nobody ocean-2 'srun --mpi=pmix ocean 3.6' -N2 -n2 --account=ocean
    SITEPROF_TAG=basin job nobody ocean-4 'srun --mpi=pmix -m cyclic ocean 3.6' -N2 -n4 \
        --account=ocean --profile=full
    job daemon "it's <b>=1+1 é" "srun threaded uneven 0.8; srun annotated $REGIONS; exit 3" \
        --cpus-per-task=4 --account=ice
    job daemon array 'serial compute 0.4' --array=1-2 --account=ice
}

# The simulated jobs are made to look as if they had arrived when they ended, so that retention
# takes the uploads of most, and the oldest altogether. Their totals stay.
add_simulated_history() {
    sed 's/^cluster = .*/cluster = simulated/' "$SITEPROF_CONF" >"$SITE/simulated.conf"
    echo '[cluster simulated]' >>"$SITEPROF_CONF"
    restart_server
    SITEPROF_CONF=$SITE/simulated.conf "$SITE/prefix/demo/history"
    await has_no_backlog
    sql 'UPDATE store.jobs SET changed_at = ended_at WHERE cluster = $$simulated$$'
    set_key server keep_uploads_days 10
    set_key server keep_jobs_days 45
    restart_server
    await has_dropped_jobs
    await has_no_backlog
}

has_dropped_jobs() {
    [[ $(sql 'SELECT count(*) FROM jobs WHERE day < current_date - 80') == 0 ]]
}

acknowledge_nightly() {
    local id
    id=$(siteprof regressions --user root --json | jq -e '.rows[0].id')
    siteprof acknowledge "$id" --note "ticket 4711: the vendor's build"
}

# The locks of the rollups and of the series are held meanwhile, so that the daemon leaves that
# work in its queues. It lets snapshots wait for their merge by itself.
dump_with_pending_work() {
    local holder
    exec {holder}> >(psql --no-psqlrc --quiet >/dev/null)
    echo 'SELECT pg_advisory_lock(4, 0), pg_advisory_lock(7, 0);' >&"$holder"
    LOADEDMODULES=gcc/12:transform/1.1 job daemon pending 'model in' --account=ice
    siteprof report "$JOB" >/dev/null
    cp "$SITE"/snapshots/* "$SANDBOX/spool/n1"
    siteprof flush --node n1
    pg_dump --no-owner | zstd -19 --long=27 --quiet >"$FROZEN/database.sql.zst"
    curl --silent "$SITEPROF_URL/metrics" | grep -E '^siteprofd_(jobs|series)_to_'
    exec {holder}>&-
}

make_database() {
    siteprof sandbox start "$SANDBOX" siteprofd
    rm -f "$SANDBOX"/shm/n?/pace # the nodes would stay away after their failures
    sql 'CREATE ROLE grafana; CALL store.allow_reading($$grafana$$)'
    add_simulated_history
    run_regression
    run_other_jobs
    run_requeued_job
    await slurm_has_answered
    await has_no_backlog
    acknowledge_nightly
    dump_with_pending_work
}
