#!/usr/bin/env bats
# Reports of every shape are as docs/report.schema.json describes them. counters.bats,
# regressions/series.bats, server/roles.bats and compat/v1.bats do so for the shapes they make.
# tests/run: computes, 10 s

load report

FIXTURES=$ROOT/tests/fixtures

# keep NAME MODE COMMAND...   Writes NAME.json, however the command ends.
keep() {
    siteprof run --profile="$2" -o "$1" -- "${@:3}" &>"$1.log" </dev/null || true
    siteprof report "$1" --json >"$1.json"
}

# assert_shape NAME FILTER   The report has what it was made for.
assert_shape() {
    jq --exit-status "$2" "$1.json" >/dev/null || fail "$1.json fails $2"
}

# report_of_upload FILE   A folder of `siteprof run` holds one upload, so any upload makes one.
report_of_upload() {
    mkdir -p folder
    cp "$1" folder/profile.siteprof
    siteprof report folder --json
}

@test "reports of real runs have every declared field, and no other" {
    keep empty lite true
    keep static lite "$PROGRAMS/waits-static"
    printf '[node]\nexclude = true\n' >siteprof.conf
    SITEPROF_CONF=$PWD/siteprof.conf keep excluded lite /bin/true
    keep threads lite threaded.gcc even 1
    keep crash lite crashing fault 24
    keep regions full "$BUILD/tests/regions/annotated" stop unwanted=0.1 start begin=a end=a
    keep mpi full mpirun.mpich -n 3 "$BUILD/tests/full/ring-mpich"
    keep files full serial compute 0.1 save 2 doze 1.5

    assert_shape static '.runs[0].outside'
    assert_shape excluded '.not_sampled[0]'
    assert_shape threads '.runs[0] | .thread_rows[1] and .regions[0] and .lines[0] and .timeline'
    assert_shape crash '.runs[0] | .crash and .stacks[0]'
    assert_shape regions '.runs[0] | .named_regions[0] and .stopped_s'
    assert_shape mpi '.runs[0].mpi_traffic | .matrix.cells[0] and any(.calls[]; .wait_s)'
    assert_shape files '.runs[0] | .file_io.files[0] and .findings[0]'
    assert_schema ./*.json
}

@test "so have the reports of the uploads that earlier releases made" {
    local file number=0
    while read -r file; do
        number=$((number + 1))
        report_of_upload "$file" >"$number.json"
    done < <(find "$FIXTURES" -name '*.upload' -o -name '*.siteprof')
    assert_schema ./*.json
}

@test "an undeclared field or value, a missing field and a wrong type each fail" {
    report_of_upload "$FIXTURES/v1/1-0-n1.upload" >good.json
    jq '.runs[0].undeclared = 1' good.json >1.json
    jq '.runs[0].functions[0].self_s.undeclared = 1' good.json >2.json
    jq 'del(.runs[0].named_regions)' good.json >3.json
    jq '.runs[0].verdict = "bored"' good.json >4.json
    jq '.job.uid = "root"' good.json >5.json
    run -1 assert_schema good.json {1..5}.json
    assert_equal "${#lines[@]}" 5
    assert_contains "${lines[0]}" '1.json: /runs/0 must NOT have unevaluated'
    assert_contains "${lines[1]}" '2.json: /runs/0/functions/0/self_s must NOT have unevaluated'
    assert_contains "${lines[2]}" "3.json: /runs/0 must have required property 'named_regions'"
    assert_contains "${lines[3]}" '4.json: /runs/0/verdict'
    assert_contains "${lines[4]}" '5.json: /job/uid'
}

@test "the published schema lets a later release add fields and values" {
    report_of_upload "$FIXTURES/v1/1-0-n1.upload" >good.json
    jq '(.. | objects) += {added: 1} | .runs[0].verdict = "gpu"' good.json >later.json
    jq 'del(.runs)' good.json >broken.json
    run -1 assert_schema --published later.json broken.json
    assert_contains "$output" broken.json
    refute_contains "$output" later.json
}

@test "the programs under test abort on a key that the schema lacks, and installed ones do not" {
    report_of_upload "$FIXTURES/v1/1-0-n1.upload" >good.json
    mkdir -p prefix/{bin,tests}
    cp "$BUILD/bin/siteprof" prefix/bin/
    run -0 prefix/bin/siteprof report folder

    jq 'del(.healthy)' "$BUILD/tests/report-keys.json" >prefix/tests/report-keys.json
    ulimit -c 0
    run -134 prefix/bin/siteprof report folder
    assert_contains "$output" 'the key "healthy" is not in report.schema.json'
}
