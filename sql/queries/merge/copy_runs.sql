COPY store.runs (
    stored_id, filed_on, run, program, command, mpi_library, cpu_model, uses_mpi, forked,
    ranks, ranks_reported, nodes, threads, started_at, samples,
    elapsed_s, cpu_s, allocated_core_s, time_s, compute_s, mpi_s, io_s, idle_s, core_wait_s,
    imbalance_s, imbalance_pct, noise_s, load_balance_pct, communication_pct, parallel_pct
) FROM STDIN (FORMAT binary)
