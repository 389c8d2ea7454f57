# Looks at a sandbox's daemons from outside.

daemon_pids() {
    cut -d' ' -f1 "$1"/pid/*
}

# Prints the distinct addresses on which a sandbox's daemons listen.
listening_addresses() {
    local pids
    pids=$(daemon_pids "$1" | paste -sd'|')
    ss --no-header --listening --tcp --udp --numeric --processes |
        awk -v ours="pid=($pids)," '$0 ~ ours { sub(/:[0-9]+$/, "", $5); print $5 }' | sort -u
}

# refute_alive PID...   A zombie is dead: a container's init may never reap it.
refute_alive() {
    (($#)) || fail "no process was named" || return
    assert_equal "$(ps -o stat=,pid=,args= -p "$*" | grep -v '^Z')" ""
}
