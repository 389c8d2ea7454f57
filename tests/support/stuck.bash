# Processes that cannot be killed, under a stand-in for Slurm's cgroup v2. The sandbox needs
# `--cgroup` and a short UnkillableStepTimeout, and a job must have one step, on n1.
#
# Slurm's own plugin for v2 refuses a machine that also mounts v1. So n1's slurmd is put where that
# plugin puts slurmstepd, and what stays there is handed to v1's freezer, for Slurm to wait for.

source "$(dirname "${BASH_SOURCE[0]}")/sandbox.bash"

UNIFIED=/sys/fs/cgroup/unified

# For setup_file(), which cannot skip.
stuck_tests_run() {
    [[ ${SITEPROF_TEST_SLOW-} && -w $UNIFIED/cgroup.procs ]] && can_use_cgroups
}

# Sets STEP_CGROUP.
imitate_cgroup_v2() {
    stuck_tests_run || skip "needs root, and cgroups of both versions"
    read -r SLURMD _ <"$SANDBOX/pid/slurmd-n1"
    FORMER_CGROUP=$UNIFIED$(sed -n 's/^0:://p' "/proc/$SLURMD/cgroup")
    STEP_CGROUP=$(mktemp -d "$UNIFIED/siteprof-test.XXXXXX")/step_batch
    mkdir -p "$STEP_CGROUP/slurm"
    echo "$SLURMD" >"$STEP_CGROUP/slurm/cgroup.procs"
}

# Sets STALLED, a folder in which every look-up hangs.
mount_stalled() {
    [[ -w /dev/fuse ]] || skip "needs FUSE"
    STALLED=$(TMPDIR=$SANDBOX_PARENT make_shared_dir)
    /usr/bin/python3 "$ROOT/tests/support/stalled_mount.py" "$STALLED" >stalled.log 3>&- &
    STALLED_SERVER=$!
    eventually 60 test -s stalled.log
}

unmount_stalled() {
    kill "$STALLED_SERVER"
    wait "$STALLED_SERVER" || true
    STALLED_SERVER=
    umount --lazy --no-canonicalize "$STALLED"
}

# Slurm waits for those of ours that are in slurmstepd's cgroup, and kills them with the tasks.
let_slurm_track() {
    local pid freezer=/sys/fs/cgroup/freezer
    freezer+=$(sed -n 's/^[0-9]*:freezer://p' "/proc/$(<task)/cgroup")
    for pid in $(pgrep --cgroup "${STEP_CGROUP#"$UNIFIED"}/slurm" '^siteprof-'); do
        echo "$pid" >"$freezer/cgroup.procs"
    done
}

# start_job_on_cue SBATCH_ARGUMENTS...   It has done its first work, and waits for the file `cue`.
start_job_on_cue() {
    JOB_ID=$(submit_job --nodelist=n1 --output=out "$@" \
        --wrap "echo \$\$ >task; ${PREAMBLE:-:}; exec $PROGRAMS/endings on-cue 0.3")
    eventually 60 grep --quiet --no-messages worked out
}

# start_stuck_job SBATCH_ARGUMENTS...   Likewise, and a process of ours is stuck in STALLED.
start_stuck_job() {
    start_job_on_cue "$@"
    eventually 60 grep --quiet stalled stalled.log
    let_slurm_track
}

# assert_job_ends STATE   With its report, and with the node still in service.
assert_job_ends() {
    wait_for_job "$JOB_ID"
    cat out
    assert_equal "$(sinfo --noheader --states=drain,down --format=%E)" ""
    assert_equal "$(job_state "$JOB_ID")" "$1"
    assert_contains "$(<out)" first_work
    read_report "$JOB_ID"
    assert_report .complete true
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 0.3
}

remove_cgroups() {
    find "${STEP_CGROUP%/*}" -depth -type d -exec rmdir {} + 2>/dev/null
}

# For teardown().
undo_stuck() {
    [[ ${STEP_CGROUP-} ]] || return 0
    [[ ! ${JOB_ID-} ]] || touch cue
    [[ ! ${STALLED_SERVER-} ]] || unmount_stalled
    echo "$SLURMD" >"$FORMER_CGROUP/cgroup.procs"
    eventually 60 remove_cgroups
}
