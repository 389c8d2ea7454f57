// The parts of the API's answers that the pages read. docs/json.md says what they mean.

/** @typedef {number | null} Figure null where it was not measured */

/** @typedef {Record<"min" | "mean" | "max" | "min_rank" | "max_rank", number>} Spread */

/** @typedef {{kind: string, code: Figure, text: string}} Ending */

/** @typedef {Record<"compute_pct" | "mpi_pct" | "io_pct" | "idle_pct", Figure>} Shares */

/** @typedef {{id: string, text: string, saving_s: Figure, saving_core_s: Figure}} Finding */

/**
 * @typedef {object} Job
 * @property {Figure} id
 * @property {number} [stored_id]
 * @property {string | null} [account]
 * @property {string} mode
 * @property {Figure} array_job_id
 * @property {Figure} array_task_id
 * @property {string} cluster
 * @property {string | null} name
 * @property {string | null} user
 * @property {number} uid
 * @property {string | number | null} step
 * @property {string} state
 * @property {Ending | null} ending
 * @property {Figure} start
 * @property {Figure} elapsed_s
 * @property {number} nodes
 * @property {Figure} cpu_s
 */

/**
 * What a row of the job list adds to a job. All but the first are null until its first merge.
 * @typedef {object} JobSummary
 * @property {number} stored_id
 * @property {string | null} state
 * @property {boolean | null} complete
 * @property {Figure} runs
 * @property {string | null} program
 * @property {string | null} verdict
 * @property {string | null} finding
 * @property {Shares | null} shares
 * @property {Figure} parallel_pct
 */

/** @typedef {Omit<Job, "state" | "step" | "ending"> & JobSummary} JobRow */

/**
 * @typedef {object} FunctionRow
 * @property {string} name
 * @property {string | null} library
 * @property {string} group
 * @property {Figure} share_pct
 * @property {Spread} self_s
 * @property {Spread} total_s
 * @property {Figure} imbalance_s
 * @property {Figure} imbalance_pct
 * @property {Figure} noise_s
 * @property {number[]} [self_by_rank_s]
 */

/**
 * @typedef {object} RankRow
 * @property {number} rank
 * @property {string} node
 * @property {Figure} compute_s
 * @property {Figure} mpi_s
 * @property {Figure} io_s
 * @property {Figure} idle_s
 * @property {Figure} core_wait_s
 * @property {Figure} peak_rss_kib
 * @property {Figure} [read_bytes]
 * @property {Figure} [written_bytes]
 * @property {string | null} [cpus]
 * @property {Counters | null} [counters]
 */

/** @typedef {Record<"imbalance_s" | "imbalance_pct" | "noise_s", Figure>} Imbalance */

/** @typedef {{events: Record<string, number>, ipc: Figure, gflops: Figure}} Counters */

/**
 * @typedef {{node: string} & Record<"ranks" | "cpus" | "peak_rss_kib" | "memory_limit_kib"
 *   | "limited_peak_kib", Figure>} NodeRow
 */

/**
 * @typedef {{thread: number, ranks: number, function: string | null, work_s: Spread}
 *   & Record<"spin_s" | "blocked_s" | "core_wait_s", Figure>} ThreadRow
 */

/**
 * @typedef {{name: string} & Record<"calls" | "total_s" | "self_s", Spread>
 *   & Record<"share_pct" | "imbalance_pct" | "other_threads_s", Figure>} NamedRegion
 */

/**
 * @typedef {{file: string | null, line: Figure, inlined: string | null, call_line: Figure}} Place
 */

/** @typedef {Place & {function: string, cpu_s: number, share_pct: Figure}} Line */

/**
 * @typedef {Place & {rank: number, node: string, ranks_crashed: number, ending: Ending,
 *   frames: string[]}} Crash
 */

/**
 * @typedef {{function: string | null}
 *   & Record<keyof Shares | "rss_kib" | "read_kib" | "written_kib", Spread | null>} Slice
 */

/** @typedef {{slice_s: number, slices: Slice[]}} Timeline */

/**
 * @typedef {object} MpiCall
 * @property {string} name
 * @property {Spread} time_s
 * @property {Spread | null} wait_s
 * @property {Spread} calls
 * @property {Spread | null} bytes
 * @property {Record<"min_bytes" | "max_bytes" | "messages", number>[]} sizes
 */

