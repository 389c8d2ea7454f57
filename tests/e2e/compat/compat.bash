# Sets the stage for a frozen release's requests: `load compat`. See tests/fixtures/README.md.
# The requests name the files, variables and settings below, so those may only be added to.

COMPAT=$(dirname "${BASH_SOURCE[0]}")
source "$COMPAT/../server/server.bash"

export FROZEN=${FROZEN:-$ROOT/tests/fixtures/v0.2.0} PREFIX=$BUILD

# assert_answers NAME   This build answers as $FROZEN/answers/NAME.json.zst says.
assert_answers() {
    "$COMPAT/replay.py" check "$FROZEN/answers/$1.json.zst"
}

# Prints a file's length in four bytes, the lowest first, and then the file.
print_with_length() {
    local size shift_by
    size=$(stat --format=%s "$1")
    for shift_by in 0 8 16 24; do
        printf '%b' "\\0$(printf %o $((size >> shift_by & 255)))"
    done
    cat "$1"
}

# Makes the run folders, JOB.uploads for each spooled job, and a config with no server.
lay_out_frozen_files() {
    local file name
    cp -r "$FROZEN"/run/* "$FROZEN/every-key.conf" .
    for file in "$FROZEN"/spool/*/*; do
        name=${file##*/}
        print_with_length "$file" >>"${name%%.*}.uploads"
    done
    printf '[site]\ncluster = sandbox\n' >local.conf
    export SITEPROF_CONF=$PWD/local.conf
}

write_frozen_config() {
    local me
    me=$(id -un)
    cat >frozen.conf <<END
[site]
cluster = sandbox
url = $SITEPROF_URL
public_url = https://profile.example.org
server_user = $me
munge_socket = $MUNGE_SOCKET
[node]
runtime_dir = $PWD/runtime-%n
spool_dir = $PWD/spool/%n
[server]
listen = ${SITEPROF_URL#http://}
database = $(config_value database) dbname=$PGDATABASE
staff = $me
upload_users = $me
managers = ice:bin
proxy_socket = $PWD/proxy.socket
proxy_users = $me
proxy_user_header = X-Portal-User
link_secret_file = $(config_value link_secret_file)
login_lifetime_s = 7200
ask_slurm = no
[cluster simulated]
END
    export SITEPROF_CONF=$PWD/frozen.conf
}

# use_database NAME   Makes it, and points the commands at a daemon of its own that is yet to start.
use_database() {
    sql "CREATE DATABASE $1"
    export PGDATABASE=$1 SITEPROF_URL=http://127.0.0.3:${SITEPROF_URL##*:}
    write_frozen_config
}

# The frozen database lets this role read.
create_reader() {
    sql 'CREATE ROLE grafana LOGIN'
}

# as_reader COMMAND...   What it asks through psql, it asks as that role.
as_reader() {
    PGUSER=grafana "$@"
}

# The queues' times are pulled back, so that no test waits for them whatever the clock says.
# A psql before 15.14 does not know \restrict.
restore_frozen_database() {
    zstd --decompress --stdout "$FROZEN/database.sql.zst" | sed '/^\\\(un\)\?restrict /d' |
        psql --no-psqlrc --quiet --single-transaction --set=ON_ERROR_STOP=1 >/dev/null
    sql "UPDATE store.jobs SET merge_due = now() WHERE merge_due > now();
         UPDATE store.jobs SET changed_at = now() WHERE changed_at > now()"
}

has_no_backlog() {
    request /metrics
    [[ $HTTP_CODE == 200 ]] || return
    [[ $(grep -cE '^siteprofd_(jobs_to_merge|jobs_to_roll_up|series_to_examine) 0$' answer) == 3 ]]
}

await_backlog() {
    eventually 60 has_no_backlog || fail "$(cat frozen.log)"
}

# Sets TOKEN, a login of staff.
serve_database() {
    local link
    start_in_background frozen.log siteprofd serve
    await_backlog
    link=$(siteprof login)
    export TOKEN=${link##*=}
}

serve_upgraded_database() {
    use_database "$1"
    restore_frozen_database
    siteprofd migrate
    serve_database
}

# A flush sends the oldest file first, and a checkout does not keep their times.
# A snapshot would wait half a minute for its merge, unless somebody asks for its report.
flush_frozen_spool() {
    local job
    cp -r "$FROZEN/spool" .
    chmod -R go= spool
    touch --reference=frozen.conf spool/*/*
    siteprof flush --node n1
    SLURMD_NODENAME=n2 siteprof flush
    for job in $(find "$FROZEN/spool" -type f -printf '%f\n' | cut -d. -f1 | sort -nu); do
        get "/api/v1/jobs/$job"
    done
    await_backlog
}

merge_again() {
    sql 'UPDATE store.jobs SET changes = changes + 1, merge_due = now()
         WHERE stored_id IN (SELECT stored_id FROM store.uploads)'
    await_backlog
}

# The server files a job from the future under today, which would change the daily totals.
require_later_clock() {
    local newest_us
    newest_us=$(find "$FROZEN/spool" -type f -printf '%f\n' | cut -d. -f5 | sort -n | tail -n 1)
    (($(date +%s) > newest_us / 1000000)) || skip "this clock is before the frozen jobs' time"
}
