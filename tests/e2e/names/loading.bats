#!/usr/bin/env bats
# Code has its names however it was loaded.
# tests/run: computes, 7 s

load names

LOADER=/lib64/ld-linux-x86-64.so.2

# Provides one.so and two.so with no build id.
drop_build_ids() {
    local name
    for name in one two; do
        objcopy --remove-section=.note.gnu.build-id "$NAMES/exporting-$name.so" $name.so
    done
}

@test "a library in a memfd has even the names that it does not export" {
    profile "$NAMES/loading" memfd "$PROGRAMS/plugin-one.so"
    assert_equal "$(busy_functions)" '["work_of_one in memfd:kernel.so"]'
}

@test "a library that only its mapping holds has the names that it exports" {
    drop_build_ids
    profile "$NAMES/loading" closed-memfd "$NAMES/exporting-one.so" two.so
    assert_equal "$(busy_functions)" '["work_of_one in memfd:kernel.so","work_of_two in memfd:kernel.so"]'
    profile "$NAMES/loading" unlinked one.so "$NAMES/exporting-two.so"
    assert_equal "$(busy_functions)" '["work_of_one in copy.so","work_of_two in copy.so"]'
}

@test "and a function that it does not export is one row" {
    profile "$NAMES/loading" unlinked "$PROGRAMS/plugin-one.so"
    assert_equal "$(busy_functions)" "$(printf '["copy.so+0x%x in copy.so"]' \
        "0x$(nm "$PROGRAMS/plugin-one.so" | awk '$3 == "work_of_one" {print $1}')")"
}

@test "libraries with no build id that the program writes, one after another under one name" {
    drop_build_ids
    profile "$NAMES/loading" copied one.so two.so
    assert_equal "$(busy_functions)" '["work_of_one in copy.so","work_of_two in copy.so"]'
}

@test "a library takes the addresses of one that was unloaded unseen" {
    cp "$NAMES/exporting-one.so" one.so
    cp "$NAMES/exporting-two.so" two.so
    for _ in with_build_ids without; do
        profile "$NAMES/loading" unseen ./one.so ./two.so >addresses
        assert_equal "$(sort -u addresses | wc -l)" 1
        assert_seconds '.runs[0] | fn("work_of_one").self_s.mean' 0.3
        assert_seconds '.runs[0] | fn("work_of_two").self_s.mean' 0.3
        drop_build_ids
    done
}

@test "a program that is started through the loader" {
    ln -s "$LOADER" ld.so
    cp "$PROGRAMS/endings" .
    objcopy --remove-section=.note.gnu.build-id endings anonymous
    profile "$LOADER" ./endings exit 0.2
    assert_report '.runs[0] | [.program, fn("first_work").group]' '["endings","USER"]'
    profile sh -c './ld.so --library-path /nowhere ./anonymous exit 0.2; true'
    assert_equal "$(busy_functions)" '["first_work in anonymous"]'
    assert_report '[.runs[].program, .not_sampled[]]' '["anonymous"]'
}

@test "the collector closes a large library that was deleted" {
    ((EUID == 0)) || skip "only root may list the collector's files"
    cp "$PROGRAMS/plugin-one.so" large.so
    truncate --size=+1M large.so
    # shellcheck disable=SC2016
    profile bash -c '"$1" 0.2 ./large.so
        open_files() { ls -l "/proc/$(pgrep -f "segments=$SITEPROF_SEGMENTS")/fd"; }
        open_files >before
        rm large.so
        sleep 1.7
        open_files >after' - "$PROGRAMS/plugin_host"
    assert_contains "$(cat before)" large.so
    refute_contains "$(cat after)" large.so
    assert_equal "$(busy_functions)" '["work_of_one in large.so"]'
}
