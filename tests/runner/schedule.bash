# Which test file starts next. A file declares its kind, and about how long it takes on a quiet
# machine, in a comment of its own:
#
#   # tests/run: waits, 30 s
#
#   computes   keeps a core busy; the default
#   waits      mostly waits for Slurm, a server or a clock
#   timed      compares seconds, and so runs beside nothing but files that wait
#   idle       runs from the start at the lowest priority, in the gaps that the others leave

# A core takes three points. That is more than it can serve, so that it seldom stands still.
declare -rA POINTS=([idle]=0 [waits]=1 [computes]=2 [timed]=4)
declare -rA RANK=([idle]=0 [timed]=1 [waits]=2 [computes]=2)
CAPACITY=$((3 * $(nproc)))
readonly CAPACITY LANES=${LANES:-$((CAPACITY + 1))}

declare -A kind_of=()
declare -a queue=()

# Prints "KIND SECONDS" for a test file, or for a unit test's program.
read_declaration() {
    local source=$1 declared='computes 15'
    if [[ $1 == */unit/*_test ]]; then
        source=tests/unit/${1##*/}.c declared='computes 1'
    fi
    sed -nE "s,^(#|//|/\*) tests/run: ([a-z]+)\, ([0-9]+) s( \*/)?$,\2 \3,p; T; q" "$source" |
        grep . || echo "$declared"
}

# schedule_files FILE...   The timed ones go first, while there is idle work to fill their gaps.
# Within a rank the longest go first, so that the lanes end together.
schedule_files() {
    local file kind seconds rows=()
    for file in "$@"; do
        read -r kind seconds < <(read_declaration "$file")
        if [[ ! ${POINTS[$kind]-} ]]; then
            echo "$file declares the kind '$kind', which is none of: ${!POINTS[*]}" >&2
            return 2
        fi
        kind_of[$file]=$kind
        rows+=("${RANK[$kind]} $seconds $file")
    done
    mapfile -t queue < <(printf '%s\n' "${rows[@]}" | sort -k1,1n -k2,2nr -k3 | cut -d ' ' -f 3-)
}

# fits_beside KIND RUNNING_FILE...
fits_beside() {
    local kind=$1 points=${POINTS[$1]} file other
    shift
    (($# < LANES)) || return 1
    for file in "$@"; do
        other=${kind_of[$file]}
        case $kind+$other in
        timed+timed | timed+computes | computes+timed) return 1 ;;
        esac
        points=$((points + POINTS[$other]))
    done
    ((points <= CAPACITY || points == POINTS[$kind]))
}

# take_next_file RUNNING_FILE...   Sets next_file to the first in the queue that fits, if one does.
take_next_file() {
    local place
    for place in "${!queue[@]}"; do
        next_file=${queue[place]}
        if fits_beside "${kind_of[$next_file]}" "$@"; then
            unset "queue[place]"
            return 0
        fi
    done
    return 1
}
