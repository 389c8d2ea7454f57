#!/usr/bin/env bats
# Modes lite and gpu on a whole, real NVIDIA GPU, which nothing else may use meanwhile.

load ../../../tests/support/common
load ../../../tests/support/profile
load ../../../tests/e2e/kernels/kernels

readonly ROUNDS=5
readonly LONG_STEPS=1000 # so that the loop outweighs the import of PyTorch on a fast GPU too
export KNOWN=$BATS_FILE_TMPDIR/known TRAIN=$BATS_TEST_DIRNAME/train.py
export WITHOUT_GPUS=$BATS_FILE_TMPDIR/without-gpus.conf

setup_file() {
    nvidia-smi --list-gpus >&3 || fail "this trial needs an NVIDIA GPU"
    nvcc -O2 -g -arch=native -o "$KNOWN" "$BATS_TEST_DIRNAME/known.cu"
    export CUDA_HOME=${CUDA_HOME:-$(dirname "$(readlink -f "$(command -v nvcc)")")/..}
    printf '[node]\ngpus = no\n' >"$WITHOUT_GPUS"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

require_pytorch() {
    python3 -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null || skip "needs PyTorch with CUDA"
}

# Of the last report. Hopper and Blackwell for data centers must give it.
require_sm_activity() {
    [[ $(ask .runs[0].gpus.figures.sm_pct) == null ]] || return 0
    if nvidia-smi --query-gpu=compute_cap --format=csv,noheader | grep -qE '^(9|10)\.'; then
        fail "this GPU should give the activity of its SMs" || return
    fi
    skip "this GPU does not give the activity of its SMs"
}

# share_of_busy FIGURE   In percent of the busy time, which leaves the program's start out.
share_of_busy() {
    ask ".runs[0].gpus.figures | 100 * .$1 / .busy_pct"
}

median() {
    sort --general-numeric-sort "$1" | sed -n "$((ROUNDS / 2 + 1))p"
}

# print_cost MODE LIMIT_PCT
print_cost() {
    jq --null-input --raw-output --arg mode "$1" --argjson limit "$2" \
        --argjson time "$(median "$1.elapsed")" --argjson base_time "$(median without-gpus.elapsed)" \
        --argjson cpu "$(median "$1.cpu")" --argjson base_cpu "$(median without-gpus.cpu)" '
        def judged: "\(. * 100 | round / 100)% (\(if . <= $limit then "within" else "OVER" end) \($limit)%)";
        "# \($mode), against lite that reads no GPU: \(100 * ($time / $base_time - 1) | judged) more time, " +
        "and \($cpu - $base_cpu | judged) of a core more overhead"' >&3
}

# print_costs COMMAND...   Of a program that prints its own elapsed time: medians of alternating rounds.
print_costs() {
    local round way
    for ((round = 0; round < ROUNDS; round++)); do
        for way in without-gpus lite gpu; do
            if [[ $way == without-gpus ]]; then
                SITEPROF_CONF=$WITHOUT_GPUS profile "$@"
            else
                SITEPROF_TEST_MODE=$way profile "$@"
            fi >>"$way.elapsed" 2>report.txt || fail "$way failed:" "$(<report.txt)"
            ask '100 * .quality.overhead_cpu_s / .runs[0].elapsed_s' >>"$way.cpu"
        done
    done
    assert_report '.runs[0].kernels | [.problem, .records_dropped]' '[null,0]'
    print_cost lite 0.1
    print_cost gpu 3
}

@test "lite: a busy GPU has its 8 s, its memory and its energy" {
    profile "$KNOWN" busy
    assert_report '[.runs[0].verdict, .gpus.problem, .runs[0].gpus.count]' '["gpu",null,1]'
    assert_seconds '.runs[0].gpus.busy_s' 8 1
    assert_between "$(ask '.runs[0].gpus.figures.peak_kib / 1024')" 64 4096 "the MiB in use"
    assert_between "$(ask '.runs[0].gpus.figures | .energy_j / .measured_s')" 10 1500 "the watts"
    assert_contains "$(nvidia-smi --list-gpus)" "$(ask 'first(.runs[0].gpus.devices[] | select(.used)).uuid')"
}

@test "lite: a GPU that waits for the host names the function" {
    profile "$KNOWN" starved
    assert_report '.runs[0] | [.verdict, .gpus.waits_for.function]' '["host","prepare_input"]'
    assert_seconds '.runs[0].gpus.busy_s' 2 0.7
}

@test "lite: SM and tensor activity tell one thread from a full device, and from tensor operations" {
    profile "$KNOWN" busy
    require_sm_activity
    assert_between "$(share_of_busy sm_pct)" 0 10 "the SMs' share for one thread"
    profile "$KNOWN" wide
    assert_between "$(share_of_busy sm_pct)" 85 110 "the SMs' share for a full device"
    assert_between "$(share_of_busy tensor_pct)" 0 2 "the tensor share of a kernel that only spins"
    profile "$KNOWN" tensor
    assert_between "$(share_of_busy tensor_pct)" 20 110 "the tensor share of tensor operations"
}

@test "gpu: reading SM and tensor activity does not disturb CUPTI, nor CUPTI those" {
    local sm_pct tensor_pct kernel_s
    local losses='.runs[0].kernels | [.problem, .records_dropped, .launches_unreported, .rows[0].calls.mean]'
    profile "$KNOWN" tensor
    require_sm_activity
    sm_pct=$(share_of_busy sm_pct)
    tensor_pct=$(share_of_busy tensor_pct)
    SITEPROF_CONF=$WITHOUT_GPUS SITEPROF_TEST_MODE=gpu profile "$KNOWN" tensor
    assert_report .gpus null
    assert_report "$losses" '[null,0,0,200]'
    kernel_s=$(ask .runs[0].kernels.kernel_s)
    SITEPROF_TEST_MODE=gpu profile "$KNOWN" tensor
    assert_report "$losses" '[null,0,0,200]'
    assert_seconds .runs[0].kernels.kernel_s "$kernel_s" 0.06
    assert_between "$(share_of_busy sm_pct)" "$sm_pct - 10" "$sm_pct + 10" "the SMs' share"
    assert_between "$(share_of_busy tensor_pct)" "$tensor_pct - 10" "$tensor_pct + 10" "the tensor share"
}

@test "gpu: kernels have their times, counts and callers, and copies their bytes" {
    SITEPROF_TEST_MODE=gpu profile "$KNOWN" busy
    assert_report '.runs[0].kernels | [.problem, .records_dropped, .launches_unreported]' '[null,0,0]'
    assert_equal "$(kernel long_kernel '[.calls.mean, .callers[0].function]')" '[200,"predict"]'
    assert_equal "$(kernel short_kernel '[.calls.mean, .callers[0].function]')" '[200,"correct"]'
    assert_between "$(kernel long_kernel .time_s.mean)" 5.94 6.06
    assert_between "$(kernel short_kernel .time_s.mean)" 1.98 2.02
    assert_equal "$(kernel '[copy to device]' .bytes)" $((256 << 20))
    assert_report .runs[0].verdict gpu
    assert_seconds .runs[0].gpus.busy_s "$(ask .runs[0].kernels.kernel_s)" 1
}

@test "gpu: PyTorch's kernels take the time that its own profiler finds, to which siteprof gives way" {
    local own_s
    require_pytorch
    own_s=$(SITEPROF_TEST_MODE=gpu profile python3 "$TRAIN" $LONG_STEPS --profiler)
    read_report profile
    assert_report '.runs[0].kernels.problem | contains("gave way")' true
    SITEPROF_TEST_MODE=gpu profile python3 "$TRAIN" $LONG_STEPS
    assert_between "$(ask '.runs[0].kernels | .kernel_s + .copy_s')" "0.95 * $own_s" "1.05 * $own_s"
    assert_report '[.runs[0].verdict, any(.runs[0].kernels.rows[].callers[]; .function == "step")]' '["gpu",true]'
}

@test "the cost for 100,000 kernels of 20 microseconds" {
    print_costs "$KNOWN" launches
}

@test "the cost for PyTorch" {
    require_pytorch
    print_costs python3 "$TRAIN" 200
}
