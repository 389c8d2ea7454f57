# What the cases on the emulated cluster share. They run as root, and their jobs as ada.

export SITEPROF_BUILD=/usr
source "$(dirname "${BASH_SOURCE[0]}")/../../../tests/support/common.bash"
source "$(dirname "${BASH_SOURCE[0]}")/../../../tests/support/profile.bash"

# Without it Open MPI cannot start under srun for an ordinary user, profiled or not.
export PMIX_MCA_gds=hash

setup() { cd /home/ada || return; }

# A case that failed must not hold the node.
teardown() {
    [[ ${BATS_TEST_COMPLETED-} ]] || scancel --user=ada
    rm -f /home/ada/{cue,out}
}

as_ada() { as_user ada "$@"; }

# patiently COMMAND...   Like eventually, but it leaves the one slow CPU to the job.
patiently() {
    local deadline=$((SECONDS + ${PATIENCE_S:-240}))
    until "$@"; do
        ((SECONDS < deadline)) || fail "still false: $*" || return
        sleep 2
    done
}

node_is_idle() {
    prints idle sinfo --noheader --format=%T 2>/dev/null
}

restart_slurm() {
    systemctl restart slurmctld slurmd
    patiently node_is_idle
}

# submit OPTION...   Sets JOB, whose output goes to the file "out".
submit() {
    JOB=$(as_ada sbatch --parsable --profile=lite --output=out "$@")
}

# For a job that was submitted otherwise.
take_latest_job() {
    JOB=$(squeue --noheader --states=all --sort=i --format=%i | tail -n 1)
}

# await_work TASKS   Until that many have done their first work.
await_work() {
    patiently prints "$1" grep --no-messages --count worked out
}

await_end() {
    patiently prints "" squeue --noheader --jobs="$JOB"
    cat out
}

assert_nothing_left() {
    patiently node_is_idle
    assert_equal "$(pgrep --list-full 'siteprof-|endings')" ""
    assert_equal "$(find /sys/fs/cgroup -name 'job_*')" ""
    assert_equal "$(find /run/siteprof /var/spool/siteprof -mindepth 1 ! -name pace)" ""
}

accounted_state() {
    sacct --noheader --allocations --parsable2 --jobs="$JOB" --format=state | cut -d ' ' -f 1
}

# The server knows the partition once it has asked Slurm.
server_says() {
    read_report "$JOB" && [[ $(ask '[.job.state, .job.partition] | join(" ")') == "$1 main" ]]
}

# assert_ended STATE RANKS   The job's output, the server and Slurm's accounting agree on that, and each
# rank has the second of its first work. It leaves the report in REPORT.
assert_ended() {
    # A script that Slurm ends does not wait for its srun, whose CPU time the kernel then leaves out.
    [[ $1 != CANCELLED && $1 != TIMEOUT ]] || local ORPHANS=1
    await_end
    assert_nothing_left
    PATIENCE_S=30 patiently prints "$1" accounted_state
    assert_contains "$(grep -E '^(Job|Program) ' out)" "$1"
    assert_contains "$(<out)" first_work
    PATIENCE_S=60 patiently server_says "$1"
    assert_report '[.complete, .runs[0].program, .runs[0].ranks_reported]' "[true,\"endings\",$2]"
    assert_seconds '.runs[0] | fn("first_work").self_s.mean' 1 0.2
}

# assert_killed_for_memory STATE   For a job with --mem=100. If a step was killed, its script has FAILED.
assert_killed_for_memory() {
    assert_ended "$1" 1
    assert_report '.runs[0].ending.text' "out of memory"
    assert_between "$(ask '.runs[0].rank_rows[0].peak_rss_kib / 1024')" 50 110
}
