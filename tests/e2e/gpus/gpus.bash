# A node with four simulated GPUs, and a prefix whose reader looks at them: `load gpus`.

source "$(dirname "${BASH_SOURCE[0]}")/../report/report.bash"
source "$(dirname "${BASH_SOURCE[0]}")/../../support/conda.bash"

export OFFLOAD=$BUILD/tests/gpus/offload

# Exports OWN_PREFIX, NVML_HEADERS and SIMULATED_GPUS.
make_gpu_prefix() {
    require_conda nvml cuda-nvml-dev=13.2
    NVML_HEADERS=$(echo "$CONDA_CACHE"/nvml/targets/*/include)
    OWN_PREFIX=$(make_shared_dir)
    export NVML_HEADERS OWN_PREFIX SIMULATED_GPUS=$OWN_PREFIX/node
    cp -r "$BUILD"/{bin,lib,libexec,share} "$OWN_PREFIX"
    gcc -O1 -Wall -Wextra -Werror -D_GNU_SOURCE -I"$ROOT" -isystem "$NVML_HEADERS" -shared -fPIC \
        -o "$OWN_PREFIX/libnvidia-ml.so.1" "$ROOT/tests/e2e/gpus/simulated_nvml.c"
    cat >"$OWN_PREFIX/libexec/siteprof/siteprof-gpus" <<-END
		#!/bin/sh
		echo \$\$ >>$SIMULATED_GPUS/readers
		export SIMULATED_GPUS=$SIMULATED_GPUS LD_LIBRARY_PATH=$OWN_PREFIX
		. $SIMULATED_GPUS/settings
		exec $BUILD/libexec/siteprof/siteprof-gpus root=$SIMULATED_GPUS
	END
}

# simulate_node [VARIABLE=VALUE]...   Anew. simulated_nvml.c lists the variables.
simulate_node() {
    local place folder minors
    rm -rf "${SIMULATED_GPUS:?}"/{dev/*,proc,sys}
    mkdir -p "$SIMULATED_GPUS/dev"
    printf 'export %s\n' SIMULATED_MINORS=0123 "$@" >"$SIMULATED_GPUS/settings"
    minors=$(sed -n 's/^export SIMULATED_MINORS=//p' "$SIMULATED_GPUS/settings" | tail -1)
    export SIMULATED_MINORS=$minors PATH=$OWN_PREFIX/bin:$PATH
    : >"$SIMULATED_GPUS/readers"
    for place in 0 1 2 3; do
        folder=$SIMULATED_GPUS/proc/driver/nvidia/gpus/0000:${place}b:00.0
        mkdir -p "$folder"
        printf 'Model: \t\t Simulated\nDevice Minor: \t %s\nGPU Excluded:\t No\n' \
            "${minors:place:1}" >"$folder/information"
        install -m 666 /dev/null "$SIMULATED_GPUS/dev/nvidia$place"
    done
}

# gpu_sandbox_up [OPTION]...   As sandbox_up, with that prefix and with GPUs to allocate.
gpu_sandbox_up() {
    local device
    make_gpu_prefix
    simulate_node SIMULATED_MINORS=0123
    SANDBOX_PARENT=$(make_shared_dir)
    export SANDBOX_PARENT SANDBOX=$SANDBOX_PARENT/sandbox
    "$ROOT/tests/support/seed-sandbox" "$SANDBOX"
    mkdir -p "$SANDBOX"
    # Slurm takes only character devices, and here never opens them.
    for device in 0:null 1:zero 2:full 3:urandom; do
        ln -s "/dev/${device#*:}" "$OWN_PREFIX/nvidia${device%:*}"
    done
    printf '%s\n' "Name=gpu File=$OWN_PREFIX/nvidia[0-3]" "Name=shard Count=8" >"$SANDBOX/gres.conf"
    "$OWN_PREFIX/libexec/siteprof/sandbox/sandbox" up --slurm-conf GresTypes=gpu,shard \
        --slurm-conf 'NodeName=DEFAULT Gres=gpu:4,shard:8' "$@" "$SANDBOX"
    eval "$(sandbox env "$SANDBOX")"
}

# A zombie is in no cgroup.
readers_are_gone() {
    local pid
    while read -r pid; do
        [[ $(ps -o state= -p "$pid") != [^Z]* ]] || return
    done <"$SIMULATED_GPUS/readers"
}

# The text report, without its line breaks.
flowing() {
    tr -s ' \n' ' '
}
