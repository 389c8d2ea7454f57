# Jobs that run while the server is away, and the folders of `siteprof run`.
# shellcheck shell=bash

REGIONS='begin=outer wanted=0.3 begin=inner wanted=0.2 nap=0.2 end=inner stop unwanted=0.2 start'
REGIONS+=' entering-threads=50 nest=130 no-name end=never-begun begin=abandoned end=outer'

# has_snapshots JOB   Of its first step, on both nodes.
has_snapshots() {
    compgen -G "$SANDBOX/spool/n1/$1.0.*.0.*.*.upload" >/dev/null &&
        compgen -G "$SANDBOX/spool/n2/$1.0.*.0.*.*.upload" >/dev/null
}

run_finished_jobs() {
    local two_nodes=(--nodes=2 --ntasks=4 --distribution=cyclic)
    job nobody ocean-lite 'srun --mpi=pmix ocean 2.5' "${two_nodes[@]}" --account=ocean
    job nobody ocean-full 'srun --mpi=pmix -m cyclic ocean 2' "${two_nodes[@]}" --profile=full
    job daemon regions "srun annotated $REGIONS; srun annotated many-names=260 wanted=0.2"
    job daemon regions-full "annotated $REGIONS" --profile=full
    job root steps 'srun threaded alone 0.3 uneven 1; srun threaded uneven-workers 0.8
        srun workers; srun serial-static compute 0.4' --cpus-per-task=4
    with_simulated_pmu job root counters 'srun serial hold 40 compute 1 churn 0.3 save 20'
    job daemon crash 'srun --mpi=pmi2 --kill-on-bad-exit ranks crash 1' --nodes=2 --ntasks=2
    # Both tasks abort, as they may not write the file `output` of root's job above.
    job nobody array "LIBRARY=$SITE/lib/libcudart.so.12 serial load 0 dribble 0.4 doze 0.6" \
        --array=3-4 --profile=full
}

# Its snapshots are kept in $SITE/snapshots, for the database to have before the final uploads.
run_hanging_job() {
    submit nobody hang 'srun --mpi=pmi2 ranks even 0.4 hang 1' --nodes=2 --ntasks=2
    await test -e hanging
    await has_snapshots "$JOB"
    sleep 2
    mkdir "$SITE/snapshots"
    cp "$SANDBOX"/spool/n?/"$JOB".0.*.0.*.*.upload "$SITE/snapshots"
    scancel "$JOB"
    await has_ended "$JOB"
}

make_spool() {
    local timeout
    siteprof sandbox stop "$SANDBOX" siteprofd
    submit root timeout 'srun serial compute 0.5 doze 600' --time=1 --nodelist=n2
    timeout=$JOB
    run_finished_jobs
    set_key node snapshot_interval_s 2
    run_hanging_job
    await has_ended "$timeout"

    submit daemon running 'srun annotated begin=open wanted=0.4 nap=600' --nodes=2 --ntasks=2
    await has_snapshots "$JOB"
    sleep 3
    cp -r "$SANDBOX/spool" "$FROZEN/spool"
    scancel "$JOB"
    await has_ended "$JOB"
    rm "$SANDBOX"/spool/n?/*.upload
    set_key node snapshot_interval_s 300
}

make_run_folders() (
    cd "$(mktemp -d "$SITE/work/run.XXX")" || exit
    exec &>/dev/null # mode full would record the name of the file that they write to
    # shellcheck disable=SC2086
    siteprof run -o lite -- annotated $REGIONS
    siteprof run --profile=full -o full -- mpirun.openmpi --oversubscribe -n 2 ocean 1.5
    LIBRARY=$SITE/lib/libcudart.so.12 \
        siteprof run --profile=full -o files -- serial load 0 dribble 0.8 doze 0.6
    mkdir "$FROZEN/run"
    cp -r lite full files "$FROZEN/run"
)
