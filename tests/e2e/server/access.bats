#!/usr/bin/env bats
# Who may upload, and who may read what.

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }
setup() { server_setup; }
teardown() { server_teardown; }

upload_jobs_of_two_users() {
    upload job_id=1 uid="$(id -u nobody)" user=nobody
    upload job_id=2 uid="$(id -u nobody)" user=nobody
    upload job_id=3 uid="$(id -u daemon)" user=daemon
}

assert_listed() {
    assert_answer '[.rows[].id] | sort' "$1"
}

@test "nothing is read or stored without a credential" {
    upload
    request /api/v1/jobs
    assert_status 401
    request "/api/v1/jobs/$JOB"
    assert_status 401
    simulate job_id=2 >second
    request /api/v1/uploads --data-binary @second
    assert_refused 401 'needs a MUNGE credential'
    post_with 'MUNGE:AAAA:' second
    assert_refused 401 damaged
    assert_equal "$(count_jobs)" 1
}

@test "a credential works once" {
    local once
    simulate >body
    once=$(credential POST /api/v1/uploads body)
    post_with "$once" body
    assert_status 200
    post_with "$once" body
    assert_refused 401 Replayed
}

@test "a credential works only for its own request" {
    simulate >body
    simulate uid=0 >other
    post_with "$(credential POST /api/v1/uploads other)" body
    assert_refused 401 'not made for'
    post_with "$(credential GET /api/v1/uploads body)" body
    assert_refused 401 'not made for'
    post_with "$(munge --no-input --socket="$MUNGE_SOCKET")" body
    assert_refused 401 'not made for'
    request '/api/v1/jobs?limit=2' \
        --header "Authorization: Munge $(credential GET '/api/v1/jobs?limit=1' /dev/null)"
    assert_refused 401 'not made for'
    assert_equal "$(count_jobs)" 0
}

@test "a user cannot upload" {
    require_root
    simulate uid="$(id -u nobody)" >body
    AS=nobody post body
    assert_refused 403 upload_users
    assert_equal "$(count_jobs)" 0
}

@test "users read their own jobs, and staff all" {
    require_root
    upload_jobs_of_two_users
    AS=nobody get /api/v1/jobs
    assert_listed '[1,2]'
    AS=daemon get /api/v1/jobs
    assert_listed '[3]'
    AS=daemon get '/api/v1/jobs?user=nobody'
    assert_listed '[]'
    AS=daemon get /api/v1/jobs/3
    assert_answer .job.user '"daemon"'
    get /api/v1/jobs
    assert_listed '[1,2,3]'
}

@test "someone else's job looks like no job" {
    local target targets
    require_root
    AS=daemon get /api/v1/jobs/1
    assert_status 404
    mv answer no-job
    upload_jobs_of_two_users
    targets=(1 '1?step=0' "1?stored_id=$(sql 'SELECT stored_id FROM jobs WHERE job_id = 1')")
    for target in "${targets[@]}"; do
        AS=daemon get "/api/v1/jobs/$target"
        assert_status 404
        cmp answer no-job
    done
}

@test "of two users' jobs with one id, each gets their own" {
    require_root
    upload_during 0 10 uid="$(id -u nobody)" program=older
    upload_during 20 30 uid="$(id -u daemon)" program=newer
    AS=nobody get "/api/v1/jobs/$JOB"
    assert_answer '[.runs[].program]' '["older"]'
}

@test "staff can be a group" {
    require_root
    upload_jobs_of_two_users
    start_second "staff = no-such-user, @$(id -gn daemon)"
    assert_contains "$(cat second.log)" "staff lists 'no-such-user'"
    SITEPROF_URL=$SECOND_URL AS=daemon get /api/v1/jobs
    assert_listed '[1,2,3]'
    SITEPROF_URL=$SECOND_URL get /api/v1/jobs
    assert_listed '[]'
}

@test "with link_access = user, a link acts as the job's owner, even if staff asked for it" {
    local token
    upload_jobs_of_two_users
    get /api/v1/jobs/1
    token=$(link_token)
    get_by_link "$token" /api/v1/jobs
    assert_listed '[1,2]'
    get_by_link "$token" /api/v1/jobs/3
    assert_status 404
}

@test "a link cannot upload, be altered or be renewed" {
    local token
    upload uid="$EUID"
    get "/api/v1/jobs/$JOB"
    token=$(link_token)
    request /api/v1/uploads --header "Authorization: Bearer $token" --data-binary @upload.bin
    assert_status 401
    get_by_link "${token/.0./.1.}" "/api/v1/jobs/$JOB"
    assert_refused 401 'not valid'
    start_second 'link_lifetime_s = 9999999'
    SITEPROF_URL=$SECOND_URL get_by_link "$token" "/api/v1/jobs/$JOB"
    assert_equal "$(link_token)" "$token"
}

