# A sample never runs on the program's memory, nor the program's handlers on ours.

load harmless

# counted_as_not_sampled COMMAND...
counted_as_not_sampled() {
    NO_PERF=1 unchanged "$@" && assert_report '.runs[0].quality.threads_not_sampled == 1'
}

@test "a signal stack that is still set holds other data, or a coroutine" {
    in_both_modes unchanged signal_stacks reuse
    in_both_modes unchanged signal_stacks coroutine
}

@test "handlers run on the stacks and under the masks that the kernel would give them" {
    in_both_modes unchanged signal_stacks places
    assert_contains "$(<plain.out)" "on its signal stack"
    refute_contains "$(<plain.out)" "strange"
    unchanged signal_stacks urgent-places
    unchanged signal_stacks many-handlers
}

@test "sampling goes on after handlers are left by jumps" {
    in_both_modes unchanged signal_stacks jump
    assert_report '.runs[0].functions | max_by(.all_threads_cpu_s).name == "compute_briefly"'
}

@test "a handler switches stacks, or forks" {
    in_both_modes unchanged signal_stacks switch
    in_both_modes unchanged signal_stacks forks
}

@test "an abort on a small signal stack stays an abort, and a full one ends in SIGSEGV" {
    STATUS=134 in_both_modes unchanged signal_stacks abort
    STATUS=139 unchanged signal_stacks exhaust
}

@test "a handler gets fresh vector registers, and the program its own back" {
    grep -qw avx /proc/cpuinfo || skip "this processor has no AVX"
    unchanged signal_stacks registers
}

@test "SIGSEGV is sent to a thread while it is sampled" {
    unchanged signal_stacks sent-faults
}

@test "a thread whose signal stack only the kernel can keep is not sampled, and is counted" {
    in_both_modes counted_as_not_sampled signal_stacks disarming
    counted_as_not_sampled signal_stacks behind-libc
}

@test "Boehm's collector and Go's runtime share a process" {
    in_both_modes unchanged collected collect "$PROGRAMS/go_plugin.so"
    unchanged collected goroutines "$PROGRAMS/go_plugin.so"
}
