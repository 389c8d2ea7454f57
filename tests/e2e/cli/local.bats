#!/usr/bin/env bats
# The `siteprof` command without a server: help, refusals, and the report of a folder.

load ../../support/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset SITEPROF_CONF
    mkdir prof
    "$BUILD/tests/cli/simulate" >prof/profile.siteprof
}

# refused STATUS MESSAGE ARGUMENTS...   Nothing on stdout, and one line on stderr.
refused() {
    local status=0
    siteprof "${@:3}" >stdout 2>stderr </dev/null || status=$?
    assert_equal "$status" "$1"
    assert_equal "$(<stdout)" ""
    assert_equal "$(wc -l <stderr)" 1
    assert_contains "$(<stderr)" "$2"
}

@test "help names the commands and gives examples" {
    run -0 siteprof --help
    assert_contains "$output" "sbatch --profile=lite"
    for command in report jobs; do
        run -0 siteprof "$command" --help
        assert_contains "$output" "Usage: siteprof $command"
    done
    run -2 siteprof
    run -0 siteprof --version
    [[ $output =~ ^siteprof\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "a wrong command line is refused with its cause" {
    refused 2 "unknown command 'reprot'" reprot
    refused 2 "unknown command '?[2J'" $'\e[2J'
    refused 2 "name one job id or one folder" report
    refused 2 "name one job id or one folder" report 1 2
    refused 2 "unknown option --csv" report 1 --csv
    refused 2 "unknown option -z" report -z 1
    refused 2 "--step needs a value" report 1 --step
    refused 2 "not '-1'" report 1 --step -1
    refused 2 "not 'soon'" report 1 --at-end soon
    refused 2 "need --at-end" report 1 --local-uploads
    refused 2 "need a job id" report prof --at-end 10
    refused 2 "choose one of --json and --csv" jobs --json --csv
    refused 2 "from 1 to 1000, not '0'" jobs --limit 0
    refused 2 "unexpected argument 'ada'" jobs ada
}

@test "what is neither a job id nor a profile's folder is refused" {
    mkdir empty
    for subject in empty missing 12_ 1/../2 ""; do
        refused 1 "'$subject' is neither a job id" report "$subject"
    done
}

@test "a folder's report is the same as text and as JSON" {
    run -0 siteprof report prof
    assert_contains "$output" "62.5%   1.00   2.50   4.00     0   1.50    75%    relax"
    assert_contains "$output" "which waits in MPI_Barrier"
    run -0 siteprof report --json prof
    assert_equal "$(jq -c '.runs[0].functions[0] | [.name, .self_s.mean]' <<<"$output")" '["relax",2.5]'
}

@test "a damaged profile and a step that is not there are refused" {
    refused 1 "no profile of this step" report prof --step 3
    truncate --size=-5 prof/profile.siteprof
    refused 1 "prof/profile.siteprof: this is not a siteprof profile, or it is damaged" report prof
}

@test "the site's rules apply to a folder" {
    export SITEPROF_CONF=$PWD/siteprof.conf
    printf '[site]\ncluster = sim\nurl = http://127.0.0.1\nrules_file = %s\n' "$PWD/rules" >siteprof.conf
    echo 'function FFT heat relax' >rules
    assert_equal "$(siteprof report prof --json | jq -r '.runs[0].functions[0].group')" FFT
    echo 'function FTT heat relax' >rules
    refused 1 "rules, line 1: unknown group 'FTT'" report prof
}

@test "a missing config is named" {
    SITEPROF_CONF=$PWD/absent.conf refused 1 "absent.conf" report 7
    SITEPROF_CONF=$PWD/absent.conf refused 1 "absent.conf" jobs
}

@test "output that cannot be written is a failure" {
    run -1 bash -c 'siteprof report prof >/dev/full'
    assert_contains "$output" "cannot write the output"
}

@test "offline, the whole uploads on stdin give a partial report" {
    "$BUILD/tests/cli/simulate" --framed >uploads
    "$BUILD/tests/cli/simulate" --framed | head --bytes=30 >>uploads
    siteprof report 7 --at-end 0 --local-uploads --offline <uploads >stdout 2>stderr
    assert_contains "$(<stdout)" "This report is partial."
    assert_contains "$(<stdout)" "relax"
    assert_equal "$(<stderr)" ""
    refused 1 "no report for job 7" report 7 --at-end 0 --local-uploads --offline
    assert_contains "$(<stderr)" 'siteprof report 7'
}

@test "a folder's report as HTML holds its call trees, and goes with no other form" {
    siteprof report prof --html >report.html
    sed -n 's|^<script type="application/json" id="saved-answers">\(.*\)</script>$|\1|p' report.html >saved
    assert_equal "$(jq -S .report saved)" "$(siteprof report prof --json | jq -S 'del(.url)')"
    assert_equal "$(jq '.trees["1 charged main"].calls | length > 0' saved)" true
    run -2 siteprof report prof --html --json
    assert_contains "$output" '--html goes with neither'
}
