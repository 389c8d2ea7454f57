#!/usr/bin/env bats
# Simulated GPUs under `siteprof run`: their figures against the program's own, and every fault of
# their driver.
# tests/run: waits, 35 s

load gpus

setup_file() { make_gpu_prefix; }
teardown_file() { rm -rf "${OWN_PREFIX-}"; }

report_text() {
    siteprof report profile "$@" | flowing
}

@test "the reader's declarations agree with NVIDIA's header, and its stub has every call" {
    gcc -w -I"$ROOT" -isystem "$NVML_HEADERS" -shared -fPIC -Wl,-z,defs -o agrees.so \
        "$ROOT/tests/e2e/gpus/nvml_agrees.c" "$NVML_HEADERS/../lib/stubs/libnvidia-ml.so"
    assert_contains "$(nm -D agrees.so)" nvmlGpmMetricsGet
}

@test "a GPU-bound program has the figures of its one device" {
    simulate_node SIMULATED_KIND=hopper
    profile "$OFFLOAD" 2 25 5 95 >own
    assert_report '.gpus | [.count, .problem, .devices[0].uuid]' '[1,null,"GPU-00000002"]'
    assert_report '.runs[0] | [.verdict, .groups[0].name, .functions[0].name, .findings]' \
        '["gpu","CUDA","cudaDeviceSynchronize",[]]'
    assert_seconds .runs[0].gpus.figures.busy_pct "$(<own)" 8
    assert_seconds .gpus.figures.sm_pct "$(<own) / 2" 4
    assert_seconds .gpus.figures.tensor_pct "$(<own) / 5" 2
    assert_seconds .gpus.figures.power_w "100 + 2 * $(<own)" 16
    assert_report '.gpus.figures | [.peak_kib / 1048576, .clock_mhz, .slowed_pct]' '[30,1400,0]'
    assert_report '[.gpus.timeline.busy_pct[] | values] | length > 3' true
    assert_schema <(echo "$REPORT")
    assert_contains "$(report_text)" "never checked on hardware"
    assert_contains "$(report_text --gpus)" "GPU-00000002"
    eventually 5 readers_are_gone
}

@test "a GPU that waits for Python names the function" {
    simulate_node
    profile /usr/bin/python3 "$ROOT/tests/e2e/gpus/train.py" "$BUILD/tests/gpus/libcudart.so.12"
    assert_report '.runs[0] | [.verdict, .gpus.waits_for.function, .gpus.waits_for.caller]' \
        '["host","augment","epoch"]'
    assert_report '.runs[0] | fn("cudaDeviceSynchronize").group' CUDA
    assert_finding gpu-starved "in augment (from epoch)" GPU-seconds
}

@test "another's process on the device makes its figures the device's" {
    simulate_node
    "$OFFLOAD" 3 40 0 100 >/dev/null 3>&- &
    profile "$OFFLOAD" 3 10 150 5
    kill $!
    assert_report '.gpus | [.held_s, .devices[0].shared, .figures.slowed_pct]' '[0,true,100]'
    assert_report '.runs[0] | [.verdict, .findings]' '[null,[]]'
    assert_contains "$(report_text)" "its figures are the device's"
}

@test "an instance of MIG says what it lacks, and on Hopper has a busy time" {
    simulate_node SIMULATED_KIND=mig
    profile "$OFFLOAD" 1 15 0 100
    assert_report '.gpus.devices[] | [.uuid, .mig, .figures.busy_pct, .figures.power_w]' \
        '["MIG-00000001",true,null,null]'
    assert_report '[.runs[0].verdict, .gpus.figures.peak_kib / 1048576]' '[null,30]'
    assert_contains "$(report_text)" "MIG tells no power"

    simulate_node SIMULATED_KIND=mig,hopper
    rm -r profile
    profile "$OFFLOAD" 1 20 0 100 >own
    assert_seconds .gpus.figures.busy_pct "$(<own)" 8
}

# assert_problem PART [VARIABLE=VALUE]...   The program is unharmed, and nothing waits or stays.
assert_problem() {
    simulate_node "${@:2}"
    rm -rf profile
    profile "$OFFLOAD" 0 "${ROUNDS:-12}" 0 100
    assert_contains "$(ask .gpus.problem)" "$1"
    assert_report '.runs[0] | [.verdict, .ending.code, .findings]' '[null,0,[]]'
    assert_report '.job.elapsed_s - .runs[0].elapsed_s < 10' true
    assert_contains "$(report_text)" "$1"
    eventually 5 readers_are_gone
}

