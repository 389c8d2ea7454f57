# One function for each measure.

LAMMPS=(lmp -log none -screen none -in "$ROOT/tests/support/programs/lj-uneven.in")

# handler_time FILE COLUMN   Of all samples in it: 2 is the mean, 3 the ranks' median.
handler_time() {
    awk -v column="$2" '{n += $1; sum += $1 * $column} END {printf "%.2f", sum / n}' "$1"
}

# time_handlers COMMAND...   Leaves the handlers' times in TOOL.times. LAUNCHER may start ranks.
time_handlers() {
    local timer=$BENCH/handler_timer.so
    # shellcheck disable=SC2086
    under siteprof ${LAUNCHER-} env HANDLER_TIMES="$PWD/siteprof.times" \
        LD_PRELOAD="$BUILD/lib/siteprof/libsiteprof.so:$timer" "$@" >/dev/null
    # shellcheck disable=SC2086
    ${LAUNCHER-} env HANDLER_TIMES="$PWD/gperftools.times" LD_PRELOAD="$PROFILER:$timer" \
        CPUPROFILE="$PWD/gperftools.prof" "$@" &>/dev/null
}

measure_sample() {
    local ours theirs
    rounds 15 "$BENCH/interruptions"
    ours=$(rise siteprof)
    row "Signal and handler, spinning thread (us a sample)" "$ours" "$(rise gperftools)" "$(rise perf)"
    [[ $ours == unresolved ]] || WHOLE_US=$ours

    for _ in 1 2 3; do
        LAUNCHER="mpirun.openmpi -n 2" time_handlers "${LAMMPS[@]}" -var steps 300
    done
    row "Handler on LAMMPS, median (us a sample)" "$(handler_time siteprof.times 3)" \
        "$(handler_time gperftools.times 3)" -
    ours=$(handler_time siteprof.times 2) theirs=$(handler_time gperftools.times 2)
    row "Handler on LAMMPS, mean (us a sample)" "$ours" "$theirs" - "<= half" "$ours <= $theirs / 2"
}

