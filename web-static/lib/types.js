// The parts of the API's answers that the pages read. docs/json.md says what they mean.

/** @typedef {number | null} Figure null where it was not measured */

/** @typedef {Record<"min" | "mean" | "max" | "min_rank" | "max_rank", number>} Spread */

/** @typedef {{kind: string, code: Figure, text: string}} Ending */

/** @typedef {Record<"compute_pct" | "mpi_pct" | "io_pct" | "idle_pct", Figure>} Shares */

/** @typedef {{id: string, text: string, saving_s: Figure, saving_core_s: Figure}} Finding */

/**
 * @typedef {object} Job
 * @property {number} id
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
 */

/**
 * @typedef {object} Report
 * @property {Job} job
 * @property {boolean} complete
 * @property {Run[]} runs
 * @property {{count: number}} runs_omitted
 * @property {{name: string, nodes: number, nodes_reported: number}[]} steps
 * @property {{program: string, reason: string, processes: number}[]} not_sampled
 * @property {Record<"ranks_missing" | "profiles_unreadable" | "processes_lost", number>} quality
 */

export {};
