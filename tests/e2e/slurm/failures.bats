#!/usr/bin/env bats
# Whatever is wrong on our side, the job runs as it would have, with one warning.
# tests/run: waits, 35 s

load slurm

# A prefix of this file's own, so that its files can be taken away.
setup_file() {
    OWN_PREFIX=$(make_shared_dir)
    cp -r "$BUILD"/{bin,lib,libexec,share} "$OWN_PREFIX"
    export OWN_PREFIX
    SANDBOX_COMMAND=$OWN_PREFIX/libexec/siteprof/sandbox/sandbox sandbox_up
}

teardown_file() {
    sandbox_down
    rm -rf "$OWN_PREFIX"
}

setup() {
    enter_work_dir
    write_script 'echo before' "srun $PROGRAMS/endings exit 0.2" 'echo after' 'exit 5'
}

teardown() {
    restore_config
    cp -rn "$BUILD"/{lib,libexec} "$OWN_PREFIX"
    start_siteprofd
    forget_failures
    rm -rf "$SANDBOX"/spool/*
}

# assert_one_warning PART   The job ran as it would have, and we said one line.
assert_one_warning() {
    run_job --profile=lite --nodes=2 job.sh
    assert_equal "$(scontrol show job "$JOB_ID" | grep -o 'ExitCode=[0-9:]*' | tail -n 1)" ExitCode=5:0
    assert_equal "$(own_output | grep -v '^siteprof: ')" $'before\nworked\nworked\nafter'
    assert_equal "$(grep -c '^siteprof: ' <<<"$JOB_OUTPUT")" 1
    assert_contains "$(grep '^siteprof: ' <<<"$JOB_OUTPUT")" "$1"
    assert_nothing_left
}

# assert_srun_warns PART
assert_srun_warns() {
    run -0 --separate-stderr srun --profile=lite --nodes=2 echo hello
    assert_equal "$output" $'hello\nhello'
    # shellcheck disable=SC2154
    assert_equal "${#stderr_lines[@]}" 1
    assert_contains "${stderr_lines[0]}" "$1"
}

@test "with the daemon down the profiles wait in the spool, and flush delivers them" {
    stop_siteprofd
    assert_one_warning "cannot reach $SITEPROF_URL"
    assert_contains "$JOB_OUTPUT" "2 profiles wait in the spool"
    assert_contains "$JOB_OUTPUT" "This report is partial"
    assert_contains "$JOB_OUTPUT" first_work
    assert_equal "$(spooled_files | wc -l)" 3

    run ! siteprof flush --node n1
    assert_equal "$(spooled_files | wc -l)" 3
    start_siteprofd
    assert_equal "$(siteprof flush --node n1; siteprof flush --node n2)" $'2 sent\n1 sent'
    assert_equal "$(spooled_files)" ""
    read_report "$JOB_ID"
    assert_report '[.complete, .runs[0].ranks_reported]' '[true,2]'
}

@test "with the daemon down a bare srun says so once" {
    stop_siteprofd
    assert_srun_warns "cannot reach $SITEPROF_URL"
    assert_equal "$(spooled_files | wc -l)" 2
}

@test "a daemon that never answers does not hold the job" {
    local daemon
    daemon=$(ss -Hltnp "sport = :${SITEPROF_URL##*:}" | grep -o 'pid=[0-9]*' | cut -d = -f 2)
    kill -STOP "$daemon"
    run assert_one_warning "cannot reach $SITEPROF_URL"
    kill -CONT "$daemon"
    assert_equal "$status" 0
}

@test "a node that is late is named in the report" {
    mkdir -p "$SANDBOX/shm/n2"
    # The node was told to stay away: Retry-After, as its pace file keeps it.
    python3 -c 'import struct, sys, time
sys.stdout.buffer.write(struct.pack("qqqI516x", 0, 0, int(time.monotonic() + 600) * 1000, 0))' \
        >"$SANDBOX/shm/n2/pace"
    set_node_key report_wait_s 1
    run_job --profile=lite --nodes=2 job.sh
    assert_contains "$JOB_OUTPUT" "Step 0 has reported from 1 of 2 nodes"
    assert_contains "$JOB_OUTPUT" first_work
    assert_equal "$(spooled_files | wc -l)" 1
}

@test "a broken config" {
    set_node_key rate_hz fast
    assert_one_warning "siteprof.conf"
    assert_contains "$JOB_OUTPUT" rate_hz
    assert_srun_warns rate_hz
}

@test "a missing config" {
    mv "$SANDBOX/siteprof.conf" "$SANDBOX/siteprof.conf.kept"
    assert_one_warning "siteprof.conf"
}

@test "a missing sampler library" {
    rm "$OWN_PREFIX/lib/siteprof/libsiteprof.so"
    assert_one_warning "libsiteprof.so (No such file or directory)"
    assert_srun_warns "libsiteprof.so (No such file or directory)"
}

@test "a sampler library that was cut short" {
    truncate --size=5000 "$OWN_PREFIX/lib/siteprof/libsiteprof.so"
    run assert_one_warning "libsiteprof.so is damaged"
    rm "$OWN_PREFIX/lib/siteprof/libsiteprof.so"
    assert_equal "$status" 0
}

@test "a missing collector" {
    rm "$OWN_PREFIX/libexec/siteprof/siteprof-collector"
    assert_one_warning siteprof-collector
}

@test "a collector that cannot start" {
    ln -sf /bin/false "$OWN_PREFIX/libexec/siteprof/siteprof-collector"
    run assert_one_warning "the collector cannot run"
    rm "$OWN_PREFIX/libexec/siteprof/siteprof-collector"
    assert_equal "$status" 0
}

@test "a node helper that is killed as it finishes a profile is run again" {
    local helper=$OWN_PREFIX/libexec/siteprof/siteprof-node
    mv "$helper" "$helper.real"
    cat >"$helper" <<-END
		#!/bin/sh
		[ \$1 = watch ] && kill -KILL \$\$
		[ \$1 = end ] && mkdir $PWD/killed && kill -KILL \$\$
		exec $helper.real "\$@"
	END
    chmod +x "$helper"
    write_script "$PROGRAMS/endings exit 0.2"
    run_job --profile=lite job.sh
    mv "$helper.real" "$helper"
    [[ -d killed ]]
    assert_contains "$JOB_OUTPUT" first_work
    assert_nothing_left
}

@test "a missing node helper" {
    rm "$OWN_PREFIX/libexec/siteprof/siteprof-node"
    assert_one_warning "siteprof-node cannot be run"
}

@test "a folder for samples that cannot be made" {
    set_node_key runtime_dir /proc/siteprof
    assert_one_warning "cannot use the folder /proc/siteprof"
}

@test "a job's end sends a profile that another sender has taken, and may not deliver" {
    local held
    stop_siteprofd
    JOB_ID=$(submit_job --profile=lite --nodelist=n1 --output=out \
        --wrap "srun $PROGRAMS/endings exit 0.3; touch ended; until [ -e cue ]; do sleep 0.1; done")
    eventually 60 test -e ended
    start_siteprofd
    exec {held}<"$(spooled_files)"
    flock "$held"
    touch cue
    wait_for_job "$JOB_ID"
    exec {held}<&-
    assert_contains "$(<out)" first_work
}

@test "a spool that cannot be written costs nothing while the server is up" {
    set_node_key spool_dir /proc/siteprof
    run_job --profile=lite --nodes=2 job.sh
    assert_equal "$(own_output)" $'before\nworked\nworked\nafter'
    read_report "$JOB_ID"
    assert_report '[.complete, .runs[0].ranks_reported]' '[true,2]'
    stop_siteprofd
    assert_one_warning "the profile is lost"
}
