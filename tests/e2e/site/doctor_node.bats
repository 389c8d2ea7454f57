#!/usr/bin/env bats
# `siteprof doctor` on a node: each failure is brought about, and must be named with its cure.

load doctor

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    copy_config
    DOCTOR=(siteprof doctor --node n1)
}

teardown() {
    [[ ! ${HELPER_PID-} ]] || kill "$HELPER_PID"
}

# use_plugstack LINE   For Slurm's commands alone.
use_plugstack() {
    echo "$1" >plugstack.conf
    sed "s|^PlugStackConfig=.*|PlugStackConfig=$PWD/plugstack.conf|" "$SANDBOX/slurm.conf" >slurm.conf
    export SLURM_CONF=$PWD/slurm.conf
}

use_copy_of_prefix() {
    mkdir prefix
    cp -a "$BUILD"/{bin,lib,libexec} prefix
    DOCTOR[0]=$PWD/prefix/bin/siteprof
}

# serve BODY   A stand-in for siteprofd.
serve() {
    echo "$1" >body
    python3 "$ROOT/tests/e2e/cli/scripted_server.py" 200:body &>server.log 3>&- &
    HELPER_PID=$!
    eventually 10 test -s port
    set_key site url "http://127.0.0.1:$(<port)"
}

@test "a sound node passes every check that its help names, and stores nothing" {
    set_key node counters none
    run -0 "${DOCTOR[@]}"
    assert_equal "$(awk '{ print $2 }' <<<"$output" | xargs)" \
        "$(siteprof doctor --help | awk '/^Checks:/, /^$/ { if (/^  /) print $1 }' | xargs)"
    assert_equal "$(count_verdicts ok "$output")" 13
    assert_contains "$output" "skip  counters  turned off"
    assert_equal "$(sql 'SELECT count(*) FROM jobs')" 0
}

@test "an unknown check is refused" {
    run -2 siteprof doctor spol
    assert_contains "$output" "unknown check 'spol'"
}

@test "config: a list without its commas" {
    set_key node exclude_users 'ada, bob'
    assert_diagnosis ok config siteprof.conf
    set_key node exclude_users 'ada bob'
    assert_diagnosis warn config "exclude_users has a name with a space" "put commas"
}

@test "config: absent, mistyped, or without a server" {
    SITEPROF_CONF=$PWD/absent assert_diagnosis FAIL config "No such file" "man siteprof.conf"
    sed -i '/^url/d' siteprof.conf
    assert_diagnosis FAIL config "names no server" "url under [site]"
    set_key node rate_hz fast
    assert_diagnosis FAIL config rate_hz "mend that file"
}

@test "slurm: another release, no commands, or no helper" {
    printf '#!/bin/sh\necho slurm 99.11.2\n' >sinfo
    chmod +x sinfo
    PATH=$PWD:$PATH assert_diagnosis FAIL slurm "and this is 99.11" "built for Slurm 99.11"
    echo '#!/bin/false' >sinfo
    PATH=$PWD:$PATH assert_diagnosis FAIL slurm "cannot run sinfo" PATH
    use_copy_of_prefix
    rm prefix/libexec/siteprof/siteprof-node
    assert_diagnosis FAIL slurm siteprof-node "install the siteprof-slurm"
}

@test "plugin: switched off, not named, or named and absent" {
    set_key node enabled no
    assert_diagnosis warn plugin "switched off" "enabled = no"
    use_plugstack ""
    assert_diagnosis FAIL plugin "does not load" "optional $BUILD/lib/siteprof/spank_siteprof.so"
    assert_diagnosis skip option "needs plugin"
    use_plugstack "optional $PWD/spank_siteprof.so"
    assert_diagnosis FAIL plugin "dlopen($PWD/spank_siteprof.so)" plugstack.conf
}

@test "option: not claimed" {
    use_plugstack "$(<"$SANDBOX/plugstack.conf") claim_profile=no"
    assert_diagnosis warn option "refuses --profile=lite" claim_profile=no
}

