#!/usr/bin/env bats
# What can differ by machine compiles for aarch64. `make trial-aarch64` builds all of it, and runs it.
# tests/run: computes, 8 s

load aarch64

@test "the collector, the plugin and what they ask of the kernel compile without a warning" {
    local sources
    [[ -d /usr/aarch64-linux-gnu/include ]] || skip "needs libc6-dev-arm64-cross"
    cd "$ROOT"
    mapfile -t sources < <(grep --recursive --files-with-matches --include='*.c' --extended-regexp \
        'machine_|MACHINE_|REGISTER_|SYS_|__x86_64__|__asm__|__builtin_|PRELOAD' \
        analysis cli common ingest spank sampler/collector sampler/gpu_reader sampler/interpreters)
    sources+=(sampler/arch/aarch64_instruction.c sampler/unwind/{cfi,eh_frame,epilogue,expression,step}.c)
    cd "$BATS_TEST_TMPDIR"
    protoc-c --proto_path="$ROOT/common/format" --c_out=. profile.proto trace.proto
    cross_cc -c -Wall -Wextra -Werror -Wno-missing-field-initializers -DSITEPROF_VERSION='""' -isystem . \
        -isystem /usr/include/postgresql -idirafter /usr/include/x86_64-linux-gnu "${sources[@]/#/$ROOT/}"
}
