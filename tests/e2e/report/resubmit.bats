#!/usr/bin/env bats
# Advice is followed: a job is submitted again with the words of its finding, and must then succeed
# without that finding. All jobs run side by side before the first test, which only read reports.
# tests/run: timed, 35 s
# shellcheck disable=SC2016 # the scripts expand their own variables

load ../../support/sandbox
load report

OPTIONS='--(nodes|ntasks|cpus-per-task|mem|mem-per-cpu|time)=[0-9:M]+'
VARIABLES='[A-Z_]+=[A-Za-z0-9.]*[A-Za-z0-9]'

# With so many jobs, asking Slurm or looking often would cost more than the jobs do.
has_report() {
    sleep 0.5
    [[ -e $1 && $(<"$1") == *$'\nDetails '* ]]
}

# open_report NAME
open_report() {
    export REPORT
    REPORT=$(<"$1.json")
}

# attempt NAME SCRIPT [SBATCH_OPTION]...   Leaves the job's report in NAME.json.
attempt() {
    submit_job --profile=lite --output="$1.log" "${@:3}" --wrap "set -e; $2" >"$1.id"
    eventually "$JOB_DEADLINE_S" has_report "$1.log"
    siteprof report "$(<"$1.id")" --json >"$1.json"
}

# words_of NAME FINDING PATTERN
words_of() {
    jq --raw-output ".findings[] | select(.id == \"$2\").text" "$1.json" |
        grep --only-matching --extended-regexp -- "$3" | xargs
}

# follow_options NAME FINDING SCRIPT [SBATCH_OPTION]...
follow_options() {
    local advised
    attempt "$1" "${@:3}"
    read -ra advised < <(words_of "$1" "$2" "$OPTIONS")
    attempt "$1.again" "${@:3}" "${advised[@]}"
}

# follow_in_script NAME FINDING PATTERN SCRIPT [SBATCH_OPTION]...   The script finds it in $ADVICE.
follow_in_script() {
    attempt "$1" "${@:4}"
    ADVICE=$(words_of "$1" "$2" "$3") attempt "$1.again" "${@:4}"
}

follow_dependency() {
    local first option solve='srun --mpi=pmi2 -n 3 ranks.mpich even 0.4'
    attempt step "serial compute 1.1; $solve" --ntasks=3 --nodes=1
    option=$(words_of step serial-step '--dependency=[a-z]+:JOBID')
    first=$(submit_job --output=/dev/null --wrap 'sleep 2; touch prepared')
    attempt step.again "test -e prepared; $solve" --ntasks=3 --nodes=1 "${option/JOBID/$first}"
}

start_requests() {
    follow_dependency &
    follow_options cores idle-cores \
        'serial hold 200 compute 0.5 doze 0.8; srun --mpi=pmi2 -n 2 ranks.mpich even 0.1' \
        --ntasks=4 --nodes=1 --mem-per-cpu=100M &
    follow_options nodes idle-nodes 'serial compute 0.3 doze 1' --nodes=2 --ntasks=5 &
    follow_options crowded oversubscription \
        'taskset -c "$(echo $TWO_CPUS | cut -d, -f 1-$SLURM_CPUS_ON_NODE)" threaded.gcc even 0.6' &
    follow_options full memory-near-limit 'serial hold 100 compute 0.2 doze 1' --mem=112M &
    follow_options memory unused-memory 'serial hold 100 compute 0.2 doze 1' --mem=3G &
    follow_options time unused-time 'serial compute 0.3 doze 1' --time=5:00:00 &
    attempt trial 'serial compute 1.1' --partition=roomy &
}

start_variables() {
    follow_in_script threads oversubscription "$VARIABLES" \
        'env OMP_NUM_THREADS=2 $ADVICE taskset -c "${TWO_CPUS#*,}" threaded.gcc shared 1.1' &
    follow_in_script spare idle-cores "OMP_$VARIABLES" \
        'env OMP_NUM_THREADS=1 $ADVICE threaded.gcc shared 1.1' -c 2 &
    follow_in_script spin spinning-threads 'OMP_WAIT_POLICY=[a-z]+' \
        'env OMP_WAIT_POLICY=active $ADVICE threaded.gcc even 0.1 alone 1' -c 2 &
    follow_in_script schedule thread-imbalance "$VARIABLES" \
        'env OMP_SCHEDULE=static $ADVICE threaded.gcc scheduled 1.1' -c 2 &
    follow_in_script heap allocator-bound "$VARIABLES" \
        'env $ADVICE serial compute 1 regrow 1500' &
    LIBRARY=$LIBRARIES/openblas-serial/libblas.so.3 follow_in_script kernel blas-kernel \
        "$VARIABLES" 'env OPENBLAS_CORETYPE=Prescott $ADVICE serial multiply 1.1' &
}

