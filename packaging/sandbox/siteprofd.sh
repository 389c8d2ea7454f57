# The sandbox's siteprof.conf and its siteprofd.
# shellcheck shell=bash

siteprofd_url() {
    echo "http://127.0.0.1:${PORT[siteprofd]}"
}

siteprofd_configure() {
    local user
    user=$(id -un)
    ensure_secret "$DIR/link-secret"
    cat >"$DIR/siteprof.conf" <<END
# Written anew by every \`siteprof sandbox up\`.

[site]
cluster = $CLUSTER_NAME
url = $(siteprofd_url)
server_user = $user
munge_socket = $(munge_socket)

[node]
runtime_dir = $SHM/%n
spool_dir = $(plain_dir)/spool/%n

[server]
listen = 127.0.0.1:${PORT[siteprofd]}
database = $(postgres_connection)
staff = $user
upload_users = $user
link_access = user
link_secret_file = $(plain_dir)/link-secret
slurm_conf = $(slurm_conf)
END
}

siteprofd_start() {
    local run=(SITEPROF_CONF="$DIR/siteprof.conf" "$PREFIX/bin/siteprofd")
    clean_env "${run[@]}" migrate >>"$DIR/log/siteprofd.log" 2>&1 ||
        process_fail siteprofd "failed to migrate the database"
    process_start siteprofd "${run[@]}"
    process_await siteprofd clean_env curl --disable --fail --max-time 2 \
        "$(siteprofd_url)/api/v1/health"
}

siteprofd_stop() {
    process_stop siteprofd
}
