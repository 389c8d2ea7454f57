# Completes siteprof and siteprofd from their own --help, so that it is never out of date.
# shellcheck shell=bash

# Prints the rows' terms: "  up   start a sandbox" gives up, and "  stop, start   ..." both.
_siteprof_words() {
    sed -nE '/^Examples:/q; s/^  ([a-z][a-z-]*)(, ([a-z-]+))?( .*)?$/\1 \3/p' <<<"$1"
}

_siteprof_options() {
    sed '/^Examples:/q' <<<"$1" | grep -oE -e '--[a-z][a-z-]*'
    echo --help --version
}

# _siteprof_values HELP OPTION   Of rows like "  --format pprof   every stack".
_siteprof_values() {
    awk -v option="$2" '$1 == option && $0 ~ /^  --[a-z-]+ [a-z|]+(  |$)/ { print $2 }' <<<"$1" |
        tr '|' ' '
}

_siteprof() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 help commands word choices
    help=$("$program" --help 2>/dev/null)
    commands=" $(_siteprof_words "$help" | xargs) "
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ $commands == *" $word "* ]]; then
            help=$("$program" "$word" --help 2>/dev/null)
            break
        fi
    done

    if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
        choices=''
    elif [[ $current == -* ]]; then
        choices=$(_siteprof_options "$help")
    elif [[ $previous == --* ]]; then
        choices=$(_siteprof_values "$help" "$previous")
    else
        choices=$(_siteprof_words "$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current" | sort -u)
}

# With nothing to offer, bash completes the names of files.
complete -o default -F _siteprof siteprof siteprofd
