# Messages, waiting, and the programs that a sandbox needs.
# shellcheck shell=bash

# The daemons lie in sbin, which Debian leaves out of an ordinary user's PATH.
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin

say() {
    printf 'siteprof sandbox: %s\n' "$*" >&2
}

tell_terminal() {
    [[ ! -t 2 ]] || say "$@"
}

die() {
    say "$@"
    exit 1
}

is_root() {
    ((EUID == 0))
}

# The command line that applies a sandbox command to this sandbox, ready to paste.
own_command() {
    printf '%q sandbox %s %q' "$PREFIX/bin/siteprof" "$1" "$DIR"
}

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

# clean_env [NAME=VALUE]... COMMAND...
# The caller's SLURM_* and PG* variables may point at a real cluster: nothing of ours may see them.
clean_env() {
    env -i PATH="$PATH" "$@"
}

# Fills a file, unless an earlier start did, with random bytes that only its owner can read.
ensure_secret() {
    [[ -s $1 ]] || (umask 077 && head -c 64 /dev/urandom >"$1")
}

require_programs() {
    local entry missing=()
    for entry in munged:munge slurmctld:slurmctld slurmd:slurmd sinfo:slurm-client curl:curl \
        flock:util-linux pgrep:procps; do
        command -v "${entry%:*}" >/dev/null || missing+=("${entry#*:}")
    done
    postgres_bindir >/dev/null || missing+=(postgresql)
    ((${#missing[@]} == 0)) || die "programs are missing; on Debian: apt-get install ${missing[*]}"
}
