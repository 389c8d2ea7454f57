#!/usr/bin/env bats
# `make lint-includes`: each of its checks passes a sound tree and fails a broken one.

load ../../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# write_source FILE HEADER...
write_source() {
    mkdir -p "${1%/*}"
    printf '#include %s\n' "${@:2}" >"$1"
}

lint() {
    local sources
    mapfile -t sources < <(find -- * -name '*.[ch]' | sort)
    awk -f "$ROOT/tests/lint/includes.awk" "$ROOT/tests/lint/layers" "${sources[@]}"
}

@test "a component includes its own headers, the layers below it and libraries" {
    write_source cli/good.c '"cli/api.h"' '"analysis/core/job.h"' '"common/base/text.h"' '<jansson.h>'
    run -0 lint
    write_source cli/bad.c '"common/base/text.h"' '"ingest/db/db.h"' '<spank/node/node.h>' '"tests/a.h"'
    run -1 lint
    assert_contains "$output" "cli/bad.c:2: cli/ may not include ingest/db/db.h"
    assert_contains "$output" "cli/bad.c:3: cli/ may not include spank/node/node.h"
    assert_contains "$output" "cli/bad.c:4: cli/ may not include tests/a.h"
}

@test "code that runs in users' programs reaches no library but libc" {
    for folder in common/{base,inject} sampler/{arch,unwind,preload,full}; do
        write_source "$folder/a.c" '<signal.h>' '<sys/mman.h>' '"common/base/text.h"'
        run -0 lint
        for header in '<curl/curl.h>' '"zstd.h"' '"profile.pb-c.h"' '"common/site/config.h"' \
            '"sampler/collector/core/state.h"'; do
            write_source "$folder/a.c" "$header"
            run -1 lint
            assert_contains "$output" "$folder/ may not include ${header:1:-1}"
        done
        rm "$folder/a.c"
    done
}

@test "a library is not reached through a header that is allowed" {
    write_source spank/plugin/a.c '"common/site/config.h"'
    write_source common/site/config.h '<stdbool.h>'
    run -0 lint
    write_source common/site/config.h '<curl/curl.h>'
    run -1 lint
    assert_contains "$output" "a.c:1: spank/plugin/ may not include curl/curl.h (through common/site/config.h)"
}

@test "every file has a layer, and names headers from the top of the tree" {
    write_source elsewhere/a.c '<stdio.h>'
    write_source cli/a.c '"../ingest/log.h"' '"b.h"'
    write_source cli/b.h '<stdio.h>'
    run -1 lint
    assert_contains "$output" "elsewhere/a.c: is in no layer"
    assert_contains "$output" "cli/a.c:1: name ../ingest/log.h from the top"
    assert_contains "$output" "cli/a.c:2: name b.h from the top"
}

@test "modules do not include each other, directly or through others" {
    write_source cli/a.c '"cli/a.h"' '"cli/b.h"' '"cli/c.h"'
    write_source cli/a.h '<stdio.h>'
    write_source cli/b.h '"cli/c.h"'
    write_source cli/c.h '<stdio.h>'
    run -0 lint
    write_source cli/c.c '"cli/a.h"'
    run -1 lint
    assert_equal "$output" "these include each other: cli/a -> cli/b -> cli/c -> cli/a"
    rm cli/c.c
    write_source cli/b.c '"cli/a.h"'
    run -1 lint
    assert_equal "$output" "these include each other: cli/a -> cli/b -> cli/a"
}

@test "a struct is defined in one header" {
    mkdir cli ingest
    echo 'struct row {' >cli/a.h
    printf 'struct row;\nstruct rows {\n' >ingest/b.h
    run -0 lint
    echo 'struct row {' >>ingest/b.h
    run -1 lint
    assert_equal "$output" "ingest/b.h:3: struct row is also defined in cli/a.h"
}
