#!/usr/bin/env bats
# The oldest PostgreSQL that siteprofd takes, and the one before it.
# tests/run: waits, 10 s

load doctor
load ../../support/conda

setup() {
    cd "$(make_shared_dir)" || return
    export SITEPROF_CONF=$PWD/siteprof.conf
    printf '%s\n' '[site]' 'cluster = alpha' 'url = http://127.0.0.1:1' "server_user = $EUID" \
        '[server]' "database = host=$PWD user=siteprof dbname=postgres" >"$SITEPROF_CONF"
    # shellcheck disable=SC2034
    DOCTOR=(siteprofd doctor)
}

teardown() {
    [[ ! -e data/postmaster.pid ]] || as_postgres pg_ctl stop --pgdata=data --mode=immediate
}

as_postgres() {
    if ((EUID == 0)); then
        as_user postgres "$PG_BIN/$1" "${@:2}"
    else
        "$PG_BIN/$1" "${@:2}"
    fi
}

start_release() {
    require_conda "postgresql-$1" "postgresql=$1"
    PG_BIN=$CONDA_CACHE/postgresql-$1/bin
    as_postgres initdb --pgdata=data --username=siteprof --encoding=UTF8 --no-locale --no-sync
    as_postgres pg_ctl start --pgdata=data --log=log --options="-h '' -k $PWD -F" 3>&-
}

@test "PostgreSQL 13 is refused by name, by the migration, the daemon and the doctor" {
    local command refusal="runs on PostgreSQL 13, and siteprofd needs 14 or later"
    start_release 13
    for command in migrate serve; do
        run -1 timeout 30 siteprofd "$command"
        assert_contains "$output" "$refusal"
    done
    assert_diagnosis FAIL database "$refusal" "dnf module enable postgresql"
}

@test "PostgreSQL 14 takes the schema and its functions" {
    long_form
    start_release 14
    siteprofd migrate
    assert_diagnosis ok schema version
    assert_diagnosis ok database "on PostgreSQL 14"
}
