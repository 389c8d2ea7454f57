#!/usr/bin/env bats
# Tasks that enter a container, played by bubblewrap and by a stand-in for pyxis, and with Slurm's own --container.
# tests/run: waits, 15 s

load slurm

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    bwrap --dev-bind / / --unshare-pid --proc /proc true 2>/dev/null || skip "cannot make namespaces"
    enter_work_dir
    export ORPHANS=1 # bubblewrap does not wait for a container's first process
    RUNTIME_DIR=$(readlink "$SANDBOX/shm")
}

# in_container BWRAP_ARGUMENT...   Runs a task on each node, which work until the test has seen a
# collector list them: how soon that is depends on the machine.
in_container() {
    cp "$PROGRAMS/endings" solver
    JOB_ID=$(submit_job --profile=lite --nodes=2 --output=out \
        --wrap "srun bwrap $* --bind $PWD /app --chdir /app /app/solver on-cue 0.4")
    eventually 60 is_known_on n1
    eventually 60 is_known_on n2
    touch cue
    wait_for_job "$JOB_ID"
    assert_equal "$(job_state "$JOB_ID")" COMPLETED
    assert_equal "$(own_output "$(<out)")" $'worked\nworked'
    read_report "$JOB_ID"
}

# Process info holds its program as a text of its own; in those of srun and bwrap it is an argument.
is_known_on() {
    grep --quiet --recursive --text --null-data --line-regexp /app/solver "$RUNTIME_DIR/$1"
}

# An image that has nothing of the host's but its libraries.
IMAGE=(--ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64
    --proc /proc --unshare-pid)

assert_sampled_from_outside() {
    assert_report '[.not_sampled, (.runs[] | .program, .ranks_reported, .outside.reason)]' \
        '[[],"solver",2,"hidden"]'
    assert_between "$(ask '.runs[0] | fn("second_work").self_s.min')" 0.2 0.8
}

@test "with the two bind mounts, ranks with pids of their own are profiled by name" {
    in_container "${IMAGE[@]}" --ro-bind "$BUILD/lib/siteprof"{,} --bind "$RUNTIME_DIR"{,}
    assert_report '[.runs[] | .program, .ranks, .ranks_reported]' '["solver",2,2]'
    assert_between "$(ask '.runs[0] | fn("second_work").self_s.min')" 0.2 0.8
    assert_nothing_left
}

@test "with neither, the program runs in silence and is sampled from outside" {
    in_container "${IMAGE[@]}"
    assert_sampled_from_outside
    assert_contains "$(<out)" "from outside, by perf events (in a container)"
}

@test "so it does without the library alone" {
    in_container "${IMAGE[@]}" --bind "$RUNTIME_DIR"{,}
    assert_sampled_from_outside
}

@test "and with a folder for samples that is read-only" {
    in_container "${IMAGE[@]}" --ro-bind "$BUILD/lib/siteprof"{,} --ro-bind "$RUNTIME_DIR"{,}
    assert_sampled_from_outside
}

# run_under_pyxis SED_COMMAND   With "i" the stand-in's line comes before ours, and with "a" after it.
run_under_pyxis() {
    sed -i "1$1 required $BUILD/tests/slurm/pyxis_stand_in.so" "$SANDBOX/plugstack.conf"
    run_job --profile=lite --wrap "env -u TMPDIR srun --container-image=$PWD/image /solver exit 0.6"
    sed -i /pyxis/d "$SANDBOX/plugstack.conf"
}

# make_image FOLDER   The host's /usr is yet to be mounted in it.
make_image() {
    mkdir -p "$1"/{usr,proc}
    ln -s usr/lib usr/lib64 "$1"
    cp "$PROGRAMS/endings" "$1/solver"
}

@test "a container that another plugin enters gets no preload, whichever plugin is first" {
    local order
    make_image image
    for order in i a; do
        run_under_pyxis "$order"
        assert_equal "$(own_output)" worked
        read_report "$JOB_ID"
        assert_report '[.not_sampled, (.runs[] | .program, .outside.reason)]' '[[],"solver","hidden"]'
        assert_between "$(ask '.runs[0] | fn("first_work").self_s.mean')" 0.2 0.8
    done
}

# Has Slurm run containers with runc, and makes the folder "bundle" for one.
prepare_oci() {
    local runc="runc --rootless=true --root=$PWD/state" id=%n.%j.%s.%t
    printf '%s="%s"\n' >"$SANDBOX/oci.conf" \
        RunTimeRun "$runc run $id -b %b" \
        RunTimeQuery "$runc state $id" \
        RunTimeKill "$runc kill -a $id" \
        RunTimeDelete "$runc delete --force $id"
    make_image bundle/rootfs
    runc spec --rootless
    jq '.mounts += [{destination: "/usr", type: "none", source: "/usr", options: ["rbind", "ro"]}]' \
        config.json >bundle/config.json
    srun --container="$PWD/bundle" true || skip "runc cannot start a container here"
}

@test "Slurm's own --container does not inherit the script's preload" {
    prepare_oci
    run_job --profile=lite --wrap "srun --container=$PWD/bundle /solver exit 0.6"
    assert_equal "$(own_output)" worked
    read_report "$JOB_ID"
    assert_report '[.not_sampled, (.runs[] | .program, .outside.reason)]' '[[],"solver","hidden"]'
    assert_between "$(ask '.runs[0] | fn("first_work").self_s.mean')" 0.2 0.8
}
