#!/usr/bin/env bats
# Starting and stopping sandboxes.
# tests/run: waits, 50 s

load ../../support/sandbox
load daemons

setup() {
    PARENT=$(make_shared_dir)
    cd "$PARENT" || return
    DIR=$PARENT/sandbox
}

teardown() {
    if [[ -O $DIR ]]; then
        sandbox down "$DIR"
    elif [[ -d $DIR ]]; then
        as_user nobody "$SANDBOX_COMMAND" down "$DIR"
    fi
    rm -rf "$PARENT"
}

start_and_enter() {
    sandbox up "$@" "$DIR"
    eval "$(sandbox env "$DIR")"
}

# Starts a job that ignores being cancelled, and sets STUBBORN_PID.
start_stubborn_job() {
    submit_job --wrap "trap '' TERM; echo \$\$ >stubborn.pid; exec sleep 300"
    eventually 30 test -s stubborn.pid
    STUBBORN_PID=$(<stubborn.pid)
}

@test "down ends every job and daemon, removes what lay outside DIR, and can be repeated" {
    start_and_enter
    start_stubborn_job
    submit_job --begin=now+1hour -n1 : -n1 --wrap true
    mapfile -t pids < <(daemon_pids "$DIR")
    run_dir=$(readlink "$DIR/run")
    shm_dir=$(readlink "$DIR/shm")

    run -0 sandbox down "$DIR"

    refute_contains "$output" scancel
    refute_alive "${pids[@]}" "$STUBBORN_PID"
    [[ ! -e $run_dir && ! -e $shm_dir ]]
    run -0 sandbox down "$DIR"
    run -1 sandbox env "$DIR"
    assert_contains "$output" "is down"
}

@test "a private folder with a long, awkward name works, and restarts with its data" {
    mkdir -m 700 private
    DIR="$PARENT/private/it's a $(printf 'long%.0s' {1..40}) \$name"
    start_and_enter
    sql 'CREATE TABLE kept AS SELECT 42'
    run_job --nodes=2 --wrap 'srun true'
    first_job=$JOB_ID first_url=$SITEPROF_URL

    sandbox down "$DIR"
    [[ -f $DIR/postgres/PG_VERSION && ! -L $DIR/postgres ]]
    start_and_enter

    assert_equal "$(sql 'TABLE kept')" 42
    assert_equal "$SITEPROF_URL" "$first_url"
    run_job --nodes=2 --wrap 'srun true'
    assert_equal "$JOB_STATE" COMPLETED
    ((JOB_ID > first_job))
}

@test "an ordinary user can run one" {
    local as_ordinary=()
    ((EUID != 0)) || as_ordinary=(as_user nobody)
    "${as_ordinary[@]}" "$SANDBOX_COMMAND" up "$DIR"
    eval "$("${as_ordinary[@]}" "$SANDBOX_COMMAND" env "$DIR")"

    run -0 --separate-stderr "${as_ordinary[@]}" srun --nodes=2 printenv SLURMD_NODENAME
    assert_equal "$(sort <<<"$output" | xargs)" "n1 n2"
    run -0 "${as_ordinary[@]}" psql --no-psqlrc --command='SELECT 1'
}

@test "two sandboxes run side by side, and down stops only its own" {
    sandbox up other
    start_and_enter
    start_stubborn_job

    sandbox down other

    kill -0 "$STUBBORN_PID"
    run -0 srun --nodes=2 true
    kill -KILL "$STUBBORN_PID"
}

@test "a failed start names the part that failed and leaves nothing running" {
    run -1 sandbox up --slurm-conf NoSuchSetting=1 "$DIR"
    assert_contains "$output" "slurmctld failed to start"
    assert_contains "$output" NoSuchSetting
    [[ ! -L $DIR/run ]]
    run -1 pgrep --full "key-file=$DIR"
}

@test "down spares a stranger that has inherited a daemon's pid" {
    start_and_enter
    read -r _ identity <"$DIR/pid/munged"
    sandbox down "$DIR"
    sleep 60 3>&- &
    echo "$! $identity" >"$DIR/pid/munged"

    sandbox down "$DIR"

    run -0 ps -o stat= -p $!
    kill $!
    refute_contains "$output" Z
}

@test "up refuses a folder whose files it would overwrite" {
    mkdir "$DIR"
    echo mine >"$DIR/slurm.conf"
    run -1 sandbox up "$DIR"
    assert_contains "$output" "'slurm.conf'"
    assert_equal "$(<"$DIR/slurm.conf")" mine
}

@test "--cgroup tracks jobs in cgroups of its own, which down removes" {
    can_use_cgroups || skip "needs root and a cgroup v1 freezer"
    start_and_enter --cgroup
    subtree=$(basename "$(readlink "$DIR/run")")
    run_job --wrap 'grep freezer /proc/self/cgroup'
    assert_contains "$JOB_OUTPUT" "freezer:/$subtree/slurm_n1/"

    sandbox down "$DIR"

    [[ ! -e /sys/fs/cgroup/freezer/$subtree ]]
}

# Debian gives the host's name the address 127.0.1.1; a container gives it its own.
@test "it stays on loopback when the host's name is not 127.0.0.1" {
    unshare --mount true || skip "needs a mount namespace"
    printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$HOSTNAME" >hosts
    cat >elsewhere <<'END'
mount --bind hosts /etc/hosts && exec "$@"
END
    unshare --mount sh elsewhere "$SANDBOX_COMMAND" up "$DIR"
    eval "$(sandbox env "$DIR")"

    assert_equal "$(listening_addresses "$DIR")" 127.0.0.1
    run -0 unshare --mount sh elsewhere timeout 60 srun --nodes=2 true
}
