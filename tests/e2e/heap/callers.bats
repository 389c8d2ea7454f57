#!/usr/bin/env bats
# Mode heap against programs that allocate known amounts.
# tests/run: computes, 8 s

load heap

ALLOCATORS=("" libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2)

@test "callers at the peak and at the end, of large blocks and of small ones" {
    quietly "$HEAP/known" callers
    assert_caller large_table 48 0
    assert_caller late_block 0 16
    assert_caller pages 48 48 16
    assert_caller small_nodes 16 16 10
    assert_caller short_lived 0 0 2
    assert_report '.runs[0].heap.callers | map(.peak_bytes) | . == (sort | reverse)' true
    assert_report '.runs[0].heap.callers[] | select(.function == "small_nodes").via' xmalloc
    assert_says "Live heap by caller"
    assert_contains "$(siteprof report profile --heap)" "Mean live heap"
    echo "$REPORT" >report.json
    assert_schema report.json
}

assert_kin() {
    local size=0 name
    for name in malloc calloc realloc reallocarray posix_memalign aligned_alloc memalign valloc; do
        assert_caller "by_$name" $((++size)) 0 || return
    done
    assert_total peak_bytes 45.5 0.6 && assert_total end_bytes 0.5 0.6
}

@test "malloc's kin, over each allocator that a script preloads; its own mappings do not count" {
    for allocator in "${ALLOCATORS[@]}"; do
        echo "over $allocator"
        # shellcheck disable=SC2016
        quietly sh -c 'LD_PRELOAD=$0 exec "$@"' "${allocator:-libm.so.6}" "$HEAP/known" kin
        assert_kin
    done
}

@test "an allocator that is linked, or was preloaded before" {
    quietly "$HEAP/known-jemalloc" kin
    assert_kin
    LD_PRELOAD=libtcmalloc_minimal.so.4 quietly "$HEAP/known" kin
    assert_kin
}

@test "C++'s operators and containers, over each allocator" {
    for allocator in "${ALLOCATORS[@]}"; do
        echo "over $allocator"
        throwing=(throw)
        [[ $allocator != libmimalloc* ]] || throwing=()
        LD_PRELOAD=$allocator quietly "$HEAP/containers" "${throwing[@]}"
        assert_caller one_object 1 0
        assert_caller an_array 2 0
        assert_caller without_throwing 3 0
        assert_caller over_aligned 4 0
        assert_caller mesh::fill_vector 5 0
        assert_caller mesh::fill_map 6 0 0.4
        assert_total peak_bytes 21.3 0.8
    done
}

@test "Fortran's allocate" {
    quietly "$HEAP/fields"
    assert_caller fields::set_up 16 16
    assert_caller fields::smooth 8 0
}

@test "a Python script's functions" {
    quietly /usr/bin/python3 "$BATS_TEST_DIRNAME/script.py"
    assert_caller read_table 20 20 0.1
    assert_between "$(mib parse_records end_bytes)" 18 24
}

@test "mappings that go in parts, grow, or only reserve addresses" {
    quietly "$HEAP/known" mappings
    assert_caller by_holes 32 25
    assert_caller by_committing 10 10
    assert_total end_bytes 55 0.3
    assert_caller by_remapping 20 20
}

@test "failed calls count for nothing, and errno is left alone" {
    quietly "$HEAP/known" failures
    assert_caller large_table 48 48
    assert_caller by_memalign 7 0
    assert_total peak_bytes 55 1.1
}

@test "an array that grows by one element, and blocks that are freed out of sight" {
    quietly "$HEAP/known" odd-ways
    assert_caller odd_ways 8 8 0.1
    assert_between "$(mib by_malloc end_bytes)" 0 2
}

@test "threads on small stacks free each other's blocks" {
    quietly "$HEAP/known" threads
    assert_between "$(mib produce peak_bytes)" 66 90
    assert_equal "$(mib produce end_bytes)" 0
}

@test "a fork answers for what it allocates itself, and an exec starts afresh" {
    quietly "$HEAP/known" family
    assert_report '[.runs[].heap.callers[0] | [.function, .end_bytes / 1048576]] | sort' \
        '[["by_valloc",8],["large_table",48],["late_block",16]]'
}

@test "a caller is still named after more stacks than there is room for" {
    quietly "$HEAP/known" many-stacks
    assert_caller large_table 96 96
}

@test "a kill loses nothing, also not the last moment's" {
    run siteprof run --profile=heap -o profile -- "$HEAP/known" killed
    assert_equal "$status" 137
    read_report profile
    assert_caller large_table 48 48
    assert_caller late_block 16 16
}

@test "a leak that fills the memory limit" {
    local own
    own=/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
    [[ -w $own/memory.limit_in_bytes ]] || skip "needs root and a cgroup v1 memory controller"
    CGROUP=$(mktemp -d "$own/siteprof-test.XXXXXX")
    echo 96M >"$CGROUP/memory.limit_in_bytes"
    echo 0 >"$CGROUP/memory.swappiness"
    run siteprof run --profile=heap -o profile -- sh -c "echo \$\$ >$CGROUP/cgroup.procs; exec $HEAP/known leak"
    rmdir "$CGROUP"
    read_report profile
    assert_report '.runs[0].ending.text' "out of memory"
    assert_caller remember_step 86 86 6
    assert_contains "$(ask '.runs[0].findings[] | select(.id == "heap-growth").text')" \
        "in remember_step. That went on until the memory limit was reached"
}

@test "what a library allocates before the program starts" {
    quietly "$HEAP/known-early" kin
    assert_caller "[starting the program]" 12 12 0.2
}

@test "where allocations cannot be seen the report says so, and gives no figure" {
    quietly "$HEAP/known-own" callers
    assert_report '.runs[0].heap | [.unseen, .peak_bytes, .callers]' '["own_allocator",null,[]]'
    assert_says "Allocations could not be seen: the program has a malloc of its own"
    quietly "$HEAP/known" confined
    assert_report '.runs[0].heap.unseen' interrupted
    quietly env -i "$HEAP/known" after-exec
    assert_report '[.runs[].heap.unseen] - ["outside"]' '[]'
    SITEPROF_TEST_MODE=lite quietly "$HEAP/known" kin
    assert_report '.runs[0].heap' null
}
