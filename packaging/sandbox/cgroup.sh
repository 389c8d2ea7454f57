# Cgroups for proctrack/cgroup. Slurm names them by node and job id, which every sandbox shares, so
# each sandbox shows Slurm a subtree of its own as if it were the whole hierarchy.
# shellcheck shell=bash

readonly FREEZER=/sys/fs/cgroup/freezer

cgroup_subtree() {
    echo "$FREEZER/${RUN##*/}"
}

cgroup_create() {
    [[ -w $FREEZER/tasks ]] || die "--cgroup needs root and a cgroup v1 freezer at $FREEZER"
    mkdir "$(cgroup_subtree)" "$RUN/cgroup"
    ln -s "$(cgroup_subtree)" "$RUN/cgroup/freezer"
    cat >"$DIR/cgroup.conf" <<END
CgroupPlugin=cgroup/v1
CgroupMountpoint=$RUN/cgroup
END
}

# Left to choose, slurmd needs mounted cgroups, and for v2 root and systemd, even if it uses none.
cgroup_do_without() {
    echo CgroupPlugin=cgroup/v1 >"$DIR/cgroup.conf"
}

cgroup_try_remove() {
    local members
    mapfile -t members < <(find "$1" -name cgroup.procs -exec cat {} +)
    kill -KILL "${members[@]}" 2>/dev/null || true
    find "$1" -depth -type d -exec rmdir {} + 2>/dev/null
}

cgroup_remove() {
    rm -f "$DIR/cgroup.conf"
    if is_own_temporary "$(cgroup_subtree)"; then
        wait_until 5 cgroup_try_remove "$(cgroup_subtree)" || say "cannot remove $(cgroup_subtree)"
    fi
}
