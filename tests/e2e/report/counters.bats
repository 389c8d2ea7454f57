#!/usr/bin/env bats
# Hardware counters through the real PAPI. The PMU is simulated: every event counts nanoseconds.

load report

# A copy of the installation whose collector has the simulated PMU, and the variables of ./pmu.env.
setup_file() {
    local collector=$BATS_FILE_TMPDIR/libexec/siteprof/siteprof-collector
    mkdir -p "${collector%/*}" "$BATS_FILE_TMPDIR/bin"
    cp "$BUILD/bin/siteprof" "$BATS_FILE_TMPDIR/bin/"
    ln -s "$BUILD/lib" "$BATS_FILE_TMPDIR/lib"
    cat >"$collector" <<-END
		#!/bin/sh
		export LIBPFM_FORCE_PMU=amd64_fam19h_zen3 LD_PRELOAD=$BUILD/tests/report/simulated_pmu.so
		[ ! -e pmu.env ] || . ./pmu.env
		exec $BUILD/libexec/siteprof/siteprof-collector "\$@"
	END
    chmod +x "$collector"
}

count() {
    [[ $(uname -m) == x86_64 ]] || skip "the simulated PMU is an x86 one"
    PATH=$BATS_FILE_TMPDIR/bin:$PATH profile "$@"
    [[ $(ask '.runs[0].no_counters') != forbidden ]] || skip "perf_event_open is forbidden here"
}

@test "the default events of all threads give IPC and GFLOP/s" {
    count threaded.gcc even 1.5
    assert_schema - <<<"$REPORT"
    assert_report '.runs[0].counters.events | keys_unsorted[:3]' '["PAPI_TOT_CYC","PAPI_TOT_INS","PAPI_FP_OPS"]'
    assert_between "$(ask '.runs[0].counters.events.PAPI_TOT_CYC')" 1.8e9 3.3e9
    assert_between "$(ask '.runs[0].rank_rows[0].counters.ipc')" 0.98 1.02
    assert_between "$(ask '.runs[0].counters | .gflops * .counted_s * 1e9 / .events.PAPI_FP_OPS')" 0.99 1.01
    assert_contains "$(siteprof report profile)" "1.00 instructions a cycle"
    [[ $(siteprof report profile | xargs) =~ counted\ for\ ([0-9.]+)\ s ]]
    assert_seconds '.runs[0].counters.counted_s' "${BASH_REMATCH[1]}" 0.006
}

@test "the site chooses events, and the user's choice overrides it" {
    printf '[node]\ncounters = PAPI_BR_INS, NO_SUCH_EVENT\n' >site.conf
    export SITEPROF_CONF=$PWD/site.conf
    count serial compute 0.6
    assert_report '.runs[0].counters | [(.events | keys), .ipc, .gflops]' '[["PAPI_BR_INS"],null,null]'
    SITEPROF_COUNTERS=PAPI_TOT_INS count serial compute 0.6
    assert_report '.runs[0].counters.events | keys' '["PAPI_TOT_INS"]'
    SITEPROF_COUNTERS=NO_SUCH_EVENT count serial compute 0.6
    assert_report '.runs[0] | [.counters, .no_counters]' '[null,"no_events"]'
    SITEPROF_COUNTERS=none count serial compute 0.6
    assert_report '.runs[0] | [.counters, .no_counters]' '[null,"turned_off"]'
}

@test "the kernel's own events give IPC, and GFLOP/s says when it is of double precision alone" {
    echo export LIBPFM_FORCE_PMU=skx >pmu.env
    count serial compute 0.6
    assert_contains "$(siteprof report profile | xargs)" "GFLOP/s in double precision"
    echo unset LIBPFM_FORCE_PMU >pmu.env
    SITEPROF_COUNTERS=perf::CYCLES,perf::INSTRUCTIONS count serial compute 0.6
    [[ $(ask '.runs[0].no_counters') != no_* ]] || skip "PAPI does not know this CPU at all"
    assert_between "$(ask '.runs[0].counters.ipc')" 0.98 1.02
}

@test "events that find too few counters are made fewer, and never give a low count" {
    export SITEPROF_COUNTERS=PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS
    echo export SIMULATED_PMU_COUNTERS=2 >pmu.env
    count serial compute 1.2
    assert_report '.runs[0].counters.events | keys' '["PAPI_TOT_CYC","PAPI_TOT_INS"]'
    assert_between "$(ask '.runs[0].counters.events.PAPI_TOT_CYC')" 0.2e9 1.3e9
    echo export SIMULATED_PMU_COUNTERS=0 >pmu.env
    count serial compute 0.6
    assert_report '.runs[0] | [.counters, .no_counters]' '[null,"refused"]'
}

@test "a PAPI whose library has one number in its name, as RHEL 8's has" {
    local library name
    library=$(/sbin/ldconfig --print-cache | awk '$1 ~ /^libpapi\.so\.[0-9]+\.[0-9]+$/ { print $NF; exit }')
    name=${library##*/}
    mkdir old
    touch "old/$name" # which hides the real one
    ln -s "$library" "old/${name%.*}"
    echo "export LD_LIBRARY_PATH=$PWD/old" >pmu.env
    count serial compute 1
    assert_report '.runs[0].counters.events | has("PAPI_TOT_CYC")' true
}

@test "a program under perf leaves it the counters" {
    cp "$(command -v timeout)" perf
    count ./perf 60 serial compute 0.4
    assert_report '.runs[0] | [.program, .counters, .no_counters]' '["serial",null,"in_use"]'
}

@test "a program that loads PAPI keeps the counters" {
    LIBRARY=$LIBRARIES/libpapi.so count serial compute 0.4 load 0 compute 1
    assert_report '.runs[0] | [.counters, .no_counters]' '[null,"in_use"]'
    assert_contains "$(siteprof report profile)" "left to the program"
}

@test "without a PMU the report says why there are none" {
    ! compgen -G '/sys/bus/event_source/devices/cpu*' >/dev/null || skip "this machine has a PMU"
    profile serial compute 0.6
    [[ $(siteprof report profile) =~ Counters\ +not\ (available|allowed)\ on\ this\ node ]]
    assert_report '.runs[0].counters' null
}
