# Running a command under each profiler, and a little arithmetic.

PROFILER=$(cc -print-file-name=libprofiler.so.0)

# under plain|siteprof|gperftools|perf COMMAND...   All sample CPU time at 100 Hz, with stacks.
under() {
    case $1 in
    plain) "${@:2}" ;;
    siteprof) siteprof run -o profile -- "${@:2}" 2>report.txt ;;
    gperftools)
        env LD_PRELOAD="$PROFILER" CPUPROFILE="$PWD/gperftools.prof" "${@:2}" 2>/dev/null
        rm -f gperftools.prof*
        ;;
    perf) perf record --quiet --no-buildid -e task-clock -F 100 --call-graph dwarf -o perf.data -- "${@:2}" ;;
    esac
}

# rounds COUNT COMMAND...   Takes turns among the profilers; what each printed gathers in TOOL.values.
rounds() {
    local round tool
    rm -f ./*.values
    for ((round = 0; round < $1; round++)); do
        for tool in plain siteprof gperftools ${PERF-}; do
            under "$tool" "${@:2}" >>"$tool.values"
        done
    done
}

# Where noise only ever adds, and is far larger than what is sought.
keep_quietest() {
    local file
    for file in ./*.values; do
        sort -g "$file" | sed -n 1,3p >quietest
        mv quietest "$file"
    done
}

median() {
    sort -g | awk '{value[NR] = $1} END {print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2}'
}

# calculate FORMAT EXPRESSION
calculate() {
    awk "BEGIN {printf \"$1\", ($2)}"
}

# added TOOL FORMAT [DIVISOR]   The median, over the rounds, of its figure less the plain one.
added() {
    if [[ -s $1.values ]]; then
        calculate "$2" "$(paste "$1.values" plain.values | awk '{print $1 - $2}' | median) / ${3:-1}"
    else
        echo -
    fi
}

# row MEASURE SITEPROF GPERFTOOLS PERF [GOAL [CONDITION]]
row() {
    local verdict=''
    [[ ! ${6-} ]] || verdict=$(calculate %s "$6 ? \": met\" : \": MISSED\"")
    printf '%-52s %9s %10s %9s  %s\n' "$1" "$2" "$3" "$4" "${5-}$verdict"
}

# added_row MEASURE FORMAT DIVISOR [GOAL]
added_row() {
    local ours
    ours=$(added siteprof "$2" "$3")
    row "$1" "$ours" "$(added gperftools "$2" "$3")" "$(added perf "$2" "$3")" \
        "${4:+<= $4}" "${4:+$ours <= $4}"
}

ask() {
    siteprof report profile --json | jq --raw-output "$1"
}
