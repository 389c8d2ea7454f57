#!/usr/bin/env bats
# `siteprofd doctor`: each failure is brought about, and must be named with its cure.

load doctor

setup_file() { sandbox_up; }
teardown_file() { sandbox_down; }

setup() {
    copy_config
    DOCTOR=(siteprof doctor --server)
}

# use_database WORDS   The sandbox's connection string, with these after it.
use_database() {
    set_key server database "host=$PGHOST port=$PGPORT user=$PGUSER dbname=$PGDATABASE $1"
}

@test "a sound server passes every check that its help names" {
    run -0 siteprofd doctor --config "$SITEPROF_CONF"
    assert_equal "$(awk '$1 == "ok" { print $2 }' <<<"$output" | xargs)" \
        "$(siteprofd doctor --help | awk '/^Checks:/, /^$/ { if (/^  /) print $1 }' | xargs)"
    run -2 "${DOCTOR[@]}" spool
    assert_contains "$output" "unknown check 'spool'"
}

@test "config: no cluster" {
    sed -i '/^cluster/d' siteprof.conf
    assert_diagnosis FAIL config "names no cluster" "under [site]"
}

@test "user: not server_user" {
    set_key site server_user 54321
    assert_diagnosis FAIL user "server_user is 54321" runuser
    assert_diagnosis skip database "needs user"
}

@test "munge: a further cluster's munged is away" {
    printf '[cluster beta]\nmunge_socket = %s\n' "$PWD/absent" >>siteprof.conf
    assert_diagnosis FAIL munge "beta: cannot get a MUNGE credential" "start munged"
}

@test "database: away, or never made" {
    use_database "host=$PWD"
    assert_diagnosis FAIL database "cannot connect" "start PostgreSQL"
    assert_diagnosis skip schema "needs database"
    use_database dbname=absent
    assert_diagnosis FAIL database '"absent" does not exist' createdb
}

@test "schema: too old, or too new" {
    sql 'CREATE DATABASE other'
    use_database dbname=other
    assert_diagnosis FAIL schema "the database has schema 0" "siteprofd migrate"
    assert_diagnosis skip settings "needs schema"
    siteprofd migrate
    sql "INSERT INTO store.migrations (version, name) VALUES (999, 'later')" --dbname=other
    assert_diagnosis FAIL schema "the database has schema 999" "newest release"
}

@test "clock: an hour ahead of the database" {
    sql "CREATE SCHEMA slow;
         CREATE FUNCTION slow.clock_timestamp() RETURNS timestamptz
             RETURN pg_catalog.clock_timestamp() - interval '1 hour'"
    use_database "options='-c search_path=slow,pg_catalog'"
    assert_diagnosis FAIL clock "s ahead of the database's" NTP
}

@test "settings: a key for links that all can read" {
    install -m 644 "$SANDBOX/link-secret" secret
    set_key server link_secret_file "$PWD/secret"
    assert_diagnosis FAIL settings "chmod 600" "$SITEPROF_CONF"
}

@test "daemon: stopped" {
    stop_siteprofd
    assert_diagnosis FAIL daemon "cannot reach $SITEPROF_URL" "systemctl start siteprofd"
    start_siteprofd
}

@test "slurm: squeue does not work, or is not to be asked" {
    echo Nonsense=1 >slurm.conf
    set_key server slurm_conf "$PWD/slurm.conf"
    assert_diagnosis warn slurm "sandbox: squeue" "ask_slurm = no"
    set_key server ask_slurm no
    assert_diagnosis skip slurm "turned off"
}

@test "slurm: coordinators are trusted, and sacctmgr names none" {
    set_key server trust_coordinators yes
    assert_diagnosis warn slurm "sandbox: sacctmgr failed" "make server_user a Slurm operator"
}