@test "an NVML that is missing or fails costs only its figures" {
    assert_problem "neither NVML nor" LD_LIBRARY_PATH=/nonexistent
    assert_problem "NVML failed (Driver/library version mismatch)" SIMULATED_FAULT=mismatch
    assert_equal "$(wc -l <"$SIMULATED_GPUS/readers")" 1
    assert_contains "$(report_text)" "GPU time is not measured"
}

@test "NVIDIA's own stub, which has no driver, is such a failure" {
    long_form
    ln -s "$NVML_HEADERS/../lib/stubs/libnvidia-ml.so" libnvidia-ml.so.1
    assert_problem "NVML failed" "LD_LIBRARY_PATH=$PWD"
}

@test "an NVML that crashes is tried three times" {
    ROUNDS=25 assert_problem "keeps failing" SIMULATED_FAULT=crash
    assert_equal "$(wc -l <"$SIMULATED_GPUS/readers")" 3
}

@test "nothing waits for an NVML that hangs, at its start or later" {
    assert_problem "did not answer in time" SIMULATED_FAULT=hang
    ROUNDS=45 assert_problem "did not answer in time" SIMULATED_FAULT=hang-later
    assert_between "$(ask .gpus.figures.measured_s)" 0.3 3
}

@test "a program without a GPU starts no reader, even if it loads the runtime" {
    simulate_node
    LIBRARY=$BUILD/tests/gpus/libcudart.so.12 profile serial load 0 doze 1
    assert_report '[.gpus, .runs[0].gpus, .runs[0].gpu_library != null]' '[null,null,true]'
    assert_equal "$(<"$SIMULATED_GPUS/readers")" ""
}

@test "a site can turn the reading off" {
    simulate_node
    printf '[node]\ngpus = no\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf profile "$OFFLOAD" 0 10 0 100
    assert_report .gpus null
    assert_equal "$(<"$SIMULATED_GPUS/readers")" ""
}

# put FILE TEXT   Below the simulated /sys/class.
put() {
    mkdir -p "$(dirname "$SIMULATED_GPUS/sys/class/$1")"
    printf '%b\n' "$2" >"$SIMULATED_GPUS/sys/class/$1"
}

# A CPU, a GPU that a cgroup hides, and two that it does not.
simulate_amd_node() {
    local node device
    simulate_node LD_LIBRARY_PATH=/nonexistent
    put kfd/kfd/topology/nodes/0/gpu_id 0
    put kfd/kfd/topology/nodes/1/name hidden
    for node in 2 3; do
        device=drm/renderD$((127 + node))/device
        put "kfd/kfd/topology/nodes/$node/gpu_id" "500$node"
        put "kfd/kfd/topology/nodes/$node/properties" "simd_count 440\ndrm_render_minor $((127 + node))"
        put "$device/unique_id" "a1b2c3d4e5f6000$node"
        put "$device/product_name" "Simulated Instinct"
        put "$device/mem_info_vram_total" $((64 << 30))
        put "$device/mem_info_vram_used" $((node << 30))
        put "$device/gpu_busy_percent" $((30 * node))
        put "$device/hwmon/hwmon$node/power1_input" 410000000
        put "$device/hwmon/hwmon$node/freq1_input" 1700000000
    done
}

@test "an AMD device is read through sysfs" {
    simulate_amd_node
    # shellcheck disable=SC2016 # the inner shell's variables
    profile bash -c 'folder=$SIMULATED_GPUS/sys/class/kfd/kfd/proc/$$
        mkdir -p $folder
        echo 4096 >$folder/vram_5002
        echo 3000000000 >$folder/vram_5003
        exec $OFFLOAD 0 25 0 100'
    assert_report '.gpus.devices | map([.uuid, .name, .memory_kib / 1048576, .shared])' \
        '[["GPU-a1b2c3d4e5f60003","Simulated Instinct",64,false]]'
    assert_report '.gpus.figures | [.busy_pct, .power_w, .clock_mhz, .peak_kib / 1048576]' \
        '[90,410,1700,3]'
    assert_report .runs[0].verdict gpu
}
