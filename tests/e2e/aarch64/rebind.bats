#!/usr/bin/env bats
# The plugin's claim on --profile on aarch64, under qemu-user.
# tests/run: computes, 3 s

load aarch64

@test "--profile=lite is rebound however the program was linked, with pages of 4 and 64 KiB" {
    local linking page
    long_form
    cd "$BATS_TEST_TMPDIR"
    cross_cc -DPLUGIN -fPIC -shared -o plugin.so "$BATS_TEST_DIRNAME/parser.c" \
        "$ROOT"/{spank/plugin/{claim,rebind},common/inject/mode,common/base/text}.c
    for linking in -Wl,-z,lazy -Wl,-z,relro,-z,now -fno-plt; do
        cross_cc "$linking" -o parser "$BATS_TEST_DIRNAME/parser.c"
        for page in 4096 65536; do
            run -0 qemu-aarch64 -L /usr/aarch64-linux-gnu -p "$page" ./parser --profile=lite,task
            assert_equal "$(xargs <<<"$output")" "s:lite p:task p:lite,task"
        done
    done
}
