#!/usr/bin/env bats
# Crashes and hangs: the stacks are shown, and the program dies as it would have.

load report

# assert_undisturbed ARGUMENT...   The same output and status with and without the sampler.
assert_undisturbed() {
    local plain=0 profiled=0
    crashing "$@" >plain.out 2>&1 || plain=$?
    siteprof run -o profile -- crashing "$@" >profiled.out 2>report.txt || profiled=$?
    assert_equal "$*: $profiled $(<profiled.out)" "$*: $plain $(<plain.out)"
    read_report profile
}

# assert_crash SIGNAL INNERMOST_FRAME_OF_THE_PROGRAM
assert_crash() {
    assert_report ".runs[0].crash | [.ending.text, any(.frames[]; . == \"$2\")]" "[\"signal $1\",true]"
}

@test "faults, aborts and overflows show the faulting stack" {
    assert_undisturbed fault 8
    assert_report '.runs[0].crash | [.frames[0], .frames[-1]]' '["main","fault"]'
    assert_contains "$(<report.txt)" \
        "at crashing.c:$(grep -n 'the faulting line' "$BATS_TEST_DIRNAME/crashing.c" | cut -d: -f1)"
    assert_undisturbed abort 0
    assert_crash SIGABRT give_up
    assert_undisturbed recurse 0
    assert_crash SIGSEGV recurse
    assert_undisturbed thread 8
    assert_crash SIGSEGV fault_in_worker
    assert_undisturbed send 7
    assert_crash SIGBUS send_self
}

@test "the program's own handlers run, and it sees its own dispositions" {
    assert_undisturbed handle 11 fault 8
    assert_contains "$(<profiled.out)" "own handler"
    assert_crash SIGSEGV fault

    assert_undisturbed show 11 show 11 recover 8 show 11 ignore 6 send 6 show 6 vfork 8 show 11
    assert_contains "$(<profiled.out)" "the child died of signal 11"
    assert_report '.runs[0] | [.crash, .ending.text]' '[null,"exit 0"]'

    trap '' BUS
    assert_undisturbed send 7 show 7
    assert_report '.runs[0].ending.text' "exit 0"
}

@test "the core dump holds the program's own fault" {
    [[ $(</proc/sys/kernel/core_pattern) == core ]] && ulimit -c unlimited || skip "no core files here"
    run -139 siteprof run -o profile -- crashing fault 24
    # shellcheck disable=SC2016
    run -0 gdb --batch --nx -ex 'backtrace 1' -ex 'print $_siginfo.si_code' \
        -ex 'print $_siginfo._sifields._sigfault.si_addr' "$BUILD/tests/report/crashing" core*
    [[ $output =~ \#0\ [^$'\n']*fault\ \(address ]]
    assert_contains "$output" "1 = 1"
    assert_contains "$output" "2 = (void *) 0x18"
}

last_command() {
    tail -n 2 | head -n 1
}

@test "a crash's report ends with the command that opens its core file" {
    [[ $(</proc/sys/kernel/core_pattern) == core ]] && ulimit -c unlimited || skip "no core files here"
    mkdir "it's [here]"
    for mode in lite outside; do
        run -139 siteprof run --profile=$mode -o profile -- \
            sh -c 'cd it*; exec python3 -c "import ctypes, time; time.sleep(0.5); ctypes.string_at(8)"'
        run -0 eval "$(last_command <<<"$output") --batch --nx -ex 'print \$_siginfo._sifields._sigfault'"
        assert_contains "$output" "si_addr = 0x8"
    done
}

@test "a core file that another process left is not offered" {
    [[ $(</proc/sys/kernel/core_pattern) == core ]] && ulimit -c unlimited || skip "no core files here"
    run -139 siteprof run -o profile -- sh -c 'crashing fault 8; mv core first; sh -c "kill -SEGV \$\$"'
    read_report profile
    assert_report '.runs[0].debugger | [.command, (.text | startswith("No core file of rank 0"))]' '[null,true]'
    ulimit -c 0
    run -139 siteprof run -o profile -- crashing fault 8
    assert_contains "$(last_command <<<"$output")" "ulimit -c unlimited"
}

@test "gfortran's handler prints its backtrace, and the crash is still seen" {
    run ! siteprof run -o profile -- mpirun.openmpi -n 1 hybrid.openmpi crash
    assert_contains "$output" "Backtrace for this error"
    read_report profile
    assert_crash SIGSEGV solver::overrun
}

@test "when one rank crashes under Open MPI's handler, the report shows the others too" {
    run ! siteprof run -o profile -- mpirun.openmpi -n 2 ranks.openmpi crash 1
    assert_contains "$output" "*** Process received signal ***"
    assert_contains "$output" "signal SIGSEGV in rank 1"
    [[ $output =~ \ 0\ +main\ \>.*MPI_Barrier ]]
}

@test "a hang shows which rank is not with the rest" {
    export OMPI_MCA_mpi_yield_when_idle=0 # on a busy machine, a rank that yields runs too little for a sample
    siteprof run -o profile -- sh -c 'echo $$ >pid; exec mpirun.openmpi -n 3 ranks.openmpi hang 1' 2>report.txt &
    eventually 60 test -e hanging
    sleep 1
    kill "$(<pid)"
    wait $! || true
    [[ $(<report.txt) =~ \ 1\ +pause.*\ 0,2\ +exchange\ \>\ MPI_Barrier ]] || fail "$(<report.txt)"
    run -0 siteprof stacks profile
    assert_contains "$output" "main  [0-2 (3)]"
    assert_equal "$(siteprof stacks profile --json | jq -c '.runs[0].stacks[-1] | [.function, .ranks]')" \
        '["MPI_Barrier","0,2"]'
}

@test "a program that is killed in its sleep was last seen there" {
    run -124 siteprof run -o profile -- timeout 2 serial compute 0.1 doze 100
    [[ $output =~ last\ seen[[:space:]]+0\ +main\ \>.*usleep ]]
}
