#!/usr/bin/env bats
# Mode gpu, on a simulated CUDA.
# tests/run: computes, 12 s

load ../../support/common
load ../../support/profile
load ../../support/conda
load kernels

export SITEPROF_TEST_MODE=gpu

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    use_simulated_cuda 12.9 CUpti_ActivityKernel9
}

assert_known_work() {
    profile "$CUDA/launcher" init exchange fork solve replay 2>report.txt
    assert_equal "$(kernel heat::stencil '[.kind, .calls.mean, .time_s.mean, .bytes]')" '["kernel",50000,1,null]'
    assert_equal "$(kernel fused '[.calls.mean, .time_s.mean, .callers[0].function]')" '[30,0.03,"replay"]'
    assert_equal "$(kernel '[copy to device]' '[.calls.mean, .bytes, .callers[0].function]')" '[4,4194304,"exchange"]'
    assert_equal "$(kernel '[copy between devices]' '[.bytes, .callers[0].function]')" '[6291456,"exchange"]'
    assert_equal "$(kernel '[memset]' '[.bytes, .callers[0].function]')" '[4096,"exchange"]'
    assert_report '.runs[0].kernels | [.kernel_s, .nccl_s, .copy_s, .records_dropped, .launches_unreported, .problem]' \
        '[1.03,0.1,0.03,0,0,null]'
}

@test "kernels, copies and NCCL have their exact times, counts and bytes" {
    assert_known_work
    assert_schema <(echo "$REPORT")
    assert_contains "$(<report.txt)" "heat::stencil < correct"
    assert_contains "$(tr -s ' \n' ' ' <report.txt)" "never checked on hardware"
    assert_contains "$(siteprof report profile --kernels)" "ncclDevKernel_AllReduce_Sum_f32 < exchange"
}

@test "the same holds for CUDA 13" {
    long_form
    use_simulated_cuda 13.1 CUpti_ActivityKernel11
    assert_known_work
}

@test "sampled launches share a kernel's time out among its callers, in any thread" {
    profile "$CUDA/launcher" init threads 2>/dev/null
    assert_equal "$(kernel heat::stencil '[.calls.mean, .time_s.mean, [.callers[].function]]')" \
        '[200000,4,["correct","predict"]]'
    assert_between "$(kernel heat::stencil '.callers[0].share_pct')" 65 85 "the share of 75%"
}

@test "a flame graph has each kernel below the stack that launched it" {
    profile "$CUDA/launcher" init exchange solve 2>/dev/null
    siteprof export profile --format folded --gpu >stacks
    assert_equal "$(awk '{ us += $NF } END { printf "%.3f", us / 1e6 }' stacks)" 1.130
    grep -q ';main;.*exchange;cuSubmit;.*;ncclDevKernel_AllReduce_Sum_f32 100000$' stacks || fail "$(<stacks)"
    siteprof export profile --format pprof --gpu | gunzip >inflated
    assert_equal "$(strings -n 3 inflated | grep -oE '^(cpu|gpu|heat::stencil)' | xargs)" "gpu heat::stencil"
    assert_contains "$(siteprof report profile --html)" '"1 charged gpu"'
    run -2 siteprof export profile --format tau --gpu -o tau
    SITEPROF_TEST_MODE=lite profile "$CUDA/launcher" init solve 2>/dev/null
    assert_report '.runs[0].kernels' null
    run -1 siteprof export profile --format folded --gpu
    assert_contains "$output" "that takes --profile=gpu"
}

@test "a script's kernels are launched from its own functions" {
    cat >train.py <<END
import ctypes, struct, time
cuda = ctypes.CDLL("$CUDA/libcudart.so")
name = ctypes.create_string_buffer(b"gemm")
def forward():
    cuda.cuSubmit(struct.pack("iPQQ", 0, ctypes.addressof(name), 10**8, 0))
cuda.cuStart(0)
forward()
time.sleep(0.3)
END
    SITEPROF_CUPTI=$CUDA/libcupti.so profile /usr/bin/python3 train.py 2>/dev/null
    assert_equal "$(kernel gemm '.callers[0].function')" forward
}

