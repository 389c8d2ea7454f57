# A mapping may go or be protected at any moment, ours or the program's.

load harmless

@test "shared memory is hidden for a time, and what is missed is counted" {
    NO_PERF=1 in_both_modes unchanged mappings hide
    assert_report '[.runs[].quality.samples_dropped] | add > 0'
    assert_report '[.runs[].quality.threads_not_sampled] | add >= 1'
    assert_report 'all(.runs[]; (.file_io.ranks_counted // 0) < .ranks_reported)'
}

@test "it is hidden while faults are blocked, ignored or handled by the program" {
    in_both_modes unchanged mappings hide-blocked
    in_both_modes unchanged mappings hide-in-handler
    in_both_modes unchanged mappings own-handler
}

@test "it is unmapped, or replaced by the program's data" {
    in_both_modes unchanged mappings unmap
    in_both_modes unchanged mappings replace
}

@test "it comes and goes while other threads run" {
    in_both_modes unchanged_repeatedly mappings flicker
}

@test "the program's headers and unwind data go for a time" {
    in_both_modes unchanged mappings move
}

@test "the sampler's own library and signal stacks are protected" {
    in_both_modes unchanged mappings private
}

@test "a checkpointer that asks is told to skip the segment, and nothing else" {
    in_both_modes unchanged mappings skip
}
