# Inside that root: makes it one machine that is controller, database, server and node, as a cluster is
# before siteprof comes. After this the root has no network.
# shellcheck shell=bash
set -euo pipefail
here=$(dirname "$0")

name_machine() {
    echo profile >/etc/hostname
    printf '%s\n' '127.0.0.1 localhost' '127.0.0.2 profile profile.example.org' >/etc/hosts
    : >/etc/resolv.conf
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=profile.example.org \
        -keyout /etc/ssl/profile.key -out /etc/ssl/profile.crt 2>/dev/null
    cp /etc/ssl/profile.crt /usr/local/share/ca-certificates
    update-ca-certificates >/dev/null
}

configure_slurm() {
    cp "$here/slurm.conf" /etc/slurm
    printf '%s=yes\n' ConstrainRAMSpace ConstrainSwapSpace ConstrainDevices >/etc/slurm/cgroup.conf
    printf '%s\n' AutoBasePath=true BasePath=/var/lib/slurm/jobtmp >/etc/slurm/job_container.conf
    install -m 600 -o slurm /dev/stdin /etc/slurm/slurmdbd.conf <<END
DbdHost=profile
SlurmUser=slurm
LogFile=/var/log/slurm/slurmdbd.log
PidFile=/run/slurmdbd/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageUser=slurm
StoragePass=trial
END
}

configure_boot() {
    rm /usr/sbin/policy-rc.d
    printf '%s\n' '/dev/vda / ext4 noatime' 'srv /srv 9p trans=virtio,msize=512000' >/etc/fstab
    cat >/etc/systemd/system/trial.service <<END
[Unit]
After=mariadb.service munge.service postgresql.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
Environment=HOME=/root
ExecStart=bash $here/inside.sh
StandardOutput=tty
StandardError=tty

[Install]
WantedBy=multi-user.target
END
    systemctl --quiet enable trial munge postgresql mariadb
    systemctl --quiet disable slurmdbd slurmctld slurmd slurmrestd
    systemctl --quiet mask apt-daily{,-upgrade}.timer man-db.timer dpkg-db-backup.timer fstrim.timer \
        getty@tty1.service serial-getty@ttyS0.service
}

name_machine
configure_slurm
configure_boot
groupadd hpc-staff
for user in ada bob eve; do
    useradd --create-home --shell=/bin/bash $user
done
