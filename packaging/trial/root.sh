# A clean Debian root, made by debootstrap from the mirrors that this machine's apt uses.
#
# Whatever is mounted in a root is mounted in a namespace that ends with its command, and takes the
# command's processes along. So from outside a root is plain files, and is safe to delete.
# shellcheck shell=bash

# suite_of ROOT
suite_of() {
    sed -n 's/^VERSION_CODENAME=//p' "$1/etc/os-release"
}

SUITE=$(suite_of /)
readonly SUITE

die() {
    echo "trial: $1" >&2
    exit 1
}

apart() {
    unshare --mount --propagation private --pid --fork --kill-child "$@"
}

# Prints "URI SUITE" for each of Debian's own archives, and for no third party's.
list_archives() {
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Origin: Debian' 'Identifier: Packages' |
        sort -u
}

root_remove() {
    local root
    root=$(readlink -m "$1")
    if findmnt --list --noheadings --output TARGET | grep -qF "$root/"; then
        die "something is mounted in $root; unmount it first"
    fi
    rm -rf --one-file-system "$root"
}

# root_bootstrap BASE [SUITE]   Does nothing if BASE is there.
root_bootstrap() {
    local mirror
    [[ ! -d $1 ]] || return 0
    mirror=$(list_archives | awk -v suite="$SUITE" '$2 == suite { print $1; exit }')
    [[ $mirror ]] || die "apt knows no Debian archive for $SUITE; run apt-get update"
    root_remove "$1.new"
    mkdir -p "$1.new"
    apart debootstrap --variant=minbase "${2:-$SUITE}" "$1.new" "$mirror"
    mv "$1.new" "$1"
}

# root_copy BASE ROOT   The copy reaches the network as this machine does, and starts no service.
root_copy() {
    root_remove "$2"
    cp -a "$1" "$2"
    cp /etc/hosts /etc/resolv.conf "$2/etc"
    list_archives | sed "s/ $SUITE/ $(suite_of "$1")/; s/.*/deb & main/" >"$2/etc/apt/sources.list"
    apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date \
        >"$2/etc/apt/apt.conf.d/90host"
    cp -r /usr/local/share/ca-certificates "$2/usr/local/share" 2>/dev/null || true
    echo force-unsafe-io >"$2/etc/dpkg/dpkg.cfg.d/trial"
    printf '#!/bin/sh\nexit 101\n' >"$2/usr/sbin/policy-rc.d"
    chmod 755 "$2/usr/sbin/policy-rc.d"
}

# root_run ROOT [NAME=VALUE]... COMMAND...
# It pivots, as the kernel refuses user namespaces after a chroot.
root_run() {
    # shellcheck disable=SC2016
    apart sh -ec '
        mount --bind "$1" "$1"
        cd "$1"
        shift
        mount -t proc proc proc
        mount -t sysfs -o ro sysfs sys
        mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
        mount -t tmpfs tmpfs dev/shm
        pivot_root . mnt
        umount --lazy /mnt
        cd /
        env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"
    ' sh "$(readlink -f "$1")" "${@:2}"
}