/**
 * @typedef {{cells: Record<"from" | "to" | "bytes" | "messages", number>[]}
 *   & Record<"ranks" | "ranks_per_bin" | "bins" | "pairs" | "bytes" | "messages"
 *   | "within_nodes_bytes" | "between_nodes_bytes" | "unplaced_bytes", number>} Matrix
 */

/**
 * @typedef {{not_counted: string | null, ranks_counted: number, calls: MpiCall[],
 *   matrix: Matrix | null}} MpiTraffic
 */

/**
 * @typedef {{path: string | null} & Record<"ranks" | "opens" | "writes" | "tiny_writes" | "time_s"
 *   | "read_bytes" | "written_bytes" | "read_rate" | "write_rate", Figure>} FileRow
 */

/**
 * @typedef {{verdict: string, runs: number, typical_s: number, change_pct: number,
 *   function: string | null, function_before_s: Figure, function_s: Figure}} History
 */

/**
 * @typedef {object} RunQuality
 * @property {number} samples
 * @property {number} samples_dropped
 * @property {number} stacks_cut
 * @property {number} threads_not_sampled
 * @property {Figure} rate_hz
 * @property {Figure} share_error_pct
 */

/**
 * @typedef {object} Run
 * @property {string} program
 * @property {string} command
 * @property {number} ranks
 * @property {number} ranks_reported
 * @property {number} nodes
 * @property {number} threads
 * @property {string | null} mpi
 * @property {Figure} start
 * @property {Figure} elapsed_s
 * @property {Figure} cpu_s
 * @property {Figure} allocated_core_s
 * @property {Ending | null} ending
 * @property {Shares | null} shares
 * @property {Spread | null} peak_rss_kib
 * @property {{load_balance_pct: Figure, parallel_pct: Figure} | null} efficiency
 * @property {Finding[]} findings
 * @property {FunctionRow[]} functions
 * @property {number} functions_omitted
 * @property {RankRow[]} rank_rows
 * @property {number} rank_rows_omitted
 * @property {RunQuality} quality
 * @property {boolean} forked
 * @property {boolean} uses_mpi
 * @property {string | null} verdict
 * @property {boolean} healthy
 * @property {string | null} gpu_library
 * @property {number} time_s
 * @property {Figure} core_wait_s
 * @property {Spread} useful_s
 * @property {{caller: string, callee: string, group: string, mean_s: number}[]} calls
 * @property {Line[]} lines
 * @property {ThreadRow[]} thread_rows
 * @property {(Imbalance & {function: string, mean_s: number, max_s: number})[]} regions
 * @property {Figure} other_threads_cpu_s
 * @property {Figure} spin_core_s
 * @property {Figure} serial_s
 * @property {NodeRow[]} node_rows
 * @property {NodeRow | null} largest_node
 * @property {Record<"read_bytes" | "written_bytes" | "calls" | "read_rate" | "write_rate",
 *   Figure>} io
 * @property {Figure} energy_j
 * @property {string | null} energy_of
 * @property {Counters | null} counters
 * @property {number} ranks_counted
 * @property {string | null} no_counters
 * @property {{depth: number, function: string, ranks: string, count: number}[]} stacks
 * @property {boolean} stacks_partial
 * @property {Crash | null} crash
 * @property {Timeline | null} timeline
 * @property {NamedRegion[]} [named_regions] this and those below are not in older reports
 * @property {number} [named_regions_omitted]
 * @property {Spread | null} [stopped_s]
 * @property {MpiTraffic | null} [mpi_traffic]
 * @property {{ranks_counted: number, files: FileRow[], other: FileRow | null} | null} [file_io]
 * @property {History | null} [history]
 */

/**
 * @typedef {object} Report
 * @property {Job} job
 * @property {boolean} complete
 * @property {Run[]} runs
 * @property {{count: number}} runs_omitted
 * @property {{name: string, nodes: number, nodes_reported: number}[]} steps
 * @property {{program: string, reason: string, processes: number}[]} not_sampled
 * @property {{problem: string | null} & Record<"ranks_missing" | "profiles_unreadable"
 *   | "profiles_failed" | "processes_lost", number> & {overhead_cpu_s: Figure}} quality
 */

export {};
