#!/usr/bin/env bats
# A node's spool: its size, what is set aside, and waiting as the server asks.
# tests/run: waits, 10 s

load slurm

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    enter_work_dir
    SPOOL=$SANDBOX/spool/n1
    install -d -m 700 "$SPOOL"
    mkdir -p "$SANDBOX/shm/n1"
}

teardown() {
    restore_config
    forget_failures
    rm -rf "$SPOOL"
}

spool_simulated() {
    "$BUILD/tests/server/simulate-upload" cluster= job_id="$1" >"$SPOOL/$1.upload"
}

# spool_junk NAME KIB AGE
spool_junk() {
    head -c "$2K" /dev/zero >"$SPOOL/$1"
    touch --date="$3 ago" "$SPOOL/$1"
}

@test "what the server rejects for good is set aside, and the rest goes on" {
    spool_junk 1.upload 1 '1 hour'
    spool_simulated 7001
    run -0 siteprof flush --node n1
    assert_contains "$output" '1 sent'
    assert_contains "$output" '1 refused for good'
    assert_equal "$(ls "$SPOOL")" 1.rejected
    assert_equal "$(sql 'SELECT count(*) FROM jobs WHERE job_id = 7001')" 1
    run -0 siteprof flush --node n1
    assert_equal "$output" '0 sent'
}

@test "flush fails for a node that has no spool, and makes none" {
    spool_junk 1.rejected 1 '1 hour'
    run -1 siteprof flush --node n01
    assert_contains "$output" "'n01' is not Slurm's name of this node"
    run -1 env -u SLURMD_NODENAME siteprof flush
    assert_contains "$output" 'give the name with --node'
    [[ ! -e $SPOOL/../n01 ]]
}

@test "flush --rejected sends again what was set aside" {
    spool_junk 1.rejected 1 '1 hour'
    spool_simulated 7009
    mv "$SPOOL/7009.upload" "$SPOOL/7009.rejected"
    run -0 siteprof flush --node n1
    assert_equal "$output" '0 sent'
    run -0 siteprof flush --node n1 --rejected
    assert_contains "$output" '1 refused for good'
    assert_equal "$(ls "$SPOOL")" 1.rejected
    assert_equal "$(sql 'SELECT count(*) FROM jobs WHERE job_id = 7009')" 1
}

@test "an upload stays until it is committed, and the node waits as it is asked to" {
    spool_simulated 7002
    sandbox stop "$SANDBOX" postgres
    run -1 siteprof flush --node n1
    local first=$output
    run -1 siteprof flush --node n1
    sandbox start "$SANDBOX" postgres
    assert_contains "$first" '1 left waiting'
    assert_contains "$output" 'asked this node to wait, saying "siteprofd cannot use its database'
    assert_equal "$(ls "$SPOOL")" 7002.upload
    forget_failures
    eventually 30 prints '1 sent' siteprof flush --node n1
    assert_equal "$(ls "$SPOOL")" ''
}

@test "a full spool drops what was set aside, then the oldest, and says so" {
    set_node_key spool_max_mib 1
    spool_junk oldest.upload 600 '3 hours'
    spool_junk newer.upload 600 '2 hours'
    spool_junk newest.rejected 100 '1 hour'
    run_job --profile=lite --nodelist=n1 --wrap="$PROGRAMS/endings exit 0.1"
    assert_equal "$(count_reports "$JOB_OUTPUT")" 1
    run -0 siteprof flush --node n1
    assert_contains "$output" $'was full, and dropped these:\nnewest.rejected\noldest.upload\n'
    assert_equal "$(ls "$SPOOL")" newer.rejected
}
