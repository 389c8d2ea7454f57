# The sandbox's Slurm: a controller and two nodes, all on this machine.
# shellcheck shell=bash

readonly CLUSTER_NAME=sandbox
readonly NODES=(n1 n2)
readonly NODE_CPUS=4
SLURM_OVERRIDES=()

slurm_conf() {
    echo "$(plain_dir)/slurm.conf"
}

slurm_client() {
    clean_env SLURM_CONF="$(slurm_conf)" timeout 10 "$@"
}

# Slurm can listen on the address of the host's name, but on no other single one: see loopback.c.
host_name_is_loopback() {
    [[ $(getent ahostsv4 "$HOSTNAME") == "127.0.0.1 "* ]]
}

slurm_default_settings() {
    if host_name_is_loopback; then
        echo CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
    fi
    cat <<END
ClusterName=$CLUSTER_NAME
SlurmctldHost=${HOSTNAME%%.*}(127.0.0.1)
SlurmctldPort=${PORT[slurmctld]}
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$(munge_socket)
StateSaveLocation=$(plain_dir)/slurm-state
PlugStackConfig=$(plain_dir)/plugstack.conf
SlurmctldPidFile=$RUN/slurmctld.pid
SlurmdPidFile=$RUN/%n/slurmd.pid
SlurmdSpoolDir=$RUN/%n/spool
SlurmdLogFile=$(plain_dir)/log/%n.log
TmpFS=$RUN/%n/tmp
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MpiDefault=none
MailProg=/bin/true
END
}

slurm_is_overridden() {
    local line
    for line in "${SLURM_OVERRIDES[@]}"; do
        [[ ${line,,} != "${1,,}="* ]] || return 0
    done
    return 1
}

slurm_print_conf() {
    local line node memory_mib
    echo "# Written anew by every \`siteprof sandbox up\`."
    while read -r line; do
        slurm_is_overridden "${line%%=*}" || echo "$line"
    done < <(slurm_default_settings)

    memory_mib=$(awk '$1 == "MemTotal:" { print int($2 / 1024) }' /proc/meminfo)
    # What is to hold for all nodes must come before them.
    printf '%s\n' "${SLURM_OVERRIDES[@]}" | sed -n '/^NodeName=DEFAULT /Ip'
    for node in "${NODES[@]}"; do
        echo "NodeName=$node NodeHostname=localhost NodeAddr=127.0.0.1 Port=${PORT[$node]}" \
            "CPUs=$NODE_CPUS RealMemory=$memory_mib"
    done
    echo "PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP"
    printf '%s\n' "${SLURM_OVERRIDES[@]}" | sed '/^NodeName=DEFAULT /Id'
}

slurm_configure() {
    local node
    install -d -m 700 "$DIR/slurm-state"
    for node in "${NODES[@]}"; do
        mkdir -p "$RUN/$node/spool"
        mkdir -m 1777 "$RUN/$node/tmp"
    done
    slurm_print_conf >"$DIR/slurm.conf"
    echo "optional $(plain_prefix)/lib/siteprof/spank_siteprof.so conf=$(plain_dir)/siteprof.conf" \
        >"$DIR/plugstack.conf"
}

slurm_controller_listens() {
    (: <>"/dev/tcp/127.0.0.1/${PORT[slurmctld]}")
}

# Nodes that find no controller wait a second before they try again, so it starts first.
slurm_start() {
    local node variables=(SLURM_CONF="$(slurm_conf)")
    if ! host_name_is_loopback; then
        variables+=(LD_PRELOAD="$(plain_prefix)/libexec/siteprof/sandbox/loopback.so")
    fi
    process_start slurmctld "${variables[@]}" slurmctld -D
    process_await slurmctld slurm_controller_listens
    for node in "${NODES[@]}"; do
        process_start "slurmd-$node" "${variables[@]}" slurmd -D -N "$node"
    done
}

# After a restart the controller calls a node idle from its saved state, before the node registers.
slurm_node_is_ready() {
    local node
    node=$(slurm_client scontrol --oneliner show node "$1")
    [[ $node =~ \ State=(IDLE|MIXED|ALLOCATED)\  && $node != *SlurmdStartTime=None* ]]
}

slurm_await() {
    local node
    for node in "${NODES[@]}"; do
        process_await "slurmd-$node" slurm_node_is_ready "$node"
    done
}

slurm_queue_is_empty() {
    [[ ! $(slurm_client squeue --noheader --all) ]]
}

# A slurmstepd detaches from its slurmd. Ours are those that hold this sandbox's log open.
slurm_step_daemons() {
    local pid descriptor node
    for pid in $(pgrep -x -U "$EUID" slurmstepd); do
        for descriptor in "/proc/$pid"/fd/*; do
            for node in "${NODES[@]}"; do
                if [[ $descriptor -ef $DIR/log/$node.log ]]; then
                    echo "$pid"
                    continue 3
                fi
            done
        done
    done
}

slurm_steps_are_gone() {
    [[ ! $(slurm_step_daemons) ]]
}

slurm_cancel_jobs() {
    local jobs
    mapfile -t jobs < <(slurm_client squeue --noheader --all --format=%F 2>/dev/null | sort -u)
    ((${#jobs[@]})) || return 0
    # It complains of a job that has just ended, and of a pending one's later components.
    slurm_client scancel "${jobs[@]}" 2>/dev/null || true
    wait_until 5 slurm_queue_is_empty || say "killing jobs that did not end when cancelled"
}

slurm_kill_steps() {
    local pid
    wait_until 2 slurm_steps_are_gone && return 0
    for pid in $(slurm_step_daemons); do
        process_kill_tree "$pid"
    done
    wait_until 5 slurm_steps_are_gone || say "cannot stop slurmstepd $(slurm_step_daemons | xargs)"
}

slurm_stop() {
    local node
    if process_running slurmctld && process_running munged; then
        slurm_cancel_jobs
    fi
    slurm_kill_steps
    for node in "${NODES[@]}"; do
        process_stop "slurmd-$node"
    done
    process_stop slurmctld
}
