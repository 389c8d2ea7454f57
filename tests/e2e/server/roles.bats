#!/usr/bin/env bats
# Every route as every role, and the two ways in for browsers.
#
# The roles are Debian's standard users: nobody owns job 1, of the account ocean, and job 2; bin
# manages ocean; sys is staff; daemon owns job 3; root uploads.

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }

setup() {
    require_root
    server_setup
    upload job_id=1 uid="$(id -u nobody)" user=nobody array_job_id=1
    upload job_id=2 uid="$(id -u nobody)" user=nobody
    upload job_id=3 uid="$(id -u daemon)" user=daemon
    sql "UPDATE store.jobs SET account = CASE job_id WHEN 1 THEN 'ocean' ELSE 'ice' END"
}

teardown() { server_teardown; }

start_site() {
    start_second 'staff = sys' 'managers = ocean:bin' "$@"
    export SITEPROF_URL=$SECOND_URL
}

# ask_as ROLE METHOD TARGET   A role is anyone, a user, link:TOKEN or proxy:USER.
ask_as() {
    local options=() body=/dev/null
    if [[ $2 == POST ]]; then
        [[ $3 != */uploads ]] || body=upload.bin
        options=(--data-binary "@$body")
    fi
    case $1 in
    anyone) ;;
    link:*) options+=(--header "Authorization: Bearer ${1#*:}") ;;
    proxy:*) options+=(--unix-socket proxy.socket --header "X-Remote-User: ${1#*:}") ;;
    *) options+=(--header "Authorization: Munge $(AS=$1 credential "$2" "$3" "$body")") ;;
    esac
    request "$3" "${options[@]}"
}

# Prints the status of each route in docs/openapi.yaml, in its order, with job 1 for a job.
statuses_of() {
    local method path statuses=()
    while read -r method path _; do
        path=${path/'{job}'/1}
        path=${path/'{question}'/hotspots}
        path=${path/%v1\/compare/'v1/compare?a=1&b=1'}
        path=${path/%acknowledgements/acknowledgements?regression=1}
        ask_as "$1" "$method" "${path/'{file}'/icon.svg}"
        statuses+=("$HTTP_CODE")
    done <described
    echo "${statuses[*]}"
}

listed_for() {
    ask_as "$1" GET /api/v1/jobs
    jq -c '[.rows[].id] | sort' answer
}

login_as() {
    AS=$1 get /api/v1/login
    echo "link:$(link_token)"
}

@test "every route answers every role as it should" {
    "$BATS_TEST_DIRNAME/openapi.py" routes >described
    start_site "proxy_socket = $PWD/proxy.socket" 'proxy_users = root' 'link_access = job'
    AS=daemon get /api/v1/jobs/3
    local other_jobs_link
    other_jobs_link=link:$(link_token)

    # The columns: uploads, list, report, profiles, trees, ranks, exports,
    # questions, me, compare, acknowledgements (of no regression), arrays, merges,
    # array-merges, login, health, metrics and the five of the pages.
    assert_equal "$(statuses_of anyone)" '401 401 401 401 401 401 401 401 401 401 401 401 401 401 401 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of nobody)" '403 200 200 200 200 200 200 200 200 200 403 200 403 403 200 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of daemon)" '403 200 404 404 404 404 404 200 200 404 403 404 403 403 200 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of bin)" '403 200 200 200 200 200 200 200 200 200 403 200 403 403 200 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of sys)" '403 200 200 200 200 200 200 200 200 200 404 200 200 200 200 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of root)" '200 200 404 404 404 404 404 200 200 404 403 404 403 403 200 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of "$other_jobs_link")" '401 200 404 404 404 404 404 403 200 404 403 404 403 403 401 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of "$(login_as nobody)")" '401 200 200 200 200 200 200 200 200 200 403 200 403 403 401 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of "$(login_as root)")" '401 200 404 404 404 404 404 200 200 404 403 404 403 403 401 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of proxy:bin)" '401 200 200 200 200 200 200 200 200 200 403 200 403 403 401 200 200 200 200 200 200 200'
    assert_equal "$(statuses_of proxy:root)" '401 200 404 404 404 404 404 200 200 404 403 404 403 403 401 200 200 200 200 200 200 200'
}

@test "each role lists the same jobs, however it proves itself" {
    local role expected
    start_site "proxy_socket = $PWD/proxy.socket" 'proxy_users = root' 'link_access = none'
    for expected in 'nobody [1,2]' 'daemon [3]' 'bin [1]' 'sys [1,2,3]' 'root []'; do
        role=${expected% *}
        assert_equal "$role $(listed_for "$role")" "$expected"
        assert_equal "$role $(listed_for "proxy:$role")" "$expected"
        assert_equal "$role $(listed_for "$(login_as "$role")")" "$expected"
    done
}

@test "another site's page cannot use a staff member's login at the proxy" {
    local header expected home=$SITEPROF_URL
    start_site "proxy_socket = $PWD/proxy.socket" 'proxy_users = root'
    for expected in 'Sec-Fetch-Site: cross-site=403' 'Sec-Fetch-Site: same-origin=404' \
        "Origin: ${home%?}=403" "Origin: $home=404"; do
        header=${expected%=*}
        request '/api/v1/acknowledgements?regression=1' --data '' --unix-socket proxy.socket \
            --header 'X-Remote-User: sys' --header "$header"
        assert_equal "$header=$HTTP_CODE" "$expected"
    done
}

@test "a manager's link to a job does not open its owner's other jobs" {
    start_site
    AS=bin get /api/v1/jobs/1
    assert_equal "$(listed_for "link:$(link_token)")" '[1]'
}

