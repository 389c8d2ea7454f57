#!/usr/bin/env bats
# What a running sandbox offers, and what it keeps to itself.
# tests/run: waits, 10 s

load ../../support/sandbox
load daemons

setup_file() {
    sandbox_up --slurm-conf KillWait=3 --slurm-conf MpiDefault=pmi2
}

teardown_file() {
    sandbox_down
}

setup() {
    enter_work_dir
}

@test "both nodes and the database are ready as soon as up returns" {
    assert_equal "$(sinfo --noheader --format='%N %T')" "n[1-2] idle"
    assert_equal "$(sql 'SELECT current_database()')" siteprof
}

@test "its daemons listen on loopback alone" {
    assert_equal "$(listening_addresses "$SANDBOX")" 127.0.0.1
}

@test "--slurm-conf adds a line or replaces the sandbox's own" {
    run -0 scontrol show config
    [[ $output =~ KillWait\ +=\ 3\ sec ]]
    [[ $output =~ MpiDefault\ +=\ pmi2 ]]
    refute_contains "$output" "more than once"
}

@test "ranks on the two nodes may each use every core" {
    run -0 --separate-stderr salloc --quiet --nodes=2 --ntasks=2 \
        mpirun.openmpi sh -c 'printenv SLURMD_NODENAME; nproc'
    assert_equal "$(sort <<<"$output" | xargs)" "$(nproc) $(nproc) n1 n2"
}

@test "another user can run a job" {
    require_root
    JOB_USER=nobody run_job --nodes=2 --wrap 'srun id -un'
    assert_equal "$JOB_STATE" COMPLETED
    assert_equal "$(grep -cx nobody <<<"$JOB_OUTPUT")" 2
}

@test "another user can reach neither the database nor the keys" {
    require_root
    run -2 as_user nobody psql --no-psqlrc --command='SELECT 1'
    assert_contains "$output" "Permission denied"
    assert_equal "$(sql 'SHOW listen_addresses')" ""
    for secret in munge/key link-secret postgres/PG_VERSION; do
        [[ -s $SANDBOX/$secret ]]
        run -1 as_user nobody test -r "$SANDBOX/$secret"
    done
}

@test "siteprofd can be stopped and started alone" {
    stop_siteprofd
    run ! curl --silent --noproxy '*' "$SITEPROF_URL/api/v1/health"
    run -0 srun true
    start_siteprofd
    run -0 curl --silent --fail --noproxy '*' "$SITEPROF_URL/api/v1/health"
}

@test "a second up is refused and harms nothing" {
    run -1 sandbox up "$SANDBOX"
    assert_contains "$output" "already runs"
    run -0 srun --nodes=2 true
}
