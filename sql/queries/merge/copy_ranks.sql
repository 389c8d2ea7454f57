COPY store.rank_profiles (
    stored_id, filed_on, run, rank, node, threads,
    elapsed_s, compute_s, mpi_s, io_s, idle_s, core_wait_s, blocked_s,
    cpu_s, user_s, system_s, peak_rss_kib
) FROM STDIN (FORMAT binary)