@test "munge: no munged, or no such server_user" {
    set_key site munge_socket "$PWD/absent"
    assert_diagnosis FAIL munge "cannot get a MUNGE credential" "start munged"
    assert_diagnosis FAIL munge "cannot get a MUNGE credential" "auth/slurm, run a munged for siteprof alone"
    assert_diagnosis skip daemon "needs munge"
    set_key site server_user no-such-user
    assert_diagnosis FAIL munge "no user 'no-such-user'" server_user
}

@test "daemon: stopped" {
    stop_siteprofd
    run "${DOCTOR[@]}" daemon clock upload
    start_siteprofd
    assert_equal "$status" 1
    assert_contains "$output" "FAIL  daemon    cannot reach $SITEPROF_URL"
    assert_contains "$output" "Cure: start siteprofd"
    assert_equal "$(count_verdicts skip "$output")" 2
}

@test "daemon: without its database" {
    sandbox stop "$SANDBOX" postgres
    run "${DOCTOR[@]}" daemon
    sandbox start "$SANDBOX" postgres
    eventually 60 "${DOCTOR[@]}" daemon upload
    assert_equal "$status" 1
    assert_contains "$output" "cannot use its database"
    assert_contains "$output" "Cure: run \`siteprof doctor --server\`"
}

@test "daemon: another release, or another program" {
    serve '{"status": "ok", "version": "0.0.1"}'
    assert_diagnosis warn daemon "siteprofd is release 0.0.1" "the server first"
    echo '<html>' >body
    assert_diagnosis FAIL daemon "does not answer as siteprofd does" "correct url"
}

@test "clock: an hour behind the server" {
    CLOCK_AHEAD_S=3600 serve '{}'
    assert_diagnosis FAIL clock "s behind the server's" NTP
}

@test "upload: a cluster that the server lacks, or another uid for the server" {
    set_key site cluster elsewhere
    assert_diagnosis FAIL upload "names the cluster 'elsewhere'" "make cluster here"
    set_key site server_user 54321
    assert_diagnosis FAIL upload "refuses the MUNGE credential" server_user
}

@test "upload: another MUNGE key" {
    (umask 077 && head --bytes=64 /dev/urandom >key)
    PATH=$PATH:/usr/sbin munged --foreground --force --socket="$PWD/socket" --key-file="$PWD/key" \
        --seed-file="$PWD/seed" --pid-file="$PWD/pid" &>munged.log 3>&- &
    HELPER_PID=$!
    eventually 10 munge --no-input --socket="$PWD/socket"
    set_key site munge_socket "$PWD/socket"
    assert_diagnosis FAIL upload "a key that the server lacks" "MUNGE key"
}

@test "runtime: writable by all, under a file, or on a disk" {
    mkdir -m 777 n1
    set_key node runtime_dir "$PWD/%n"
    assert_diagnosis FAIL runtime "$PWD/n1 must be a folder of slurmd's user" "chmod go-w"
    set_key node runtime_dir "$PWD/siteprof.conf/run"
    assert_diagnosis FAIL runtime "Not a directory" "another runtime_dir"
    [[ $(stat --file-system --format=%T .) != tmpfs ]] || skip "the tests' folder is on tmpfs"
    set_key node runtime_dir "$PWD/run"
    assert_diagnosis warn runtime "not on tmpfs" /run/siteprof
}

@test "runtime: closed to other users' jobs" {
    require_root
    mkdir -m 700 private
    set_key node runtime_dir "$PWD/private/run"
    assert_diagnosis FAIL runtime "jobs cannot reach" "chmod o+x $PWD/private"
}

@test "rules: a line that cannot work" {
    printf '# ours\nwrapper /usr/bin/site-run\n' >site.rules
    set_key site rules_file "$PWD/site.rules"
    assert_diagnosis FAIL rules "site.rules, line 2" rules_file
}

