#!/usr/bin/env bats
# An ordinary user's Apptainer under Slurm, with no set-up. Its image is a file, which it mounts by FUSE.

load cluster

setup_file() {
    local library
    [[ -d /opt/apptainer ]] || skip "needs micromamba, for Apptainer"
    export PATH=$PATH:/opt/apptainer/bin
    cd /home/ada || return
    mkdir -p image/{etc,proc,sys,dev,tmp,home}
    touch image/etc/{passwd,group,hosts,resolv.conf}
    install -D endings image/app/endings
    for library in $(ldd endings | grep --only-matching '/[^ ]*'); do
        install -D "$library" "image$library"
    done
    as_ada apptainer --quiet build image.sif image
}

# assert_sampled_in_container [APPTAINER_OPTION]...
assert_sampled_in_container() {
    as_ada apptainer exec "$@" image.sif /app/endings exit 0 &>plain.out
    submit --wrap "srun apptainer exec $* image.sif /app/endings exit 3 >profiled.out 2>&1"
    await_end
    diff plain.out profiled.out
    assert_nothing_left
    read_report "$JOB"
    assert_report '.runs[] | select(.program == "endings") | .outside.reason' hidden
    assert_between "$(ask '.runs[] | select(.program == "endings") | fn("first_work").self_s.mean')" 2 3.2
}

@test "a program in a container has its functions" {
    assert_sampled_in_container
}

@test "also with --containall and our mounts" {
    assert_sampled_in_container --containall --bind /usr/lib/siteprof,/run/siteprof
}

@test "a job that is cancelled in a container" {
    submit --wrap "srun apptainer exec image.sif /app/endings on-cue 3"
    await_work 1
    scancel "$JOB"
    await_end
    assert_nothing_left
    assert_contains "$(<out)" first_work
}
