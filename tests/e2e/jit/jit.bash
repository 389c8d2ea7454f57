# What the tests of generated code and of other runtimes share.

load ../../support/common
load ../../support/profile

export HERE=$BATS_TEST_DIRNAME
PATH=$BUILD/tests/jit:$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset JAVA_TOOL_OPTIONS NODE_OPTIONS ENABLE_JITPROFILING JITDUMPDIR
}

# Each line of the file `timers` is a function and the CPU time that the program measured for it.
# It may be a few samples off, and lack the last ones, which are read after the process has gone.
assert_timers_agree() {
    local name seconds
    [[ -s timers ]] || fail "the program printed no times" || return
    while read -r name seconds; do
        assert_between "$(ask ".runs[0] | fn(\"$name\").all_threads_cpu_s")" \
            "$seconds - 0.15" "$seconds + 0.08" "$name" || return
    done <timers
}

# In each of the programs `phases`, leaf is reached only through recurse and middle.
assert_no_caller_is_skipped() {
    local whole
    whole=$(seconds_in 'recurse;([^;]*adapter[^;]*;)?[A-Za-z.]*middle;[A-Za-z.]*leaf')
    assert_between "$whole" 0.3 0.7 "the time in whole stacks of leaf"
    assert_between "$(seconds_in '(start_thread|start_main|clone).*leaf[; ]')" 0 "$whole" \
        "the time in all stacks of leaf that are not cut"
}