@test "spool: rejected, dropped and stuck profiles" {
    mkdir -m 700 spool
    set_key node spool_dir "$PWD/spool"
    touch spool/1.upload
    assert_diagnosis ok spool "1 waiting"
    touch spool/2.rejected
    assert_diagnosis warn spool "1 in $PWD/spool that the server refused" "system log"
    touch spool/dropped
    assert_diagnosis warn spool "was full" spool_max_mib
    touch --date='1 day ago' spool/1.upload
    assert_diagnosis FAIL spool "for over an hour" siteprof-flush.timer
}

@test "spool: full, or read-only" {
    bwrap --dev-bind / / true 2>/dev/null || skip "cannot make namespaces"
    mkdir -m 700 spool
    set_key node spool_dir "$PWD/spool"
    DOCTOR=(bwrap --dev-bind / / --size 65536 --tmpfs "$PWD/spool" siteprof doctor)
    assert_diagnosis FAIL spool "under 16 MiB free" "make room"
    DOCTOR=(bwrap --dev-bind / / --ro-bind "$PWD/spool"{,} siteprof doctor)
    assert_diagnosis FAIL spool read-only "another spool_dir"
}

@test "sampler: a library that is cut short" {
    use_copy_of_prefix
    truncate --size=4096 prefix/lib/siteprof/libsiteprof.so
    assert_diagnosis FAIL sampler "libsiteprof.so is damaged" "install siteprof again"
}

@test "sampler: a library that only root can read" {
    require_root
    use_copy_of_prefix
    chmod 600 prefix/lib/siteprof/libsiteprof.so
    assert_diagnosis FAIL sampler "Permission denied" "every user can read"
}

@test "outside: a node that forbids perf events" {
    DOCTOR=("$BUILD/tests/programs/without_perf" "${DOCTOR[@]}")
    assert_diagnosis warn outside "may not open perf events" perf_event_paranoid=2
    set_key node sampling outside
    assert_diagnosis FAIL sampler "no profile" perf_event_paranoid=2
}

@test "sampler: an old kernel is sampled from outside, unless the site insists" {
    DOCTOR=(setarch --uname-2.6 "${DOCTOR[@]}")
    assert_diagnosis ok sampler "from outside"
    set_key node sampling preload
    assert_diagnosis warn sampler "cut a program's wait short" "sampling = auto"
}

# use_simulated_pmu [NAME=VALUE]
use_simulated_pmu() {
    use_copy_of_prefix
    cat >prefix/libexec/siteprof/siteprof-collector <<END
#!/bin/sh
export LIBPFM_FORCE_PMU=amd64_fam19h_zen3 LD_PRELOAD=$BUILD/tests/report/simulated_pmu.so $*
exec $BUILD/libexec/siteprof/siteprof-collector "\$@"
END
}

@test "counters: counted, and events that the CPU lacks, on a simulated PMU" {
    use_simulated_pmu
    run -0 "${DOCTOR[@]}" counters
    [[ $output != *"may not read"* ]] || skip "perf_event_open is forbidden here"
    assert_contains "$output" "ok    counters"
    set_key node counters PAPI_NO_SUCH_EVENT
    assert_diagnosis warn counters "none of the events" papi_avail
}

@test "counters: no PMU, or forbidden" {
    use_simulated_pmu SIMULATED_PMU_ERRNO=2
    assert_diagnosis warn counters "this node has none" "counters = none"
    sed -i 's/ERRNO=2/ERRNO=13/' prefix/libexec/siteprof/siteprof-collector
    assert_diagnosis warn counters "may not read" perf_event_paranoid
}

@test "counters: no PAPI" {
    mkdir broken
    for library in /usr/lib/*/libpapi.so.*; do
        touch "broken/${library##*/}"
    done
    use_simulated_pmu "LD_LIBRARY_PATH=$PWD/broken"
    run -0 "${DOCTOR[@]}" counters
    [[ $output != *"may not read"* ]] || skip "perf_event_open is forbidden here"
    assert_contains "$output" "Cure: install the release of PAPI"
}
