# The sandbox's PostgreSQL. It listens on no TCP port, and trusts whoever reaches its socket, whose
# folder admits only the server's user and root.
# shellcheck shell=bash

readonly DATABASE_NAME=siteprof
readonly DATABASE_ROLE=siteprof
readonly DATABASE_PORT=5432 # only names the socket

# Debian keeps the server's programs off the PATH. Data that exists decides the version.
postgres_bindir() {
    local version='*' initdb
    if [[ -f ${DIR-}/postgres/PG_VERSION ]]; then
        version=$(<"$DIR/postgres/PG_VERSION")
    fi
    initdb=$(compgen -G "/usr/lib/postgresql/$version/bin/initdb" | sort -V | tail -n 1) ||
        initdb=$(command -v initdb) || return 1
    dirname "$(readlink -f "$initdb")"
}

postgres_socket_dir() {
    echo "$RUN/postgres"
}

# postgres_connection [DATABASE]
postgres_connection() {
    echo "host=$(postgres_socket_dir) port=$DATABASE_PORT user=$DATABASE_ROLE" \
        "dbname=${1:-$DATABASE_NAME}"
}

# PostgreSQL refuses to run as root. Sets AS_SERVER to the words that go before its commands.
postgres_choose_user() {
    AS_SERVER=()
    if is_root; then
        id postgres &>/dev/null || die "as root, PostgreSQL needs the user 'postgres' to run as"
        AS_SERVER=(setpriv --reuid=postgres --regid="$(id -g postgres)" --clear-groups)
    fi
}

postgres_make_private_dir() {
    install -d -m 700 "$1"
    if is_root; then
        chown postgres: "$1"
    fi
}

# Where the server's user cannot reach DIR, as under /root, the data lodges in /var/tmp while the
# sandbox is up, with a link in its place.
postgres_lodge_data() {
    local lodging
    lodging=$(mktemp -d /var/tmp/siteprof-sandbox.XXXXXX)
    chmod 711 "$lodging"
    mv "$DIR/postgres" "$lodging/postgres"
    ln -s "$lodging/postgres" "$DIR/postgres"
}

postgres_bring_data_home() {
    local data
    data=$(readlink "$DIR/postgres") || return 0
    if is_own_temporary "${data%/postgres}"; then
        rm "$DIR/postgres"
        mv "$data" "$DIR/postgres"
        rmdir "${data%/postgres}"
    fi
}

# postgres_run STEP COMMAND...
postgres_run() {
    (cd / && clean_env "${@:2}") >>"$DIR/log/postgres.log" 2>&1 ||
        process_fail postgres "failed to $1"
}

postgres_start() {
    local bin data
    bin=$(postgres_bindir) || die "the PostgreSQL version that wrote $DIR/postgres is not installed"
    postgres_choose_user
    postgres_make_private_dir "$(postgres_socket_dir)"
    postgres_make_private_dir "$DIR/postgres"
    "${AS_SERVER[@]}" test -w "$DIR/postgres" || postgres_lodge_data
    data=$(readlink -f "$DIR/postgres")

    if [[ ! -f $data/PG_VERSION ]]; then
        postgres_run "create its files" "${AS_SERVER[@]}" "$bin/initdb" --pgdata="$data" \
            --username="$DATABASE_ROLE" --auth-local=trust --auth-host=reject \
            --encoding=UTF8 --no-locale --no-sync --no-instructions
    fi
    process_start postgres "${AS_SERVER[@]}" "$bin/postgres" -D "$data" -p "$DATABASE_PORT" \
        -c listen_addresses= -c unix_socket_directories="$(postgres_socket_dir)"
    process_await postgres clean_env "$bin/pg_isready" -d "$(postgres_connection postgres)"
    if ! clean_env "$bin/psql" -X -d "$(postgres_connection)" -c '' &>/dev/null; then
        postgres_run "create the database" "$bin/createdb" \
            --maintenance-db="$(postgres_connection postgres)" "$DATABASE_NAME"
    fi
}

postgres_stop() {
    process_stop postgres INT # the fast shutdown, which does not wait for clients
    postgres_bring_data_home
}
