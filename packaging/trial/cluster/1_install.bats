#!/usr/bin/env bats
# From a cluster without siteprof to one with it.

load cluster

has_accounting() {
    systemctl start slurmdbd # its first start can die as it makes its tables
    sacctmgr --noheader list cluster &>/dev/null
}

@test "Slurm alone runs a job, under systemd and cgroup v2" {
    mariadb --execute="CREATE USER slurm@localhost IDENTIFIED BY 'trial'; GRANT ALL ON slurm_acct_db.* TO slurm@localhost"
    patiently has_accounting
    restart_slurm
    [[ $(as_ada srun cat /proc/self/cgroup) == 0::/system.slice/*slurmstepd.scope/job_* ]]
    echo "# $(sinfo --version), Linux $(uname -r), $(systemctl --version | head -n 1)" >&3
}

@test "the commands of install.md work as they stand" {
    cp /srv/siteprof/build/deb/*.deb .
    cp /srv/siteprof/build/{demo/heat,tests/programs/endings} .
    # shellcheck disable=SC2016
    sed -n '/^```sh$/,/^```$/ { /^```/!p }' /srv/siteprof/docs/install.md >manual.sh
    DEBIAN_FRONTEND=noninteractive bash -ex manual.sh
    systemctl is-active siteprofd siteprof-flush.timer
}

@test "the doctor's cure lets users open perf events" {
    assert_contains "$(siteprof doctor outside)" "sysctl kernel.perf_event_paranoid=2"
    sysctl kernel.perf_event_paranoid=2
    [[ $(siteprof doctor outside) == ok* ]]
}

@test "systemctl start fails if the daemon cannot start, and else returns when it listens" {
    systemctl stop siteprofd
    chmod 0 /etc/siteprof/server.key
    run ! systemctl start siteprofd
    chmod 600 /etc/siteprof/server.key
    systemctl restart siteprofd
    siteprof doctor daemon
}

# The timer would count as something left behind.
teardown_file() {
    systemctl stop siteprof-flush.timer
    printf '%s\n' '[node]' '# Emulation is slow.' 'report_wait_s = 60' 'overhead_budget_pct = 50' \
        >>/etc/siteprof/siteprof.conf
}
