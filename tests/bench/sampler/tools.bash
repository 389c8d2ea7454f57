# Running a command under each profiler, and a little arithmetic.

PROFILER=$(cc -print-file-name=libprofiler.so.0)

# under plain|loaded|siteprof|outside|gperftools|perf COMMAND...   The profilers sample CPU time at
# 100 Hz, with stacks. `loaded` has the sampler, with nothing to do.
under() {
    case $1 in
    plain) "${@:2}" ;;
    siteprof) siteprof run -o profile -- "${@:2}" 2>report.txt ;;
    outside) siteprof run --profile=outside -o profile -- "${@:2}" 2>report.txt ;;
    loaded) env LD_PRELOAD="$BUILD/lib/siteprof/libsiteprof.so" "${@:2}" ;;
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
        for tool in plain ${TOOLS:-siteprof gperftools} ${PERF-}; do
            under "$tool" "${@:2}" >>"$tool.values"
        done
    done
}

# resolved_rise   Reads pairs of figures, with and without a profiler, of which some may be "-". Prints
# the median rise, or "unresolved" unless its 95% interval is within half of it on either side.
resolved_rise() {
    awk '$1 != "-" && $2 != "-" {print $1 - $2}' | sort -g | awk '
        {rise[NR] = $1}
        END {
            outer = int((NR + 1) / 2 - 0.98 * sqrt(NR))
            middle = (rise[int((NR + 1) / 2)] + rise[int(NR / 2) + 1]) / 2
            if (outer < 1 || middle <= 0 || rise[outer] < middle / 2 || rise[NR + 1 - outer] > middle * 1.5)
                print "unresolved"
            else
                printf "%.1f\n", middle
        }'
}

# rise TOOL
rise() {
    if [[ -s $1.values ]]; then
        paste "$1.values" plain.values | resolved_rise
    else
        echo -
    fi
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
    printf '%-52s %10s %10s %10s  %s\n' "$1" "$2" "$3" "$4" "${5-}$verdict"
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
