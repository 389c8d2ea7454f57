# A simulated CUDA, on NVIDIA's headers and with the real CUPTI's reading of records.

# kernel NAME FILTER
kernel() {
    ask ".runs[0].kernels.rows[] | select(.name == \"$1\") | $2"
}

# use_simulated_cuda RELEASE KERNEL_RECORD   Builds it once, with the program `launcher`, in $CUDA.
# CUPTI 13.2 cannot serve: with no driver, its own calls overflow the stack.
use_simulated_cuda() {
    CUDA=$BATS_FILE_TMPDIR/cuda-$1
    local here=$ROOT/tests/e2e/kernels toolkit=$CONDA_CACHE/cupti-$1/targets/x86_64-linux
    local flags=(-O1 -g -fPIC -I"$ROOT" -isystem "$toolkit/include" -L"$CUDA" "-Wl,-rpath,$CUDA")
    require_conda "cupti-$1" "cuda-cupti-dev=$1" "cuda-cudart-dev=$1" "cuda-crt-dev_linux-64=$1"
    REAL_CUPTI=$toolkit/lib/libcupti.so
    [[ ! -e $CUDA/libprofiler.so ]] || return 0
    mkdir -p "$CUDA"
    gcc "${flags[@]}" -shared -o "$CUDA/libcudart.so" "$here/driver.c"
    gcc "${flags[@]}" -o "$CUDA/launcher" "$here/launcher.c" -lcudart -pthread
    g++ "${flags[@]}" -shared -o "$CUDA/libcupti.so" "$here/tracer.cc" -lcudart \
        -DREAL_CUPTI="\"$REAL_CUPTI\"" -DKERNEL_RECORD="$2"
    g++ "${flags[@]}" -shared -o "$CUDA/libprofiler.so" "$here/profiler.cc" -lcupti
}