@test "with link_access = job, a link opens that job alone, and wider links end" {
    local wide narrow
    upload job_id=1 uid="$EUID"
    upload job_id=2 uid="$EUID"
    get /api/v1/jobs/1
    wide=$(link_token)
    start_second 'link_access = job'
    SITEPROF_URL=$SECOND_URL get_by_link "$wide" /api/v1/jobs/1
    assert_refused 401 withdrawn
    SITEPROF_URL=$SECOND_URL get /api/v1/jobs/1
    narrow=$(link_token)
    get_by_link "$narrow" /api/v1/jobs/1
    assert_equal "$(link_token)" "$narrow"
    get_by_link "$narrow" /api/v1/jobs
    assert_listed '[1]'
    get_by_link "$narrow" /api/v1/jobs/2
    assert_status 404
}

@test "with link_access = none, links carry no secret and open nothing" {
    local token
    upload
    get "/api/v1/jobs/$JOB"
    token=$(link_token)
    start_second 'link_access = none'
    SITEPROF_URL=$SECOND_URL get "/api/v1/jobs/$JOB"
    assert_answer '.url | contains("#")' false
    SITEPROF_URL=$SECOND_URL get_by_link "$token" "/api/v1/jobs/$JOB"
    assert_refused 401 withdrawn
}

link_is_refused() {
    get_by_link "$1" "/api/v1/jobs/$JOB"
    [[ $HTTP_CODE == 401 ]]
}

@test "a link expires" {
    upload
    start_second 'link_lifetime_s = 1'
    SITEPROF_URL=$SECOND_URL get "/api/v1/jobs/$JOB"
    eventually 20 link_is_refused "$(link_token)"
    assert_refused 401 expired
}

@test "a cluster's key stands for that cluster alone" {
    local far=$PWD/far.socket
    start_munged far
    simulate cluster=far program=afar >far.bin
    MUNGE_SOCKET=$far post far.bin
    assert_refused 401 'a key that the server lacks'

    start_second '[cluster twin]' '[cluster far]' " munge_socket = $far"
    export SITEPROF_URL=$SECOND_URL
    upload program=here
    upload cluster=twin
    post far.bin
    assert_refused 403 "names the cluster 'far'"
    MUNGE_SOCKET=$far post upload.bin
    assert_refused 403 "names the cluster 'twin'"
    MUNGE_SOCKET=$far post far.bin
    assert_status 200

    MUNGE_SOCKET=$far get /api/v1/jobs
    assert_answer '[.rows[].cluster]' '["far"]'
    get "/api/v1/jobs/$JOB?cluster=far"
    assert_answer '[.runs[].program]' '["afar"]'
    get "/api/v1/jobs/$JOB?cluster=$CLUSTER"
    assert_answer '[.runs[].program]' '["here"]'
}

@test "a staff member's uid makes nobody staff under another cluster's key" {
    require_root
    local far=$PWD/far.socket
    start_munged far
    start_second 'staff = daemon' '[cluster far]' " munge_socket = $far"
    export SITEPROF_URL=$SECOND_URL
    MUNGE_SOCKET=$far upload cluster=far job_id=1 uid=1001
    MUNGE_SOCKET=$far upload cluster=far job_id=2 uid="$(id -u daemon)"
    AS=daemon MUNGE_SOCKET=$far get /api/v1/jobs
    assert_listed '[2]'
    AS=daemon get /api/v1/jobs
    assert_listed '[1,2]'
}

@test "a link to one job does not open another user's that gets its number after a restore" {
    local token
    upload uid="$EUID"
    sql "UPDATE store.jobs SET account = 'ocean'"
    start_second 'link_access = job' "managers = ocean:$EUID"
    export SITEPROF_URL=$SECOND_URL
    get "/api/v1/jobs/$JOB"
    token=$(link_token)
    get_by_link "$token" /api/v1/jobs
    assert_listed "[$JOB]"
    sql 'UPDATE store.jobs SET uid = uid + 1'
    get_by_link "$token" /api/v1/jobs
    assert_listed '[]'
}

@test "the pages need no credential, and nothing outside their folder is served" {
    local target
    for target in / /jobs/123_4 /static/index.html; do
        request "$target"
        assert_status 200
        sed 's|"\.\./static/|"static/|' answer | cmp - "$BUILD/share/siteprof/web/index.html"
        assert_contains "$(cat headers)" "Content-Security-Policy: default-src 'none'"
    done
    for target in ../../../bin/siteprofd %2e%2e/%2e%2e/%2e%2e/bin/siteprofd "$BUILD/bin/siteprofd" ''; do
        request "/static/$target"
        assert_status 404
    done
}
