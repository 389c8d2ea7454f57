#!/usr/bin/env bats
# Ranks stay one run, however their starts fall among the collector's rounds.
# tests/run: computes, 1 s

load ../../support/common
load ../../support/profile

PATH=$BUILD/tests/outside:$PATH

setup() {
    long_form
    cd "$BATS_TEST_TMPDIR" || return
}

# profile_held_up MICROSECONDS   Profiles the script that is its input. For 2.5 s the collector is
# held up for that long whenever it has read the folder.
profile_held_up() {
    cat >job
    cat >held-up <<'JOB'
until collector=$(pgrep -f "^[^ ]*siteprof-collector segments=$SITEPROF_SEGMENTS "); do :; done
timeout 2.5 env -u LD_PRELOAD strace -qq -o /dev/null -p "$collector" -P "$SITEPROF_SEGMENTS" \
    -e trace=getdents64 -e inject=getdents64:delay_exit="$1" &
sleep 0.3
source job
wait
JOB
    profile bash held-up "$1"
}

@test "a rank that loses its variables just after the collector has read the folder" {
    unshare --user --map-root-user --pid --fork true 2>/dev/null || skip "cannot make namespaces"
    ORPHANS=1 profile_held_up 25000 <<'JOB'
mpirun.mpich -n 6 unshare --user --map-root-user --pid --fork \
    bash -c 'sleep "0.$((PMI_RANK + 1))$PMI_RANK"; exec -c unreached doze 1 relax 0.12'
JOB
    assert_report '[.runs[] | select(.program == "unreached") | .ranks_reported]' '[6]'
}

@test "a slow starter that has its sampler, and a thread, just after the folder was read" {
    profile_held_up 50000 <<'JOB'
mpirun.mpich -n 4 bash -c 'CONSTRUCTOR_WAIT=1.$PMI_RANK$PMI_RANK exec slow-start delegate 0.3'
JOB
    assert_report '[.runs[] | select(.program == "slow-start") | .ranks_reported]' '[4]'
}

@test "one that has its sampler, and ends, counts once" {
    profile_held_up 100000 <<'JOB'
mpirun.mpich -n 8 bash -c 'CONSTRUCTOR_WAIT=1.$PMI_RANK exec slow-start relax 0.045'
JOB
    assert_report '[.runs[] | select(.program == "slow-start") | .ranks_reported]' '[8]'
}

# The collector's look waits until the exec has let go of the fork's memory, and so falls within it.
@test "ranks that are first seen in the middle of their exec" {
    SITEPROF_TEST_MODE=outside profile /usr/bin/python3 -c '
import mmap, os
memory = mmap.mmap(-1, 1 << 30, mmap.MAP_PRIVATE)
memory.madvise(mmap.MADV_NOHUGEPAGE)
memory[::4096] = bytes(len(memory) // 4096)
for rank in range(40):
    if os.fork() == 0:
        os.environ.update(PMI_RANK=str(rank), PMI_SIZE="40")
        os.execvp("unreached", ["unreached", "doze", "0.2"])
for rank in range(40):
    os.wait()'
    assert_report '[.runs[] | select(.program == "unreached") | .ranks_reported]' '[40]'
}

@test "ranks that start in the same clock tick as Hydra's proxy" {
    for _ in $(seq 60); do
        rm -rf profile
        siteprof run --profile=outside -o profile -- mpirun.mpich -n 2 unreached doze 0.1 relax 0.05
        assert_equal "$(siteprof report profile --json | jq --compact-output '[.runs[].ranks_reported]')" '[2]'
    done
}
