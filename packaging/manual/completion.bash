# Completes siteprof and siteprofd by asking them, so that it is never out of date.
# shellcheck shell=bash

_siteprof() {
    local program=${1/#\~/$HOME} current=$2 earlier=("${COMP_WORDS[@]:1:COMP_CWORD-1}")
    mapfile -t COMPREPLY < <("$program" --complete "${earlier[@]}" "$current" 2>/dev/null | sort -u)
}

# With nothing to offer, bash completes the names of files.
complete -o default -F _siteprof siteprof siteprofd
