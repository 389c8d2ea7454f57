#!/usr/bin/env bats
# The plugin's options and arguments, the nodes' keys and the sandbox's commands of release 0.2.0.
# tests/run: waits, 20 s
# shellcheck disable=SC2016

load ../slurm/slurm

setup_file() { sandbox_up --slurm-conf KillWait=7; }
teardown_file() { sandbox_down; }

setup() {
    enter_work_dir
    cp "$SANDBOX/plugstack.conf" plugstack.kept
    write_script 'case $(cat /proc/$$/maps) in' '*libsiteprof-full*) echo full ;;' \
        '*libsiteprof*) echo lite ;;' '*) echo none ;;' 'esac'
}

teardown() {
    cp plugstack.kept "$SANDBOX/plugstack.conf"
    restore_config
}

# assert_mode MODE COMMAND...   The command, given the script, runs it in this mode.
assert_mode() {
    assert_equal "${*:2}: $("${@:2}" ./job.sh 2>/dev/null)" "${*:2}: $1"
}

# batch [SBATCH_OPTION]... SCRIPT   Prints the script's own output.
batch() {
    run_job --error=report.txt "$@" >/dev/null
    echo "$JOB_OUTPUT"
}

add_plugin_arguments() {
    echo "$(<plugstack.kept) $*" >"$SANDBOX/plugstack.conf"
}

@test "every way to ask for a profile" {
    assert_mode none srun
    assert_mode lite srun --profile=lite,task
    assert_mode full srun --profile full
    assert_mode full srun --siteprof=full
    assert_mode lite env SLURM_PROFILE=lite srun
    assert_mode lite salloc --profile=lite srun
    assert_mode lite env SALLOC_PROFILE=lite salloc srun
    assert_mode none salloc --profile=lite srun --profile=none
    SBATCH_PROFILE=lite assert_mode lite batch
    sed -i '1a #SBATCH --profile=full' job.sh
    assert_mode full batch
}

@test "the plugin's arguments default, claim_profile and prefix" {
    add_plugin_arguments default=lite claim_profile=yes
    assert_mode lite srun
    assert_mode none srun --profile=none

    add_plugin_arguments claim_profile=no
    run ! srun --profile=lite true
    assert_mode lite srun --siteprof=lite

    ln -s "$BUILD" elsewhere
    add_plugin_arguments "prefix=$PWD/elsewhere"
    assert_contains "$(srun --profile=lite printenv LD_PRELOAD)" "$PWD/elsewhere/lib/siteprof/"
}

@test "the keys that say which jobs are profiled" {
    local setting
    add_plugin_arguments default=lite
    for setting in 'enabled no' 'default_partitions other' 'exclude_partitions main' \
        "exclude_users $(id -un)"; do
        set_node_key "${setting% *}" "${setting#* }"
        assert_equal "$setting: $(srun ./job.sh)" "$setting: none"
        restore_config
    done
    assert_mode lite srun
}

@test "the sandbox's commands, options and exports" {
    local name exports
    exports=$(siteprof sandbox env "$SANDBOX")
    for name in SLURM_CONF SITEPROF_CONF SITEPROF_URL PGHOST PGPORT PGDATABASE PGUSER PATH; do
        assert_contains "$exports" "export $name="
    done
    assert_equal "$(scontrol show config | awk '$1 == "KillWait" { print $3 }')" 7

    siteprof sandbox stop "$SANDBOX" siteprofd
    run ! siteprof jobs
    siteprof sandbox start "$SANDBOX" siteprofd
    siteprof sandbox stop "$SANDBOX" postgres
    run ! sql 'SELECT 1'
    siteprof sandbox start "$SANDBOX" postgres
    eventually 30 siteprof jobs

    # It gets past its options, as far as to refuse a sandbox that runs. A wrong option gives 2.
    run -1 siteprof sandbox up --cgroup "$SANDBOX"
}
