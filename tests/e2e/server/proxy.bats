#!/usr/bin/env bats
# The shipped examples for nginx, set up by the blocks of docs/access.md as they are printed, with
# /etc and /run in the test's folder. daemon owns job 3, and sys is staff.
# tests/run: waits, 10 s

load server

setup_file() { server_up; }
teardown_file() { sandbox_down; }

setup() {
    require_root
    server_setup
    upload job_id=3 uid="$(id -u daemon)" user=daemon
    upload job_id=4 uid="$(id -u nobody)" user=nobody
    mkdir siteprof nginx
    ADDRESS=127.0.0.3:${SITEPROF_URL##*:}
    openssl req -x509 -newkey ed25519 -nodes -days 1 -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.3 -keyout nginx/siteprof.key -out nginx/siteprof.crt 2>/dev/null
    printf '%s:{PLAIN}secret\n' daemon stranger >nginx/siteprof.passwords
    manual_block sh | sed 's/^chown siteprof/chown root/' | sh -e
}

teardown() { server_teardown; }

relocate() {
    sed "s|/etc/|$PWD/|g; s|/run/siteprofd|$PWD|; s|listen 443|listen $ADDRESS|"
}

# manual_block LANGUAGE
manual_block() {
    sed -n '/^### A proxy/,$p' "$ROOT/docs/access.md" | sed -n "/^\`\`\`$1/,/^\`\`\`$/p" |
        grep -v '^```' | relocate
}

# start_site EXAMPLE PREFIX [SED_SCRIPT]   The script edits nginx's config and siteprofd's alike.
start_site() {
    local settings
    mapfile -t settings < <(manual_block ini | sed "1d; ${3-}")
    start_second 'staff = sys' "${settings[@]}" '[site]' "ca_file = $PWD/nginx/siteprof.crt" \
        "public_url = https://$ADDRESS$2"
    sed "s|@HERE@|$PWD|g" "$BATS_TEST_DIRNAME/nginx.conf" >nginx.conf
    sed "${3-}" "$BUILD/share/siteprof/$1" | relocate >site.conf
    start_in_background nginx.log /usr/sbin/nginx -e stderr -c "$PWD/nginx.conf"
    export SITEPROF_URL=https://$ADDRESS$2 CURL_CA_BUNDLE=$PWD/nginx/siteprof.crt
    eventually 20 curl --disable --noproxy '*' --silent --output /dev/null "$SITEPROF_URL"
}

ask_doctor() {
    run siteprofd doctor --config second.conf proxy
}

assert_only_logins_get_in() {
    request /api/v1/jobs --header 'X-Remote-User: sys'
    assert_status 401
    request /api/v1/jobs --user sys:guess
    assert_status 401
    request /api/v1/jobs --header 'Authorization: Munge x' --header 'X-Remote-User: sys'
    assert_refused 401 'MUNGE credential is damaged'
    request /api/v1/jobs --user stranger:secret
    assert_refused 403 "logged in as 'stranger', who is no user of this cluster"
    request /api/v1/jobs --user daemon:secret --header 'X-Remote-User: sys' \
        --header 'X-Siteprof-Tokens: expired'
    assert_answer '[.rows[].id]' '[3]'
}

assert_nodes_and_commands_pass() {
    simulate job_id=5 uid="$(id -u daemon)" >body
    post body
    assert_answer .stored true
    SITEPROF_CONF=second.conf run -0 as_user daemon siteprof jobs --json
    assert_equal "$(jq -c '[.rows[].id] | sort' <<<"$output")" '[3,5]'
}

WITHOUT_SECRET='/^proxy_secret_file/d; s/.siteprof_secret://'

@test "behind nginx a browser is who logged in, and nodes and the CLI pass through" {
    start_site nginx.conf ''
    assert_only_logins_get_in
    ask_doctor
    assert_contains "$output" 'refuses a forged header and a wrong password'
    assert_nodes_and_commands_pass
}

@test "so it is under a sub-path" {
    start_site nginx-sub-path.conf /prof
    assert_only_logins_get_in
    ask_doctor
    assert_contains "$output" 'refuses a forged header and a wrong password'
    assert_nodes_and_commands_pass
}

@test "a proxy without a secret works, and the doctor warns of it" {
    start_site nginx.conf '' "$WITHOUT_SECRET"
    assert_only_logins_get_in
    ask_doctor
    assert_equal "$status" 0
    assert_contains "$output" 'set proxy_secret_file'
}

@test "a location that neither asks for a password nor sets the header opens nothing" {
    start_site nginx-sub-path.conf /prof '/auth_basic/d; /proxy_set_header/d'
    request /api/v1/jobs --header 'X-Remote-User: sys'
    assert_refused 403 'the proxy did not set it'
    request /api/v1/jobs --header "X-Remote-User: $(openssl rand -hex 32):sys"
    assert_refused 403 'the proxy did not set it'
}

@test "without a secret, the doctor finds such a location" {
    start_site nginx-sub-path.conf /prof "$WITHOUT_SECRET; /auth_basic/d; /proxy_set_header/d"
    ask_doctor
    assert_equal "$status" 1
    assert_contains "$output" '/prof lets anybody in with a forged header'
}

@test "the doctor finds a proxy that checks no password" {
    start_site nginx.conf '' '/auth_basic/d'
    ask_doctor
    assert_equal "$status" 1
    assert_contains "$output" 'lets anybody in with a wrong password'
}

@test "a secret that only the proxy has is named as the cause, and not shown" {
    start_site nginx.conf '' '/^proxy_secret_file/d'
    request /api/v1/jobs --user daemon:secret
    assert_refused 403 'has no proxy_secret_file'
    run -1 grep -F -f siteprof/proxy-secret answer
}

@test "a short secret is refused, with the cure" {
    echo short >siteprof/proxy-secret
    write_config "proxy_secret_file = $PWD/siteprof/proxy-secret"
    run -1 siteprofd --config second.conf
    assert_contains "$output" 'openssl rand -hex 32'
}
