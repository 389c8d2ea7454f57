# The requests that use each flag, route, key and name of the interface; see requests.sh.
# shellcheck shell=bash disable=SC2016

requests_of_routes() {
    local as='curl --disable --silent --fail --unix-socket proxy.socket -H "X-Portal-User:'
    lines "json GET /api/v1/jobs?"{user=daemon,cluster=sandbox,job=22,job=22_1,program=ocean} \
        "json GET /api/v1/jobs?"{state=FAILED,since=1798276110,until=1795000000,limit=3} \
        "json GET /api/v1/jobs?limit=5&"{sort=start,sort=cpu_s,sort=elapsed_s,before=295} \
        "json GET /api/v1/"{jobs,trees,ranks}/24\?{restart=0,stored_id=302,cluster=sandbox} \
        "json GET /api/v1/"{jobs/21?step=batch,jobs/21?step=1,trees/21?step=1} \
        "json GET /api/v1/trees/20?"{rank=1,stacks=raw,stacks=charged,threads=all,threads=main} \
        "json GET /api/v1/"{trees,ranks}/21\?run=2 \
        "json GET /api/v1/ranks/20?first=1&last=2" \
        "json GET /api/v1/compare?a=13&b=16"{,\&run_a=2\&run_b=3,\&stored_a=292\&stored_b=294,\&cluster=sandbox} \
        "json GET /api/v1/"{jobs/999,jobs/20?no_such=1,questions/no-such,questions/usage}
    cat <<END
folded GET /api/v1/exports/21?format=folded&run=2
folded GET /api/v1/exports/24?restart=0&stored_id=302&cluster=sandbox&step=batch
pprof GET /api/v1/exports/20?format=pprof
json curl --disable --silent --fail -H "Authorization: Bearer \$TOKEN" "\$SITEPROF_URL/api/v1/profiles/21?step=1&restart=0&stored_id=299&cluster=sandbox" | siteprof report 21 --json $OFFLINE
json curl --disable --silent --fail "\$SITEPROF_URL/api/v1/health" | jq '.version |= type'
names curl --disable --silent --fail "\$SITEPROF_URL/metrics" | grep -o '^siteprofd_[a-z_]*'
status siteprof login | grep '^https://profile.example.org/.*#'
END
    printf 'status GET %s\n' / /jobs/20 /staff/overview /compare /static/app.js
    printf 'json %s %s" http://localhost/api/v1/%s\n' \
        "$as" nobody me "$as" bin me "$as" nobody jobs "$as" bin jobs "$as" sys jobs \
        "$as" daemon questions/regressions "$as" bin questions/programs "$as" nobody jobs/14
}

requests_of_commands() {
    local question filters='--since 2026-12-01 --until 2026-12-31 --cluster sandbox --partition main'
    filters+=' --account ocean --user nobody --program ocean --limit 2'
    for question in "${QUESTIONS[@]}" 'usage --function MPI_Allreduce'; do
        echo "json siteprof $question --json $filters"
        echo "csv siteprof $question --csv --cluster all"
        echo "status siteprof $question --cluster all --since 30d"
    done
    cat <<END
json siteprof overview --json --by month
json siteprof quality --json --by day
json siteprof imbalance --json --by user
json siteprof hotspots --json --library libtransform.so
json siteprof libraries --json --library libtransform.so
json siteprof usage --json --library libtransform.so --build-id $BUILD_ID --by job
json siteprof advice --json --finding idle-cores
json siteprof regressions --json --state all --series $SERIES
json siteprof regressions --json --user nobody --account ocean --program model
json siteprof site-events --json --state all --cluster simulated --program sim-ocean
status siteprof regressions --check
status siteprof regressions --check --program ocean
json siteprof jobs --json --user daemon --limit 4
csv siteprof jobs --csv --limit 30
status siteprof jobs | grep ocean
json siteprof report 21 --json --step 1
json siteprof report 21 --json --run 2
json siteprof report 24 --json --restart 0
json siteprof report 20 --json --at-end 5000 --expect 0
status siteprof report 20 --html | grep -i '<html'
json siteprof stacks 24 --json --restart 0 --step batch
json siteprof annotate 24 --json --restart 0 --step batch
folded siteprof export 24 --format folded --restart 0 --step batch
json siteprof rank-order 20 --json --restart 0 --step 0
json siteprof compare 13 16 --json --run-a 4 --run-b 2
csv siteprof compare 19 20 --csv
status siteprof doctor --node n1 config munge daemon clock upload >&2
status siteprof doctor --server config user munge database schema clock daemon >&2
status siteprofd doctor --config frozen.conf settings >&2
status SITEPROF_CONF=/none siteprofd --config frozen.conf migrate
status SITEPROF_CONF=/none siteprofd migrate --config frozen.conf
END
}

