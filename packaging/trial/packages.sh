# Inside a clean root: one machine becomes server and node by the commands of install.md.
# shellcheck shell=bash
set -euo pipefail
source "$(dirname "$0")/job.bash"
cd /srv/trial

readonly UNITS=(siteprofd.service siteprof-flush.service)
readonly EXPOSURE_MAX=25 # of 100

eventually() {
    timeout 60 bash -c "until $1; do sleep 0.2; done" || die "still false: $1"
}

# Fetches all that is needed later, and installs what a cluster has before siteprof comes.
prepare() {
    echo 'APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/90trial
    apt-get update -qq
    apt-get install -qq -y ./siteprof_*.deb
    siteprof doctor --version
    siteprof run -o /tmp/alone -- awk 'BEGIN { for (i = 0; i < 2e7; i++) sum += i }'
    apt-get install -qq -y ca-certificates iproute2 libpmix-dev munge openmpi-bin slurm-client \
        slurmctld slurmd
    apt-get install -qq -y --download-only ./*.deb
}

start_cluster() {
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm resolves no name
    hostname profile
    echo "127.0.0.1 localhost profile profile.example.org" >/etc/hosts
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=profile.example.org \
        -keyout /etc/ssl/profile.key -out /etc/ssl/profile.crt 2>/dev/null
    cp /etc/ssl/profile.crt /usr/local/share/ca-certificates
    update-ca-certificates
    groupadd hpc-staff
    echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
    cat >/etc/slurm/slurm.conf <<END
ClusterName=alpha
SlurmctldHost=profile
SlurmUser=slurm
SlurmctldPidFile=/run/slurmctld.pid
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdPidFile=/run/slurmd.pid
SlurmdLogFile=/var/log/slurm/slurmd.log
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
NodeName=profile CPUs=2
PartitionName=main Nodes=ALL Default=YES
END
    mount -t tmpfs -o mode=755 tmpfs /run
    install -d -o munge /run/munge
    runuser -u munge munged
    slurmctld
    slurmd
    eventually "sinfo | grep -q idle"
}

# Stands in for systemd: it runs a unit's own commands, as its user, with no privileges to gain.
systemctl() {
    local unit=/lib/systemd/system/siteprofd.service as_its_user
    case $* in
    'enable --now siteprofd')
        as_its_user=(setpriv --reuid="$(sed -n 's/^User=//p' $unit)" --regid=siteprof --init-groups
            --no-new-privs --bounding-set=-all env HOME=/var/lib/siteprof sh -c)
        "${as_its_user[@]}" "$(sed -n 's/^ExecStartPre=-//p' $unit)"
        "${as_its_user[@]}" "$(sed -n 's/^ExecStart=//p' $unit)" &>/var/log/siteprofd.log &
        eventually 'grep -q listens /var/log/siteprofd.log'
        ;;
    'try-restart slurmd')
        kill "$(</run/slurmd.pid)"
        eventually '! ss -ltn | grep -q :6818'
        slurmd
        ;;
    *) die "no stand-in for systemctl $*" ;;
    esac
}

# The root's policy starts no service by itself, where a real machine would start PostgreSQL.
apt-get() {
    command apt-get "$@"
    if [[ $* == *' postgresql' ]]; then
        service postgresql start
    fi
}

follow_manual() {
    # shellcheck disable=SC2016
    eval "$(sed -n '/^```sh$/,/^```$/ { /^```/!p }' install.md)"
}

check_units() {
    local unit faults
    apt-get install -qq -y ./siteprof-sandbox_*.deb
    faults=$(systemd-analyze verify --man=no "${UNITS[@]}" siteprof-flush.timer 2>&1) || faults+=.
    [[ ! $faults ]] || die "systemd finds fault with a unit: $faults"
    for unit in "${UNITS[@]}"; do
        systemd-analyze security --offline=yes --threshold=$EXPOSURE_MAX "$unit" | tail -n 1
    done
    [[ -L /etc/systemd/system/timers.target.wants/siteprof-flush.timer ]] || die "the timer is off"
    grep -q try-restart /var/lib/dpkg/info/siteprof-server.postinst || die "an upgrade restarts no server"
    setpriv --no-new-privs --bounding-set=-all siteprof flush
}

upgrade_and_remove_under_job() {
    local job
    job=$(as_ada sbatch --parsable --profile=lite --output=out --wrap \
        'awk "BEGIN { system(\"echo before; until [ -e cue ]; do sleep 0.1; done\"); system(\"echo after\") }"')
    eventually 'grep -qs before /home/ada/out'
    dpkg --install ./*.deb
    ! dpkg --remove siteprof{-sandbox,-slurm,-server,} || die "the sampler was removed under a job"
    dpkg --install ./*.deb
    touch /home/ada/cue
    eventually "scontrol show job $job | grep -q JobState=COMPLETED"
    [[ $(head -n 4 /home/ada/out) == $'before\nafter\n\n='*"siteprof: job $job"* ]] ||
        die "the job's output has changed: $(</home/ada/out)"
}

purge() {
    touch /var/spool/siteprof/1.upload
    dpkg --purge siteprof{-sandbox,-slurm,-server,}
    [[ -f /var/spool/siteprof/1.upload && -f /etc/siteprof/siteprof.conf ]] || die "data is lost"
    [[ ! $(find /usr -name '*siteprof*') ]] || die "files are left"
    as_ada srun true || die "Slurm runs no job without the plugin"
}

if [[ ${1-} != offline ]]; then
    prepare
    # The cluster listens on Slurm's usual ports, so it gets a network of its own.
    exec unshare --net --uts bash "$0" offline
fi
start_cluster
follow_manual
check_units
add_ada heat
OMPI_MCA_btl=self,vader profile_heat 1
profile_heat_in_sandbox
upgrade_and_remove_under_job
purge
