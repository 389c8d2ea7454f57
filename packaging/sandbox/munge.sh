# The sandbox's own MUNGE daemon and key.
# shellcheck shell=bash

munge_socket() {
    echo "$RUN/munge.socket"
}

munge_start() {
    local key=$DIR/munge/key
    install -d -m 700 "$DIR/munge"
    ensure_secret "$key"
    # Without --force, munged refuses folders under /tmp or a home.
    process_start munged munged --foreground --force --socket="$(munge_socket)" \
        --key-file="$key" --seed-file="$DIR/munge/seed" --pid-file="$RUN/munged.pid"
    process_await munged munge --no-input --socket="$(munge_socket)"
}

munge_stop() {
    process_stop munged
}