# These change the database, and so come last.
requests_of_changes() {
    local post='curl --disable --silent --fail --data "" -H "Authorization: Bearer $TOKEN"'
    local rows="jq '.rows | map({id, state, note})'"
    cat <<END
json siteprof acknowledge 8 --note known >&2 && siteprof regressions --json --state all | $rows
json siteprof acknowledge 9 --undo >&2 && siteprof regressions --json --state all | $rows
json $post "\$SITEPROF_URL/api/v1/acknowledgements?regression=9&note=again"
json $post "\$SITEPROF_URL/api/v1/acknowledgements?regression=8&undo=1"
json siteprofd delete-user --config frozen.conf daemon >&2 && siteprof programs --json
json SELECT user_name, count(*) FROM jobs GROUP BY 1 ORDER BY 1
json SELECT user_name, sum(runs) FROM run_days GROUP BY 1 ORDER BY 1
json siteprofd delete-user sim-bo simulated >&2 && siteprof overview --json --cluster all --by month
END
}

requests_served() {
    requests_of_routes
    requests_of_commands
    requests_of_changes
}

requests_catalog() {
    echo 'json psql --no-psqlrc --no-align --tuples-only --file "$FROZEN/catalog.sql"'
}

# The pages' modules, the manual's pages and the sandbox's parts are no interface.
requests_of_paths() {
    local internal='^share/siteprof/web/.*/|^share/siteprof/web/.*\.js$|^share/doc/siteprof/([a-z-]*\.md|images/)'
    internal+='|^libexec/siteprof/sandbox/.*\.s[ho]$'
    (cd "$BUILD" && find bin include lib libexec share -type f) | grep -vE "$internal" | sort | xargs |
        sed 's/.*/names cd "$PREFIX" \&\& { ls -d & || true; }/'
}

# The same program is built against the frozen header, and against this build's.
requests_of_regions() {
    local pick="jq '.runs[0] | {regions: (.named_regions | map({(.name): .calls.mean}) | add),"
    pick+=" region_calls_dropped, region_calls_unmatched}'"
    local run="siteprof run -o profile -- ./program >&2 && siteprof report profile --json | $pick"
    local include
    for include in '"$FROZEN/regions"' '"$PREFIX/include"'; do
        echo "json gcc -I$include -o program -x c - <\"\$FROZEN/regions/regions.c\" && $run"
        echo "json g++ -I$include -o program -x c++ - <\"\$FROZEN/regions/scoped.cc\" && $run"
        echo "json gfortran -o program $include/siteprof.f90 \"\$FROZEN/regions/regions.f90\" && $run"
    done
    echo 'json gcc -DSITEPROF_DISABLE -I"$PREFIX/include" -o program -x c - <"$FROZEN/regions/regions.c"' \
        "&& $run"
}

requests_installed() {
    local report='&& siteprof report profile --json | jq'
    requests_of_paths
    requests_of_regions
    cat <<END
json SITEPROF_TAG=plate LOADEDMODULES=gcc/12:fftw/3 SITEPROF_COUNTERS=none siteprof run --profile=full --rate 50 --output profile -- ./program $report '[.job.mode, (.runs[0] | .workload, .modules, .no_counters, .quality.asked_rate_hz)]'
status siteprof run --profile=none -o profile -- sh -c '! grep libsiteprof /proc/self/maps'
status siteprof run --profile lite -o profile -- sh -c 'exit 7'
json echo 'function IO ocean advect' >site.rules && printf '[site]\\nrules_file = %s\\n' "\$PWD/site.rules" >rules.conf && SITEPROF_CONF=rules.conf siteprof report full --json | jq '.runs[0].groups'
status siteprofd doctor --config every-key.conf config >&2
status SITEPROF_CONF=every-key.conf siteprof doctor config >&2
status sed 's/^rate_hz/no_such_key/' every-key.conf >bad.conf && siteprofd doctor --config bad.conf config
END
    printf 'status %s\n' {siteprof,siteprofd}' '{--help,--version} \
        '"$PREFIX/libexec/siteprof/siteprof-node" slurm-release'
}
