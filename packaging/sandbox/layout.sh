# Where a sandbox keeps things, and which ports it uses.
#
#   DIR   the user's folder: configs, logs and data. It outlives `down`.
#   RUN   sockets and slurmd's spool. A short path that every job user can reach, whatever DIR is.
#   SHM   the samplers' segments, on tmpfs. Not one with RUN, as /dev/shm is often mounted noexec.
#
# DIR/run and DIR/shm link to the last two while the sandbox is up.
# shellcheck shell=bash

readonly MARKER=.siteprof-sandbox
readonly OWN_NAMES=(cgroup.conf link-secret log munge pid plugstack.conf ports postgres run shm
    siteprof.conf slurm.conf slurm-state spool)
declare -A PORT

layout_exists() {
    [[ -f $1/$MARKER ]]
}

layout_open() {
    layout_exists "$1" || die "there is no sandbox in $1"
    DIR=$(readlink -f -- "$1")
    [[ -O $DIR && -O $DIR/$MARKER ]] || die "the sandbox in $DIR belongs to another user"
    RUN=$(readlink "$DIR/run") || RUN=
    SHM=$(readlink "$DIR/shm") || SHM=
    if [[ -f $DIR/ports ]]; then
        local name port
        while read -r name port; do
            PORT[$name]=$port
        done <"$DIR/ports"
    fi
}

layout_create() {
    if ! layout_exists "$1"; then
        local name
        mkdir -p -- "$1" || die "cannot create the folder $1"
        [[ -O $1 ]] || die "$1 belongs to another user; choose a folder of your own"
        for name in "${OWN_NAMES[@]}"; do
            [[ ! -e $1/$name && ! -L $1/$name ]] ||
                die "$1 holds a '$name' that a sandbox would overwrite; choose another folder"
        done
        : >"$1/$MARKER"
    fi
    layout_open "$1"
    mkdir -p "$DIR/log" "$DIR/pid" "$DIR/spool"
}

layout_lock() {
    local lock
    exec {lock}<"$DIR/$MARKER"
    flock --wait 120 "$lock" || die "another command is still at work on the sandbox in $DIR"
}

layout_create_runtime() {
    RUN=$(mktemp -d /tmp/siteprof-sandbox.XXXXXX)
    ln -s "$RUN" "$DIR/run"
    SHM=$(mktemp -d /dev/shm/siteprof-sandbox.XXXXXX 2>/dev/null || mktemp -d "$RUN/shm.XXXXXX")
    ln -s "$SHM" "$DIR/shm"
    if is_root; then
        chmod 755 "$RUN" "$SHM" # only root's slurmd can run the jobs of other users
    fi
    ln -s "$DIR" "$RUN/dir"
    ln -s "$PREFIX" "$RUN/prefix"
    choose_ports
}

# Anyone can take a name under /tmp that a reboot has freed, so the owner is checked too.
is_own_temporary() {
    [[ $1 == */siteprof-sandbox.* && -d $1 && ! -L $1 && -O $1 ]]
}

layout_remove_runtime() {
    local folder
    for folder in "$SHM" "$RUN"; do
        if is_own_temporary "$folder"; then
            rm -rf --one-file-system "$folder"
        fi
    done
    rm -f "$DIR/run" "$DIR/shm"
}

# plain_path PATH LINK: config files can hold neither spaces nor long lines, so an awkward path is
# spelled by its link in RUN.
plain_path() {
    if [[ $1 =~ ^[A-Za-z0-9_./+-]{1,100}$ ]]; then
        echo "$1"
    else
        echo "$RUN/$2"
    fi
}

plain_dir() {
    plain_path "$DIR" dir
}

plain_prefix() {
    plain_path "$PREFIX" prefix
}

port_is_free() {
    local listening
    printf -v listening ':%04X 0+:0000 0A ' "$1"
    [[ " ${PORT[*]} " != *" $1 "* ]] && ! grep -qsE "$listening" /proc/net/tcp /proc/net/tcp6
}

# Keeps the last start's ports where it can, so that old links still open. New ones lie below the
# kernel's ephemeral range, where no outgoing connection takes them before the daemons do.
choose_ports() {
    local name port
    for name in siteprofd slurmctld n1 n2; do
        port=${PORT[$name]-}
        PORT[$name]=
        until [[ $port ]] && port_is_free "$port"; do
            port=$(shuf -i 12000-32000 -n 1)
        done
        PORT[$name]=$port
        echo "$name $port"
    done >"$DIR/ports"
}
