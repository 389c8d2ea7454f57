# What `siteprof sandbox env` prints, for any POSIX shell.
# shellcheck shell=bash

quoted() {
    printf "'%s'" "${1//\'/\'\\\'\'}"
}

print_export() {
    echo "export $1=$(quoted "$2")"
}

# Both nodes are one machine: MPI must not take them for one node, nor bind the first rank of each
# to the same core.
exports_print_mpi() {
    print_export OMPI_MCA_btl self,tcp
    print_export OMPI_MCA_btl_tcp_if_include lo
    print_export OMPI_MCA_oob_tcp_if_include lo
    print_export OMPI_MCA_hwloc_base_binding_policy none
    print_export UCX_TLS self,sm
    if is_root; then
        print_export OMPI_ALLOW_RUN_AS_ROOT 1
        print_export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM 1
    fi
}

exports_print() {
    print_export SLURM_CONF "$(slurm_conf)"
    print_export SITEPROF_CONF "$DIR/siteprof.conf"
    print_export SITEPROF_URL "$(siteprofd_url)"
    print_export PGHOST "$(postgres_socket_dir)"
    print_export PGPORT "$DATABASE_PORT"
    print_export PGDATABASE "$DATABASE_NAME"
    print_export PGUSER "$DATABASE_ROLE"
    echo "export PATH=$(quoted "$PREFIX/bin"):\"\$PATH\""
    exports_print_mpi
}
