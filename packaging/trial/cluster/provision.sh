# Inside a root of Debian 13: fetches all that the machine needs, since it will have no network.
# shellcheck shell=bash
set -euo pipefail

install_quietly() {
    apt-get install -qq -y "$@" >/dev/null
}

echo 'APT::Install-Recommends "false";' >/etc/apt/apt.conf.d/90trial
apt-get update -qq
mapfile -t to_build < <(/srv/siteprof/packaging/packages list build mpi deb)
install_quietly "${to_build[@]}"
install_quietly systemd systemd-sysv libpam-systemd dbus udev kmod iproute2 procps ca-certificates bats curl jq python3 \
    munge slurm-client slurmctld slurmd slurmdbd slurmrestd slurm-wlm-mysql-plugin mariadb-server postgresql

mkdir -p /etc/initramfs-tools/conf.d
printf '%s\n' MODULES=list COMPRESS=zstd COMPRESSLEVEL=1 >/etc/initramfs-tools/conf.d/trial
install_quietly initramfs-tools zstd
printf '%s\n' virtio_pci virtio_blk ext4 crc32c_generic >>/etc/initramfs-tools/modules
install_quietly linux-image-amd64
