# Starts, watches and stops the sandbox's daemons. Each has a name, DIR/pid/NAME and
# DIR/log/NAME.log. No signal is sent to a process that merely has a recorded number.
# shellcheck shell=bash

readonly START_DEADLINE_S=60
readonly STOP_DEADLINE_S=15

# Prints what tells a live process from any other that had or will have its pid.
process_identity() {
    local stat fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -ra fields <<<"${stat##*) }"
    local state=${fields[0]} start_ticks=${fields[19]}
    [[ $state != Z ]] && echo "$start_ticks@$(</proc/sys/kernel/random/boot_id)"
}

# Prints the pid of a daemon, if it still runs.
process_pid() {
    local pid identity
    [[ -f $DIR/pid/$1 ]] && read -r pid identity <"$DIR/pid/$1" &&
        [[ $identity && $(process_identity "$pid") == "$identity" ]] && echo "$pid"
}

process_running() {
    process_pid "$1" >/dev/null
}

process_gone() {
    ! process_running "$1"
}

# A daemon that kept a descriptor of its caller would hold up whoever reads the other end.
close_inherited_descriptors() {
    local path descriptor
    for path in /proc/"$BASHPID"/fd/*; do
        descriptor=${path##*/}
        if ((descriptor > 2)); then
            exec {descriptor}>&-
        fi
    done
}

# process_start NAME [VARIABLE=VALUE]... COMMAND...   The command must stay in the foreground.
process_start() {
    local name=$1
    shift
    (
        exec </dev/null >>"$DIR/log/$name.log" 2>&1
        close_inherited_descriptors
        cd /
        exec setsid env -i --default-signal PATH="$PATH" "$@"
    ) &
    echo "$! $(process_identity $!)" >"$DIR/pid/$name"
    disown
}

# process_fail NAME WHAT
process_fail() {
    say "$1 $2; the end of $DIR/log/$1.log:"
    tail -n 12 "$DIR/log/$1.log" | sed 's/^/    /' >&2
    exit 1
}

process_answers() {
    process_running "$1" || process_fail "$1" "failed to start"
    "${@:2}" &>/dev/null
}

# process_await NAME PROBE...
process_await() {
    wait_until "$START_DEADLINE_S" process_answers "$@" ||
        process_fail "$1" "was not ready after $START_DEADLINE_S s"
}

process_tree() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do
        process_tree "$child"
    done
}

process_kill_tree() {
    process_tree "$1" | xargs kill -KILL 2>/dev/null || true
}

# process_stop NAME [SIGNAL]
process_stop() {
    local pid
    if pid=$(process_pid "$1"); then
        kill -"${2:-TERM}" "$pid" 2>/dev/null || true
        if ! wait_until "$STOP_DEADLINE_S" process_gone "$1"; then
            say "$1 did not stop within $STOP_DEADLINE_S s; killing it"
            process_kill_tree "$pid"
            wait_until "$STOP_DEADLINE_S" process_gone "$1" || die "cannot stop $1 (pid $pid)"
        fi
    fi
    rm -f "$DIR/pid/$1"
}
