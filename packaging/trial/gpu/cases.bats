#!/usr/bin/env bats
# Modes lite and gpu on a real NVIDIA GPU, which nothing else may use meanwhile.

load ../../../tests/support/common
load ../../../tests/support/profile

readonly ROUNDS=5
export KNOWN=$BATS_FILE_TMPDIR/known TRAIN=$BATS_TEST_DIRNAME/train.py

setup_file() {
    nvidia-smi --list-gpus >&3 || fail "this trial needs an NVIDIA GPU"
    nvcc -O2 -g -arch=native -o "$KNOWN" "$BATS_TEST_DIRNAME/known.cu"
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }

require_pytorch() {
    python3 -c 'import torch; assert torch.cuda.is_available()' 2>/dev/null || skip "needs PyTorch with CUDA"
}

# kernel NAME FILTER
kernel() {
    ask ".runs[0].kernels.rows[] | select(.name == \"$1\") | $2"
}

median() {
    sort --general-numeric-sort "$1" | sed -n "$((ROUNDS / 2 + 1))p"
}

# print_costs COMMAND...   Of a program that prints its own elapsed time: medians of alternating rounds.
print_costs() {
    local round way
    echo 'gpus = no' >without-gpus.conf
    for ((round = 0; round < ROUNDS; round++)); do
        for way in without-gpus lite gpu; do
            if [[ $way == without-gpus ]]; then
                SITEPROF_CONF=$PWD/without-gpus.conf profile "$@"
            else
                SITEPROF_TEST_MODE=$way profile "$@"
            fi >>"$way.elapsed" 2>/dev/null
            ask '100 * .quality.overhead_cpu_s / .runs[0].elapsed_s' >>"$way.cpu"
        done
    done
    assert_report '.runs[0].kernels | [.problem, .records_dropped]' '[null,0]'
    for way in lite gpu; do
        jq --null-input --raw-output --arg way $way \
            "def shown: . * 100 | round / 100; \"# \(\$way), against lite that reads no GPU: \" +
            \"\(100 * ($(median $way.elapsed) / $(median without-gpus.elapsed) - 1) | shown)% more time, \" +
            \"and \($(median $way.cpu) - $(median without-gpus.cpu) | shown)% of a core more overhead\"" >&3
    done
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

@test "gpu: kernels have their times, counts and callers, and copies their bytes" {
    SITEPROF_TEST_MODE=gpu profile "$KNOWN" busy
    assert_report '.runs[0].kernels | [.problem, .records_dropped, .launches_unreported]' '[null,0,0]'
    assert_equal "$(kernel long_kernel '[.calls.mean, .callers[0].function]')" '[200,"predict"]'
    assert_equal "$(kernel short_kernel '[.calls.mean, .callers[0].function]')" '[200,"correct"]'
    assert_between "$(kernel long_kernel .time_s.mean)" 5.94 6.06
    assert_between "$(kernel short_kernel .time_s.mean)" 1.98 2.02
    assert_equal "$(kernel '[copy to device]' .bytes)" $((256 << 20))
}

@test "gpu: PyTorch's kernels take the time that its own profiler finds, to which siteprof gives way" {
    local own_s
    require_pytorch
    own_s=$(SITEPROF_TEST_MODE=gpu profile python3 "$TRAIN" --profiler)
    read_report profile
    assert_report '.runs[0].kernels.problem | contains("gave way")' true
    SITEPROF_TEST_MODE=gpu profile python3 "$TRAIN"
    assert_between "$(ask '.runs[0].kernels | .kernel_s + .copy_s')" "0.95 * $own_s" "1.05 * $own_s"
    assert_report '[.runs[0].verdict, any(.runs[0].kernels.rows[].callers[]; .function == "step")]' '["gpu",true]'
}

@test "the cost for 100,000 kernels of 20 microseconds" {
    print_costs "$KNOWN" launches
}

@test "the cost for PyTorch" {
    require_pytorch
    print_costs python3 "$TRAIN"
}
