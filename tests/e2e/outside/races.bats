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

@test "a rank that loses its variables just after the collector has read the folder" {
    unshare --user --map-root-user --pid --fork true 2>/dev/null || skip "cannot make namespaces"
    cat >job <<'JOB'
until collector=$(pgrep -f "^[^ ]*siteprof-collector segments=$SITEPROF_SEGMENTS "); do :; done
timeout 2.5 env -u LD_PRELOAD strace -qq -o /dev/null -p "$collector" -P "$SITEPROF_SEGMENTS" \
    -e trace=getdents64 -e inject=getdents64:delay_exit=25000 &
sleep 0.3
mpirun.mpich -n 6 unshare --user --map-root-user --pid --fork \
    bash -c 'sleep "0.$((PMI_RANK + 1))$PMI_RANK"; exec -c unreached doze 1 relax 0.12'
wait
JOB
    ORPHANS=1 profile bash job
    assert_report '[.runs[] | select(.program == "unreached") | .ranks_reported]' '[6]'
}

@test "ranks that start in the same clock tick as Hydra's proxy" {
    for _ in $(seq 60); do
        rm -rf profile
        siteprof run --profile=outside -o profile -- mpirun.mpich -n 2 unreached doze 0.1 relax 0.05
        assert_equal "$(siteprof report profile --json | jq --compact-output '[.runs[].ranks_reported]')" '[2]'
    done
}
