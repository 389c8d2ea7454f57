#!/usr/bin/env bats
# Accounts and coordinators from slurmdbd. ada works for two accounts; bob coordinates one of them.

load cluster

setup_file() {
    cd /home/ada || return
    sacctmgr --immediate add account ocean,ice
    sacctmgr --immediate add user ada,bob,eve account=ocean
    sacctmgr --immediate add user ada account=ice
    sacctmgr --immediate add coordinator account=ocean names=bob
    export OCEAN_JOB ICE_JOB
    submit --account=ocean --wrap './endings exit 1'
    assert_ended COMPLETED 1
    OCEAN_JOB=$JOB
    submit --account=ice --wrap './endings exit 1'
    assert_ended COMPLETED 1
    ICE_JOB=$JOB
}

# may_read USER JOB
may_read() {
    (cd / && as_user "$1" siteprof report "$2" &>/dev/null)
}

@test "a job has its account" {
    read_report "$OCEAN_JOB"
    assert_report .job.account ocean
    read_report "$ICE_JOB"
    assert_report .job.account ice
}

@test "a coordinator reads the account's jobs and no others, if the site trusts coordinators" {
    run ! may_read bob "$OCEAN_JOB"
    sed -i '/^\[server\]/a trust_coordinators = yes' /etc/siteprof/siteprof.conf
    systemctl restart siteprofd
    PATIENCE_S=60 patiently may_read bob "$OCEAN_JOB"
    may_read ada "$ICE_JOB"
    run ! may_read bob "$ICE_JOB"
    run ! may_read eve "$OCEAN_JOB"
}

@test "under PrivateData=accounts that needs the server's user to be an operator" {
    echo PrivateData=accounts >>/etc/slurm/slurmdbd.conf
    systemctl restart slurmdbd
    patiently sacctmgr list cluster
    assert_contains "$(runuser -u siteprof siteprofd doctor slurm)" "make server_user a Slurm operator"
    sacctmgr --immediate add user siteprof account=root adminlevel=operator
    [[ $(runuser -u siteprof siteprofd doctor slurm) == ok* ]]
    systemctl restart siteprofd
    PATIENCE_S=60 patiently may_read bob "$OCEAN_JOB"
}

@test "one who is no longer a coordinator reads none" {
    sacctmgr --immediate remove coordinator account=ocean names=bob
    sacctmgr --immediate add coordinator account=ice names=eve
    systemctl restart siteprofd
    PATIENCE_S=60 patiently may_read eve "$ICE_JOB"
    run ! may_read bob "$OCEAN_JOB"
}

@test "a job that the controller has forgotten gets its account and state from sacct" {
    echo MinJobAge=2 >>/etc/slurm/slurm.conf
    systemctl stop siteprofd
    restart_slurm
    submit --account=ice --wrap './endings on-cue 1'
    await_work 1
    scancel "$JOB"
    patiently eval "! scontrol show job $JOB &>/dev/null"
    sed -i /^MinJobAge/d /etc/slurm/slurm.conf
    restart_slurm
    systemctl start siteprofd
    siteprof flush
    ORPHANS=1 patiently server_says CANCELLED
    assert_report .job.account ice
}
