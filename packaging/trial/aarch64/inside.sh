# The Arm machine's first process. It runs the cases as an ordinary user, and leaves word if all pass.
# shellcheck shell=bash
set -euo pipefail
export PATH=/usr/bin:/bin:/usr/sbin:/sbin SITEPROF_BUILD=/srv/build

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mkdir /dev/shm /dev/pts
mount -t devpts devpts /dev/pts
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs /tmp
ln -s /proc/self/fd /dev/fd
hostname arm
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm resolves no name

setpriv --reuid=ada --regid=ada --clear-groups env HOME=/tmp USER=ada \
    bats --tap --timing --print-output-on-failure "$(dirname "$0")/cases.bats"
touch /srv/passed
sync