start_launchers() {
    follow_in_script talk mpi-bound 'srun -n [0-9]+' \
        '${ADVICE:-srun} --mpi=pmi2 ranks.mpich chatter 1.1' --ntasks=2 --nodes=1 &
    follow_in_script mpirun oversubscription 'mpirun --bind-to [a-z]+' \
        '${ADVICE:-mpirun --bind-to hwthread} -n 1 threaded.gcc even 0.6' -c 2 &
    follow_in_script srun oversubscription 'srun( --[a-z-]+=[a-z0-9]+)+' \
        '${ADVICE:-taskset -c ${TWO_CPUS%,*}} threaded.gcc even 0.6' -c 2 &
}

run_all_jobs() (
    start_requests
    start_variables
    start_launchers
    wait
)

setup_file() {
    require_two_cpus
    [[ $(lscpu) =~ per\ core:\ +1 ]] || skip "a second hardware thread is no idle core"
    TWO_CPUS=$(/usr/bin/python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')
    sandbox_up --slurm-conf SelectTypeParameters=CR_CPU_Memory --slurm-conf DefMemPerCPU=256 \
        --slurm-conf 'PartitionName=roomy Nodes=ALL DefaultTime=12:00:00 DefMemPerNode=3072'
    enter_work_dir
    export TWO_CPUS RESULTS=$PWD
    mkdir bin
    ln -s "$(command -v mpirun.openmpi)" bin/mpirun
    PATH=$PWD/bin:$PATH run_all_jobs
}

teardown_file() { sandbox_down; }
setup() { cd "$RESULTS" || return; }

# assert_cured NAME FINDING PART_OF_ITS_TEXT...
assert_cured() {
    local part
    cat "$1.log" "$1.again.log"
    open_report "$1"
    for part in "${@:3}"; do
        assert_contains "$(ask ".findings[] | select(.id == \"$2\").text")" "$part"
    done
    open_report "$1.again"
    assert_report '.job.state' COMPLETED
    assert_report "[.findings[] | select(.id == \"$2\")]" '[]'
    assert_report '.runs[0].verdict == "too_short"' false
}

@test "a serial step moves to a job of its own, and the ranks keep their cores" {
    assert_cured step serial-step "serial step" "1 of the 3 cores"
    open_report step
    assert_report '[.findings[] | select(.id == "idle-cores")]' '[]'
}

@test "fewer cores still serve the widest step, and the memory of the largest" {
    long_form
    assert_cured cores idle-cores "2 of 4 allocated cores" \
        "--ntasks=2 --cpus-per-task=1 --mem-per-cpu=200M"
}

@test "fewer nodes come with tasks that fit them" {
    long_form
    assert_cured nodes idle-nodes "--nodes=1 --ntasks=1 --cpus-per-task=1"
    refute_finding idle-cores
}

@test "threads on one CPU get more cores, or become fewer" {
    long_form
    assert_cured crowded oversubscription "--ntasks=1 --cpus-per-task=2"
    assert_cured threads oversubscription OMP_NUM_THREADS=1
}

@test "threads that are bound to one CPU are set free, by their own launcher's option" {
    long_form
    assert_cured mpirun oversubscription "mpirun --bind-to none"
    assert_cured srun oversubscription "srun --ntasks=1 --cpus-per-task=2 --cpu-bind=cores"
}

@test "idle cores are put to use" {
    long_form
    assert_cured spare idle-cores OMP_NUM_THREADS=2
}

@test "memory near its limit is raised" {
    open_report full
    [[ $(ask '.runs[0].node_rows[0].memory_limit_kib') == $((112 << 10)) ]] ||
        skip "a cgroup sets the limit"
    assert_cured full memory-near-limit --mem=140M
}

@test "memory and time far above use are lowered" {
    long_form
    assert_cured memory unused-memory "of the 3072 MiB" --mem=512M
    refute_finding memory-near-limit
    assert_cured time unused-time --time=0:15:00
}

@test "a trial under its partition's generous defaults is healthy" {
    assert_equal "$(squeue --noheader --states=all --jobs="$(<trial.id)" --format='%l %m')" \
        "12:00:00 3G"
    open_report trial
    assert_report '[.healthy, .findings]' '[true,[]]'
}

@test "jobs with no time limit, which Slurm may give one of a year, hear nothing of it" {
    assert_equal "$(jq --raw-output '.findings[].id' ./*.json | grep --count unused-time)" 1
}

@test "OpenMP's variables end the spinning and even the work" {
    long_form
    assert_cured spin spinning-threads OMP_WAIT_POLICY=passive
    assert_cured schedule thread-imbalance OMP_SCHEDULE=dynamic
}

@test "another allocator helps, and the program is still profiled" {
    long_form
    assert_cured heap allocator-bound LD_PRELOAD=libjemalloc.so.2
}

@test "OpenBLAS gets the kernels of its CPU" {
    long_form
    grep --quiet --word-regexp avx /proc/cpuinfo || skip "needs a CPU with AVX"
    assert_cured kernel blas-kernel "for SSE (dgemm_kernel_PRESCOTT)" OPENBLAS_CORETYPE=
    assert_report '.runs[0].groups[0].name' BLAS
}

@test "a step that mostly talks gets fewer ranks" {
    long_form
    assert_cured talk mpi-bound "srun -n 1"
}
