#!/usr/bin/env bats
# Other settings of Slurm, and the recipes of clusters.md. Each case keeps the settings of those before.

load cluster

@test "slurmrestd" {
    local body
    body=$(jq --null-input --compact-output '{job: {
        script: "#!/bin/sh\nsrun ./endings exit 1",
        current_working_directory: "/home/ada",
        standard_output: "out",
        environment: ["PATH=/usr/bin", "SLURM_SPANK__SLURM_SPANK_OPTION_siteprof_siteprof=lite"]}}')
    printf '%s\r\n' 'POST /slurm/v0.0.42/job/submit HTTP/1.1' 'Content-Type: application/json' \
        "Content-Length: ${#body}" 'Connection: Close' '' >request
    printf %s "$body" >>request
    run -0 as_ada sh -c 'cat request | /usr/sbin/slurmrestd -a rest_auth/local -s slurmctld -d v0.0.42 | cat'
    assert_contains "$output" "200 OK"
    take_latest_job
    assert_ended COMPLETED 1
}

@test "under contain_spank and Yama, a wait has its function" {
    sed -i 's/^SlurmdParameters=.*/&,contain_spank/' /etc/slurm/slurm.conf
    echo TaskPluginParam=OOMKillStep >>/etc/slurm/slurm.conf
    restart_slurm
    sysctl kernel.yama.ptrace_scope=1
    submit --wrap 'srun sh -c "./endings on-cue 1; true"'
    await_work 1
    sleep 4 # the time to be charged
    touch cue
    assert_ended COMPLETED 1
    assert_between "$(ask '.runs[0] | fn("await_file").total_s.mean')" 2 60
}

@test "under OOMKillStep, a memory kill in the script" {
    submit --mem=100 --wrap './endings memory 1'
    ORPHANS=1 assert_killed_for_memory OUT_OF_MEMORY
}

@test "and in a step" {
    submit --mem=100 --wrap 'srun ./endings memory 1'
    assert_killed_for_memory FAILED
}

@test "auth/slurm: profiles wait until there is a munged" {
    systemctl stop slurmd slurmctld slurmdbd munge
    head --bytes=1024 /dev/urandom | install -m 600 -o slurm -g slurm /dev/stdin /etc/slurm/slurm.key
    sed -i 's|^AuthType=.*|AuthType=auth/slurm\nCredType=cred/slurm|' /etc/slurm/slurm.conf
    echo AuthType=auth/slurm >>/etc/slurm/slurmdbd.conf
    systemctl start slurmdbd
    restart_slurm
    run -1 siteprof doctor munge
    assert_contains "$output" "run a munged for siteprof alone"
    submit --wrap 'srun ./endings exit 1'
    await_end

    systemctl enable --now munge
    systemctl start siteprofd
    siteprof flush
    assert_ended COMPLETED 1
}

@test "configless, with stepmgr" {
    systemctl stop slurmd slurmctld
    mkdir /etc/controller
    cp -p /etc/slurm/slurm.key /etc/controller
    mv /etc/slurm/{slurm,cgroup,job_container}.conf /etc/controller
    rm -r /etc/slurm/plugstack.conf*
    echo SlurmctldParameters=enable_configless,enable_stepmgr >>/etc/controller/slurm.conf
    echo SLURM_CONF=/etc/controller/slurm.conf >/etc/default/slurmctld
    echo 'SLURMD_OPTIONS="--conf-server profile"' >/etc/default/slurmd
    # Debian's unit does not start without /etc/slurm/slurm.conf.
    sed /^ConditionPathExists/d /usr/lib/systemd/system/slurmctld.service >/etc/systemd/system/slurmctld.service
    systemctl daemon-reload
    restart_slurm
    run -1 siteprof doctor plugin
    assert_contains "$output" "the controller's plugstack.conf"
    echo 'optional /usr/lib/siteprof/spank_siteprof.so' >/etc/controller/plugstack.conf
    scontrol reconfigure
    patiently siteprof doctor slurm plugin option
    submit --ntasks=2 --wrap 'srun ./endings on-cue 1'
    await_work 2
    scancel "$JOB"
    assert_ended CANCELLED 2
}
