# The requests whose answers are frozen, one a line; replay.py has their form.
# They name jobs, ids and dates of the data at hand, so a new release's data needs a look at them.
# shellcheck shell=bash disable=SC2016

SPOOLED_JOBS=(1 2 3 4 5 6 7 8 9 10 11 12)
STORED_JOBS=(13 14 15 16 17 18 19 20 21 22_1 22_2 24 25 11 900200 900230 900271 900289)
QUESTIONS=(overview programs hotspots libraries imbalance mpi advice nodes scaling quality
    regressions site-events)
FILTERS=(since=2026-10-10 until=2026-11-20 cluster=sandbox partition=main account=ocean
    user=sim-bo user=65534 program=sim-cfd limit=2)
SERIES=58c924eaa3a65e21
BUILD_ID=1ecea763ec04eed27fc5d2e2c3bce1edae17b836
OFFLINE='--at-end 0 --local-uploads --offline'

lines() {
    printf '%s\n' "$@"
}

# table FLAG SUBJECT NAME   Wording is not frozen, but the flag must bring a table with that name.
table() {
    echo "status siteprof report $2 $1 >table && grep -F '$3' table &&" \
        "! siteprof report $2 | cmp - table"
}

requests_of_folders() {
    local folder
    for folder in lite full files; do
        lines "json siteprof "{report,stacks}" $folder --json"
        echo "folded siteprof export $folder --format folded"
        echo "pprof siteprof export $folder --format pprof"
        echo "lines siteprof export $folder --format tau -o tau-$folder && grep -r . tau-$folder | sort"
    done
    cat <<'END'
json siteprof annotate full --json
json siteprof annotate full --json --run 1
status mkdir -p moved && seq -f 'moved line %g' 99 >moved/work.h && siteprof annotate full --source moved | grep 'moved line 28'
json siteprof report full --run 1 --json
json siteprof stacks full --run 1 --json
folded siteprof export full --run 1 --format=folded --output stacks.txt && cat stacks.txt
json siteprof rank-order full --json --ranks-per-node 1 --nodelist a,b --run 1 -o order
lines siteprof rank-order full --ranks-per-node 1 --nodelist a,b --output order >/dev/null && cat order/*
json siteprof compare lite full --json
json siteprof compare full files --json --all --run-a 1 --run-b 1
csv siteprof compare lite files --csv
status siteprof compare lite full | grep advect
status siteprof report full | grep advect
status siteprof report full --all | grep MPI_Finalize
status siteprof report full --html | grep -i '<html'
status siteprof stacks full
status siteprof report no-such-folder
status siteprof report full --no-such-flag
END
    table --callers full main
    table --callers=advect full advect
    table --mpi full exchange
    table --messages full MPI_Sendrecv_replace
    table --files full ocean.1.dat
    table --regions lite 'left open'
    table --lines full work.h
    table --ranks full localhost
    table --nodes full localhost
    table --timeline full advect
}

requests_of_the_spool() {
    local job
    for job in "${SPOOLED_JOBS[@]}"; do
        echo "json siteprof report $job --json $OFFLINE <$job.uploads"
    done
    lines "json siteprof report 6 --json --step "{1,batch}" --expect batch $OFFLINE <6.uploads"
    echo "status siteprof report 6 --threads $OFFLINE <6.uploads | grep uneven"
}

requests_local() {
    requests_of_folders
    requests_of_the_spool
}

# requests_of_job ID
requests_of_job() {
    lines "json GET /api/v1/"{jobs,trees,ranks}"/$1"
    echo "folded GET /api/v1/exports/$1"
}

# Each question's own parameters.
question_variants() {
    echo {overview,quality}\?by={day,week,month} imbalance\?by={run,program,user} \
        {hotspots,libraries}\?library=libsimfft.so.3 advice\?finding=rank-imbalance \
        usage\?{function=fft_execute,library=libsimfft.so.3}\&by={program,user,job} \
        "usage?library=libtransform.so&build_id=$BUILD_ID" {series,regressions}\?series=$SERIES \
        {regressions,site-events}\?state={open,acknowledged,gone,improvement,all}
}

requests_of_questions() {
    local question filter variant
    for question in "${QUESTIONS[@]}"; do
        echo "json GET /api/v1/questions/$question?since=2026-08-01&until=2026-12-31&limit=1000"
        for filter in "${FILTERS[@]}"; do
            echo "json GET /api/v1/questions/$question?$filter"
        done
    done
    for variant in $(set -f && question_variants); do
        echo "json GET /api/v1/questions/$variant"
    done
}

# The role that the frozen database lets read must still be able to.
requests_of_sql() {
    local question sampled="cluster = 'sandbox' OR job_id % 10 = 0"
    local dates="selection(since => '2026-08-01', until => '2026-12-31')"
    cat <<END
json SELECT * FROM jobs ORDER BY stored_id
json SELECT * FROM runs ORDER BY stored_id, run
json SELECT * FROM functions WHERE $sampled ORDER BY stored_id, run, place
json SELECT * FROM ranks WHERE $sampled ORDER BY stored_id, run, rank
json SELECT * FROM function_ranks WHERE $sampled ORDER BY stored_id, run, place, rank
json SELECT * FROM run_days ORDER BY day, cluster, user_name, account, program
json SELECT * FROM function_days ORDER BY day, cluster, user_name, account, program, function, library, function_group
json SELECT * FROM basis($dates)
json SELECT * FROM basis(selection('2026-12-01', '2026-12-31', 'sandbox', 'main', 'ocean', 'nobody', 'ocean'))
json SELECT * FROM overview($dates, per => 'month')
json SELECT * FROM hotspots(max_rows => 3, of_library => 'sim-ocean')
json SELECT * FROM usage($dates, per => 'user', of_function => 'transform', of_library => 'libtransform.so')
json SELECT * FROM usage($dates, 5, 'job', of_library => 'libtransform.so', of_build => '$BUILD_ID')
json SELECT * FROM advice($dates, of_finding => 'reference-blas')
json SELECT * FROM regressions($dates, in_state => 'all')
json SELECT * FROM series($dates, 500, '$SERIES')
END
    for question in "${QUESTIONS[@]}"; do
        echo "json SELECT * FROM ${question/-/_}($dates, NULL)"
    done
}

# What every state of the database is asked: all that it holds, and all that is summed from it.
requests_of_the_store() {
    local job
    echo 'json GET /api/v1/jobs?limit=1000'
    for job in "$@"; do
        requests_of_job "$job"
    done
    requests_of_questions
    requests_of_sql
}

requests_upgraded() {
    requests_of_the_store "${STORED_JOBS[@]}"
}

requests_flushed() {
    requests_of_the_store "${SPOOLED_JOBS[@]}" 9_3 9_4 20
    cat <<'END'
json GET /api/v1/jobs/6?step=2
json siteprof stacks 11 --json --step 0
json siteprof stacks 8 --json
json siteprof rank-order 3 --json
json siteprof compare 2 3 --json
pprof siteprof export 6 --format pprof
END
}
