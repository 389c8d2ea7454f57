#!/usr/bin/env bats
# Mode counts on programs whose calls are known.
# tests/run: computes, 8 s

load counts

PLAIN=tick,outer,never_called,leap,scaled,sometimes_inlined,in_library,cbrt,cos,no_such_function

@test "static functions, clones, libraries and longjmp, from gcc and clang" {
    local program
    for program in calls calls-clang; do
        count $PLAIN $program plain
        assert_calls tick=1234 outer=1000 never_called=0 leap=50 scaled=40 in_library=50 cbrt=40 cos=40
        assert_reasons tick=null outer=null scaled=null in_library=null no_such_function=not_found
        assert_report '.runs[0] | fn("tick") | [.calls.mean, .calls_exact]' '[1234,true]'
        assert_report '.runs[0] | fn("never_called") | [.calls.max, .self_s.max]' '[0,0]'
    done
    assert_contains "$(nm "$BUILD/tests/counts/calls")" scaled.constprop
    assert_contains "$(<report)" "Did not count no_such_function: no loaded file has it"
    siteprof report profile --json >report.json
    assert_schema report.json
}

@test "a count that may be short never shows as exact" {
    count $PLAIN calls plain
    assert_reasons sometimes_inlined=inlined
    assert_report '.runs[0] | fn("sometimes_inlined").calls' null
    grep --quiet --extended-regexp '>=40 .* sometimes_inlined' report

    count $PLAIN calls-plain plain
    assert_calls tick=1234 outer=1000 sometimes_inlined=80
    assert_reasons tick=no_debug_info
    assert_report '.runs[0] | fn("tick") | [.calls.mean, .calls_exact]' '[1234,false]'

    count in_library calls namespace
    assert_reasons in_library=library_missed
}

@test "awkward beginnings are counted or refused, and all compute what they did" {
    count 'padded reads_* branches jumps marked calls_* *_scratch crowded loops_* enter* computes_jump twin bare' entries
    assert_equal "$(<out)" "$(entries)"
    assert_calls padded=100 reads_relative=100 branches=100 jumps=100 marked=200 calls_early=100 \
        calls_by_slot=100 takes_scratch=100 enters_nearby=100
    assert_reasons crowded=too_short loops_at_entry=loop_at_entry loops_early=jumped_into \
        entered_nearby=jumped_into entered_from_afar=jumped_into computes_jump=jumped_into \
        calls_kernel=unmovable twin=shared_code bare=no_unwind_data
    assert_contains "$(siteprof report profile --calls)" $'first instruction:\n  loops_at_entry'
}

@test "exceptions pass through methods, templates and overloads" {
    count 'physics::Grid<std::map<int, std::string> >::relax, push, Grid::Grid, operator()' throws
    assert_equal "$(<out)" 50
    assert_report '.runs[0].counts.functions | map(select(.library == "throws" and .exact)
        | "\(.name | sub("<.*>"; "")) \(.total_calls)") | sort' \
        '["physics::Grid::Grid 100","physics::Grid::operator() 50","physics::Grid::relax 100","physics::push 200"]'
}

@test "a function's time is the program's own, and a sample in a stub keeps its stack" {
    count slow_step calls timed
    assert_seconds '.runs[0].counts.functions[0].time_s.mean' "$(<out)" 0.1

    count tick calls hot
    assert_calls "tick=$(<out)"
    assert_report '.runs[0].quality.stacks_cut' 0
    assert_report '[.runs[0].functions[] | select(.library // "" | test("^$|siteprof")).self_s.max] | add < 0.05' true
    assert_between "$(ask '.runs[0] | fn("tick").self_s.mean')" 0.15 0.5
}

@test "threads that come and go, more threads than rows, and signal handlers" {
    count tick calls threads
    assert_calls tick=10300000
    count tick calls interrupted
    assert_calls "tick=$(<out)"
}

@test "a fork counts its own calls, and a bare clone does no harm" {
    count tick,weigh calls forks
    assert_report '.runs | map([.kind, (.counts.functions[] | select(.name == "tick").calls_by_rank | sort)]) | sort' \
        '[["forked",[0,100,200]],["ranks",[20]]]'
}

@test "the counts survive a kill" {
    run -137 env SITEPROF_FUNCTIONS=tick siteprof run --profile=counts -o profile -- calls killed
    read_report profile
    assert_calls tick=4321
}

@test "a library that is opened and closed many times, with its constructor" {
    count in_library calls plugins
    assert_report '.runs[0].counts.functions | map([.library, .total_calls, .exact])' \
        '[["libplugin.so",2600,true],["liblibrary.so",3,true]]'
}

@test "counts whose mapping was taken away are not shown" {
    local way
    for way in unmapped unmapped-raw replaced-raw; do
        count tick calls "$way"
        assert_report '.runs[0].counts | [.ranks_counted, .functions]' '[0,[]]'
        assert_contains "$(<report)" "Not counted in 1 of 1 rank"
    done
}

@test "a function whose patch was overwritten has no count" {
    count tick,main calls rewritten
    assert_reasons tick=code_changed
    assert_calls main=1
}

@test "the handler of a fault in a displaced instruction may throw, repair or skip" {
    count read_cell,divide faults
    assert_equal "$(<out)" "$(faults)"
    assert_equal "$(<out)" "caught 2, repaired 7, skipped 0"
    assert_calls read_cell=3 divide=1
}

@test "with no names, or too many, the report says what to do" {
    count '' calls plain
    assert_contains "$(<report)" "Nothing was counted: set SITEPROF_FUNCTIONS"
    count "tick,$(seq -s, 70)" calls plain
    assert_calls tick=1234
    assert_contains "$(<report)" "names more than can be counted"
}

@test "the decoder agrees with objdump on libc" {
    local libc differences known unknown
    libc=$(gcc -print-file-name=libc.so.6)
    differences=$(objdump --disassemble --insn-width=16 --section=.text "$libc" | decode)
    read -r known unknown <<<"$differences"
    assert_equal "$differences" "$known $unknown"
    ((known > 100000 && unknown < 10))
}