measure_start() {
    local core
    core=$(taskset -cp $$ | grep -o '[0-9]*$')
    TOOLS="siteprof outside loaded gperftools" rounds 9 "$BENCH/starts" 200
    added_row "Added to a fork and exec of /bin/true (ms)" %.3f 1 0.1
    row "  of that, for loading the library (ms)" "$(added loaded %.3f)" - -
    row "  the same from outside (ms)" "$(added outside %.3f)" - -
    rm -f ./*.values
    for _ in 1 2 3 4 5 6 7 8 9; do
        taskset -c "$core" "$BENCH/starts" 500 >>plain.values
        under siteprof taskset -c "$core" "$BENCH/starts" 500 >>siteprof.values
    done
    added_row "  the same, bound to one core (ms)" %.3f 1 0.1
    under siteprof "$BENCH/starts" 5000 >/dev/null
    row "  beside that, in the collector (ms of CPU time)" "$(calculate %.3f "$(ask .quality.overhead_cpu_s) / 5")" - -
}

measure_step() {
    local mode
    rm -f ./*.values
    siteprof sandbox up sandbox 2>/dev/null
    cat >steps.sh <<'SCRIPT'
#!/bin/bash
for _ in $(seq 15); do
    for mode in none lite; do
        start=$EPOCHREALTIME
        srun --nodes=2 --profile=$mode true
        echo "$start $EPOCHREALTIME" >>$mode.clock
    done
done
SCRIPT
    (eval "$(siteprof sandbox env sandbox)" && sbatch --quiet --wait --nodes=2 --profile=lite steps.sh)
    siteprof sandbox down sandbox 2>/dev/null
    for mode in none:plain lite:siteprof; do
        awk '{print ($2 - $1) * 1000}' "${mode%:*}.clock" >"${mode#*:}.values"
    done
    added_row "Added to a two-node step, with its upload (ms)" %.0f 1 100
}

# Prints what a Python with that many threads has resident, once each has worked for a while.
RESIDENT='
import hashlib, sys, threading, time
count = int(sys.argv[1])
block = bytes(1 << 20)
worked = threading.Barrier(count + 1)
def work(seconds):
    while time.thread_time() < seconds:
        hashlib.md5(block)
def worker():
    work(0.1)
    worked.wait()
    time.sleep(60)
for _ in range(count):
    threading.Thread(target=worker, daemon=True).start()
work(0.5)
worked.wait()
print(next(line.split()[1] for line in open("/proc/self/smaps_rollup") if line.startswith("Rss:")))'

measure_memory() {
    local alone each
    rounds 3 /usr/bin/python3 -c "$RESIDENT" 0
    added_row "Resident memory added to a process (KiB)" %.0f 1 2048
    alone=$(added siteprof %.0f)
    rounds 1 /usr/bin/python3 -c "$RESIDENT" 32
    each=$(calculate %.0f "($(added siteprof %.0f) - $alone) / 32")
    row "Resident memory added for each thread (KiB)" "$each" - - "<= 64" "$each <= 64"
}

# steps_for SECONDS RANKS   How many of LAMMPS's steps take that long.
steps_for() {
    mpirun.openmpi --oversubscribe -n "$2" "${LAMMPS[@]}" -screen trial.txt -var steps 40
    calculate %d "$1 * 40 / $(awk '/^Loop time/ {print $4}' trial.txt)"
}

upload_bytes() {
    stat -c %s profile/profile.siteprof
}

# collector_peak_mib COMMAND...   Profiles it, and asks the collector as it ends.
collector_peak_mib() {
    # shellcheck disable=SC2016
    under siteprof bash -c '"$@" && sleep 0.5 &&
        grep VmHWM "/proc/$(pgrep -f "segments=$SITEPROF_SEGMENTS")/status"' - "$@" |
        awk '{printf "%.1f", $2 / 1024}'
}

measure_minute() {
    local steps cost_pct rate short short_mib long_mib
    steps=$(steps_for 60 2)
    short_mib=$(collector_peak_mib mpirun.openmpi -n 2 "${LAMMPS[@]}" -var steps $((steps / 10)))
    short=$(upload_bytes)
    long_mib=$(collector_peak_mib mpirun.openmpi -n 2 "${LAMMPS[@]}" -var steps "$steps")
    rate=$(ask .runs[0].quality.rate_hz)
    row "LAMMPS for $(ask '.runs[0].elapsed_s | round') s, 2 ranks: rate reached (Hz)" "$(calculate %.1f "$rate")" - -
    row "  overhead as its report states it (% of CPU time)" "$(calculate %.3f "$(ask .quality.overhead_pct)")" - -
    # The report's own figure for a signal is that of a warm one; this adds the cold one on top.
    cost_pct=$(calculate %.3f "$(ask .quality.overhead_pct) + ${WHOLE_US:-0} * $rate / 1e4")
    [[ ! ${WHOLE_US-} ]] ||
        row "  signal, handler and collector, at most (%)" "$cost_pct" - - "<= 0.25" "$cost_pct <= 0.25"
    row "  collector's peak (MiB)" "$long_mib" - -
    row "  the same for a run a tenth as long (MiB)" "$short_mib" - - flat "$long_mib <= 1.25 * $short_mib"
    row "  upload (bytes a rank)" $(($(upload_bytes) / 2)) - - "<= 10000" "$(upload_bytes) <= 20000"
    row "  upload, against a run a tenth as long (times)" "$(calculate %.2f "$(upload_bytes) / $short")" - -
    short=$("$BENCH/widen" profile 128)
    row "  upload, simulated for 128 ranks (bytes a rank)" "$short" - - "<= 2000" "$short <= 2000"
}

# cpu_seconds COMMAND...   Its own and its children's. Its output is dropped.
cpu_seconds() {
    local TIMEFORMAT='%3U + %3S'
    calculate %.3f "$({ time "$@" &>/dev/null; } 2>&1)"
}

# perf_cost_pct COMMAND...   Of `perf record` and `perf report`, in percent of the command's CPU time.
perf_cost_pct() {
    local all command
    # shellcheck disable=SC2016
    all=$(cpu_seconds under perf bash -c 'TIMEFORMAT="%3U + %3S"; { time "$@"; } 2>command.cpu' - "$@")
    command=$(tail -n 1 command.cpu)
    calculate %.3f "100 * ($all + $(cpu_seconds perf report --stdio -i perf.data)) / ($command) - 100"
}

# Each tool's own processes, its report, and what its samples take from the threads.
measure_outside() {
    local run ours_us theirs_us ours theirs
    [[ ${PERF-} ]] || return 0
    TOOLS=outside rounds 15 "$BENCH/interruptions"
    ours_us=$(rise outside) theirs_us=$(rise perf)
    row "From outside: spinning thread (us a sample)" "$ours_us" - "$theirs_us"
    run=(mpirun.openmpi -n 2 "${LAMMPS[@]}" -var steps "$(steps_for 60 2)")
    under outside "${run[@]}"
    row "  LAMMPS for $(ask '.runs[0].elapsed_s | round') s, 2 ranks: rate reached (Hz)" \
        "$(calculate %.1f "$(ask .runs[0].quality.rate_hz)")" - -
    row "  overhead as its report states it (% of CPU time)" "$(calculate %.3f "$(ask .quality.overhead_pct)")" - -
    ours=$(calculate %.3f "$(ask .quality.overhead_pct) + \
        100 * $(cpu_seconds siteprof report profile) / $(ask .job.cpu_s)")
    theirs=$(perf_cost_pct "${run[@]}")
    row "  with the making of the report (%)" "$ours" - "$theirs"
    [[ $ours_us != unresolved && $theirs_us != unresolved ]] || return 0
    ours=$(calculate %.3f "$ours + $ours_us / 100") theirs=$(calculate %.3f "$theirs + $theirs_us / 100")
    row "  samples, collector and report, at most (%)" "$ours" - "$theirs" "<= 0.6, and perf" \
        "$ours <= 0.6 && $ours < $theirs"
}

# Prints where py-spy is, and installs conda-forge's if the PATH has none.
find_py_spy() (
    skip() { exit 1; }
    command -v py-spy && exit
    source "$ROOT/tests/support/conda.bash"
    require_conda py-spy py-spy
    echo "$CONDA_CACHE/py-spy/bin/py-spy"
)

# py-spy pauses the job from a process of its own, so it costs that one's CPU time and the pauses.
measure_python() {
    local job=(/usr/bin/python3 "$ROOT/tests/bench/sampler/layers.py" 30 job.times)
    local signal_us stated ours py_spy all_s cpu_s off_cpu_s theirs
    TOOLS=siteprof PERF='' rounds 15 "$BENCH/interruptions"
    signal_us=$(rise siteprof)
    under siteprof "${job[@]}"
    stated=$(ask .quality.overhead_pct)
    row "Python for 30 s: rate reached (Hz)" "$(calculate %.1f "$(ask .runs[0].quality.rate_hz)")" - -
    row "  overhead as its report states it (% of CPU time)" "$(calculate %.3f "$stated")" - -
    read -r cpu_s off_cpu_s <job.times
    row "  the job's time off its core (%)" "$(calculate %.3f "100 * $off_cpu_s / $cpu_s")" - -
    if [[ $signal_us != unresolved ]]; then
        ours=$(calculate %.3f "$stated + $signal_us / 100")
        row "  signal, handler and collector, at most (%)" "$ours" - - "<= 0.5" "$ours <= 0.5"
    else
        row "  signal, handler and collector, at most (%)" unresolved - - "<= 0.5"
    fi
    if ! py_spy=$(find_py_spy); then
        echo "There is no py-spy, and no micromamba to install it."
        return
    fi
    all_s=$(cpu_seconds "$py_spy" record --native --rate 100 --format raw --output py-spy.txt -- "${job[@]}")
    read -r cpu_s off_cpu_s <job.times
    theirs=$(calculate %.3f "100 * ($all_s - $cpu_s) / $cpu_s")
    row "  $("$py_spy" --version) --native: rate reached (Hz)" \
        "$(awk -v seconds="$cpu_s" '{n += $NF} END {printf "%.1f", n / seconds}' py-spy.txt)" - -
    row "    its own CPU time (% of the job's)" "$theirs" - -
    row "    the job's time off its core (%)" "$(calculate %.3f "100 * $off_cpu_s / $cpu_s")" - -
}

measure_symbols() {
    local python=${TORCH_PYTHON:-python3} overhead rate
    if ! "$python" -c 'import torch' 2>/dev/null; then
        echo "$python has no PyTorch, so the cost of its symbols is not measured. Set TORCH_PYTHON."
        return
    fi
    rm -f ./*.values
    for _ in 1 2 3; do
        under siteprof "$python" "$ROOT/tests/bench/sampler/training.py"
        ask .quality.overhead_pct >>overhead.values
        ask .runs[0].quality.lowest_rate_hz >>rate.values
    done
    overhead=$(median <overhead.values) rate=$(sort -g rate.values | head -n 1)
    row "PyTorch for 10 s: overhead as reported (%)" "$(calculate %.2f "$overhead")" - - "<= 0.7" "$overhead <= 0.7"
    row "  lowest rate (Hz)" "$rate" - - 100 "$rate == 100"
}

measure_wide() {
    local short long wide=(mpirun.openmpi --oversubscribe -n 128 lmp -log none -screen none -in wide.in)
    sed /^processors/d "$ROOT/tests/support/programs/lj-uneven.in" >wide.in
    short=$(collector_peak_mib "${wide[@]}" -var steps 100)
    row "LAMMPS for $(ask '.runs[0].elapsed_s | round') s, 128 ranks: collector's peak (MiB)" "$short" - - "<= 150" "$short <= 150"
    long=$(collector_peak_mib "${wide[@]}" -var steps 1000)
    row "  with ten times the steps, $(ask '.runs[0].elapsed_s | round') s (MiB)" "$long" - - "flat" "$long <= 1.25 * $short"
    row "  upload of that run (bytes a rank)" $(($(upload_bytes) / 128)) - - "<= 2000" "$(upload_bytes) <= 256000"
}
