# What the tests of the plugin share.

source "$(dirname "${BASH_SOURCE[0]}")/../../support/sandbox.bash"
source "$(dirname "${BASH_SOURCE[0]}")/../../support/profile.bash"

# Prints "profiled" or "plain", by what its own process has mapped.
# shellcheck disable=SC2016,SC2034
TELL='if grep -q libsiteprof /proc/$$/maps; then echo profiled; else echo plain; fi'

# write_script [LINE]...   Makes job.sh.
write_script() {
    printf '%s\n' '#!/bin/sh' "$@" >job.sh
    chmod a+rx job.sh
}

# What the job itself printed: all before the blank line that leads to the report.
own_output() {
    sed '/^=* siteprof: job .* =*$/,/^=\{80\}$/d' <<<"${1-$JOB_OUTPUT}" | grep -v '^$' || true
}

count_reports() {
    grep --count '^=* siteprof: job .* =*$' <<<"$1" || true
}

spooled_files() {
    find "$SANDBOX/spool" -name '*.upload'
}

step_folders() {
    find "$SANDBOX/shm/" -mindepth 2 -name 'step.*' -prune
}

# pids_of PATTERN   Among the agents and collectors of this sandbox.
pids_of() {
    pgrep --full "$1 .*$(readlink "$SANDBOX/shm")/" || true
}

our_pids() {
    pids_of 'siteprof-(node|collector)'
}

assert_nothing_left() {
    assert_equal "$(our_pids)" ""
    assert_equal "$(step_folders)" ""
    assert_equal "$(sinfo --noheader --states=drain,down --format=%N)" ""
}

# set_node_key KEY VALUE   In the sandbox's config, until restore_config.
set_node_key() {
    [[ -e $SANDBOX/siteprof.conf.kept ]] || cp "$SANDBOX/siteprof.conf" "$SANDBOX/siteprof.conf.kept"
    sed -i "/^$1 *=/d; /^\[node\]/a $1 = $2" "$SANDBOX/siteprof.conf"
}

restore_config() {
    [[ ! -e $SANDBOX/siteprof.conf.kept ]] || mv "$SANDBOX/siteprof.conf.kept" "$SANDBOX/siteprof.conf"
}

# A node stays away from the server for a while after a failure.
forget_failures() {
    rm -f "$SANDBOX"/shm/*/pace
}