@test "a job's history rests only on runs that the asker may read" {
    local id
    for id in {11..18}; do
        upload job_id="$id" uid="$(id -u nobody)" start_us="$((START_S + id * 3600))000000" \
            tag=nightly seconds=$((id < 15 ? 300 : 100))
    done
    sql "UPDATE store.jobs SET account = CASE WHEN job_id < 15 THEN 'ice' ELSE 'ocean' END"
    eventually 30 all_is_rolled_up
    start_site 'link_access = job'
    AS=bin get /api/v1/jobs/18
    assert_answer '.runs[0].history | [.runs, .typical_s]' '[3,100]'
    AS=bin get /api/v1/jobs/17
    assert_answer '.runs[0].history' null
    AS=nobody get /api/v1/jobs/18
    assert_answer '.runs[0].history.runs' 7
    get_by_link "$(link_token)" /api/v1/jobs/18
    assert_answer '.runs[0].history' null
}

@test "managers may be groups, and manage one cluster's account alone" {
    start_site "managers = ice:@$(id -gn bin), ocean:$(id -u daemon)" '[cluster twin]'
    upload job_id=4 cluster=twin
    sql "UPDATE store.jobs SET account = 'ice' WHERE job_id = 4"
    assert_equal "$(listed_for bin)" '[2,3]'
    assert_equal "$(listed_for daemon)" '[1,3]'
    write_config 'managers = bin'
    run -1 siteprofd --config second.conf
    assert_contains "$output" 'a list like ocean:ada'
}

@test "Slurm's coordinators are managers where the site says so" {
    mkdir bin
    # A stand-in, as the sandbox has no accounting database.
    printf '#!/bin/sh\necho "root|"; echo "ice|games,man"\n' >bin/sacctmgr
    chmod +x bin/sacctmgr
    PATH=$PWD/bin:$PATH start_site 'trust_coordinators = yes'
    eventually 20 prints '[2,3]' listed_for man
    assert_equal "$(listed_for lp)" '[]'
    assert_equal "$(listed_for bin)" '[1]'
}

login_is_refused() {
    ask_as "$1" GET /api/v1/jobs
    [[ $HTTP_CODE == 401 ]]
}

@test "siteprof login prints a link that acts as its user, and expires" {
    local url
    url=$(as_user daemon siteprof login)
    assert_equal "${url%%#*}" "$SITEPROF_URL/"
    assert_equal "$(listed_for "link:${url#*login=}")" '[3]'
    start_site 'login_lifetime_s = 1'
    eventually 20 login_is_refused "$(login_as daemon)"
    assert_refused 401 expired
}

@test "without a key there is no login link, and the answer names the cure" {
    start_site 'link_access = none' 'link_secret_file = '
    get /api/v1/login
    assert_refused 501 link_secret_file
}

tokens_get() {
    request "$2" --header "X-Siteprof-Tokens: ${1//link:/}" "${@:3}"
}

@test "of a browser's proofs the first valid one counts, and a link still opens its job" {
    local link login proxy=(--unix-socket proxy.socket --header 'X-Remote-User: daemon')
    start_site "proxy_socket = $PWD/proxy.socket" 'proxy_users = root' 'link_access = job'
    AS=nobody get /api/v1/jobs/1
    link=$(link_token)
    login=$(login_as daemon)
    tokens_get "$login,$link" /api/v1/me
    assert_answer '[.user, .role, .proof]' '["daemon","user","link"]'
    tokens_get "$login,${link}x" /api/v1/jobs/3
    assert_status 200
    tokens_get "${login}x,$link" /api/v1/jobs
    assert_answer '[.rows[].id]' '[1]'
    tokens_get "${login}x,${link}x" /api/v1/jobs
    assert_refused 401 'not valid'

    tokens_get "$login,$link" '/api/v1/compare?a=1&b=3'
    assert_status 200
    tokens_get "$login,$link" /api/v1/jobs/2
    assert_status 404
    # The link in the report opens no more than the link that opened it.
    tokens_get "$login,$link" /api/v1/jobs/1
    assert_equal "$(listed_for "link:$(link_token)")" '[1]'

    tokens_get "${login}x,$link" /api/v1/me "${proxy[@]}"
    assert_answer '[.user, .proof]' '["daemon","proxy"]'
    tokens_get "$link" /api/v1/jobs/1 "${proxy[@]}"
    assert_status 200
}

@test "the proxy's header counts on no other socket, from no other user, and not twice" {
    start_site "proxy_socket = $PWD/proxy.socket" 'proxy_users = www-data'
    request /api/v1/jobs --header 'X-Remote-User: sys'
    assert_status 401
    ask_as proxy:sys GET /api/v1/jobs
    assert_refused 403 proxy_users
    request /api/v1/jobs --unix-socket proxy.socket --header 'X-Remote-User: sys' \
        --header 'x-remote-user: daemon'
    assert_refused 403 'came twice'
}

@test "docs/openapi.yaml describes the daemon's routes and its answers" {
    local table target
    table=$(sed -n 's/^ *{"\([A-Z]*\)", "\([^"]*\)", AUDIENCE_.*/\1 \2/p' "$ROOT/ingest/api/routes.c")
    assert_equal "$("$BATS_TEST_DIRNAME/openapi.py" routes | sed 's/{[a-z]*}/*/' | cut -d' ' -f1,2)" "$table"
    "$BATS_TEST_DIRNAME/openapi.py" routes | grep '^GET /api' >described
    while read -r _ path query; do
        target=${path/'{job}'/1}
        get "${target/'{question}'/hotspots}${query/a=&b=/a=1\&b=1}"
        assert_status 200
        [[ $path == */profiles/* || $path == */exports/* ]] || "$BATS_TEST_DIRNAME/openapi.py" check "$path" <answer
    done <described
    post upload.bin
    "$BATS_TEST_DIRNAME/openapi.py" check /api/v1/uploads <answer
}