@test "a script gets no CUPTI but pip's, which a later import would load too" {
    cat >start.py <<END
import ctypes, sys, time
ctypes.CDLL(sys.argv[1] + "/libcudart.so").cuStart(0)
print("libcupti" in open("/proc/self/maps").read())
time.sleep(0.3)
END
    CUDA_HOME=$CUDA profile /usr/bin/python3 start.py "$CUDA" >out 2>/dev/null
    assert_equal "$(<out)" False
    assert_report '.runs[0].kernels.problem | contains("SITEPROF_CUPTI")' true
    mkdir -p site-packages/nvidia/{cuda_runtime,cuda_cupti}/lib
    cp "$CUDA/libcudart.so" site-packages/nvidia/cuda_runtime/lib
    cp "$CUDA/libcupti.so" site-packages/nvidia/cuda_cupti/lib
    profile /usr/bin/python3 start.py "$PWD/site-packages/nvidia/cuda_runtime/lib" >out 2>/dev/null
    assert_equal "$(<out)" True
}

@test "an old CUPTI, which has no period of flushing, serves too" {
    LC_ALL=C sed s/cuptiActivityFlushPeriod/cuptiActivityFlushAbsent/g "$CUDA/libcupti.so" >libcupti.so
    SITEPROF_CUPTI=$PWD/libcupti.so profile "$CUDA/launcher" init replay 2>/dev/null
    assert_report '.runs[0].kernels | [.kernel_s, .problem]' '[0.03,null]'
}

@test "what is lost is counted, also at a kill" {
    profile "$CUDA/launcher" init lose 2>/dev/null
    assert_report '.runs[0].kernels | [.records_dropped, .rows]' '[7,[]]'
    run -137 siteprof run --profile=gpu -o profile -- "$CUDA/launcher" init 300 solve kill
    assert_contains "$output" "No record of"
    read_report profile
    assert_report '.runs[0].kernels | .launches_unreported + ([.rows[].calls.mean] | add)' 50001
    assert_between "$(kernel heat::stencil .calls.mean)" 40000 49999
}

@test "it gives way to a profiler that the program starts, before or after CUDA" {
    profile "$CUDA/launcher" init solve start_profiler replay stop_profiler >out 2>/dev/null
    assert_equal "$(<out)" $'the other profiler got 0\nthe other profiler has 30 records'
    assert_report '.runs[0].kernels | [.kernel_s, (.problem | contains("the figures end there"))]' '[1,true]'
    profile "$CUDA/launcher" start_profiler init replay stop_profiler >out 2>/dev/null
    assert_equal "$(<out)" $'the other profiler got 0\nthe other profiler has 30 records'
    assert_report '.runs[0].kernels | [.ranks, (.problem | contains("gave way"))]' '[0,true]'
}

@test "it gives way to NVIDIA's tools" {
    # shellcheck disable=SC2016 # for the inner shell
    CUDA_INJECTION64_PATH=/opt/nsight/injection.so profile sh -c 'printenv CUDA_INJECTION64_PATH; exec "$0" init solve' \
        "$CUDA/launcher" >out 2>/dev/null
    assert_equal "$(<out)" /opt/nsight/injection.so
    assert_report '.runs[0].kernels.problem | contains("never started")' true
    cp /usr/bin/printenv nsys
    run -1 siteprof run --profile=gpu -o profile -- ./nsys CUDA_INJECTION64_PATH
    SIMULATED_DEBUGGER=1 profile "$CUDA/launcher" init solve 2>/dev/null
    assert_report '.runs[0].kernels.problem | contains("gave way")' true
}

@test "with a CUPTI that is missing, too new or has no driver, the program runs and the report says why" {
    SITEPROF_CUPTI=/nowhere profile "$CUDA/launcher" init solve 2>/dev/null
    assert_report '.runs[0].kernels | [.kernel_s, (.problem | contains("libcupti.so was not found"))]' '[null,true]'
    SIMULATED_CUPTI_VERSION=140000 profile "$CUDA/launcher" init solve 2>/dev/null
    assert_report '.runs[0].kernels.problem' "This release cannot read version 140000 of CUPTI."
    [[ ! -e /dev/nvidiactl ]] || skip "this machine has a driver"
    SITEPROF_CUPTI=$REAL_CUPTI profile "$CUDA/launcher" init solve 2>/dev/null
    assert_report '.runs[0].kernels.problem | startswith("CUPTI refused with error")' true
}

@test "a comparison names the kernel that has become slower" {
    siteprof run --profile=gpu -o a -- "$CUDA/launcher" init replay 100 2>/dev/null
    siteprof run --profile=gpu -o b -- "$CUDA/launcher" init replay 400 2>/dev/null
    assert_equal "$(siteprof compare a b --json | jq -c '[.kernel_rows[] | [.function, .difference_s, .significant]]')" \
        '[["slow",0.3,true],["fused",0,false]]'
    assert_contains "$(siteprof compare a b | tr -s ' \n' ' ')" "On the GPU, slow differs most."
}
