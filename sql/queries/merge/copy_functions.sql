COPY store.function_profiles (
    stored_id, filed_on, run, place, function, library, function_group,
    self_min_s, self_mean_s, self_max_s, self_max_rank, total_min_s, total_mean_s, total_max_s,
    imbalance_s, imbalance_pct, noise_s, blocked_s, all_threads_cpu_s,
    self_by_rank_s, total_by_rank_s
) FROM STDIN (FORMAT binary)
