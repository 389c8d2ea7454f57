// Simulated reports, for what a two-node sandbox cannot make happen at will.

function spread(min, mean, max) {
  return { min, mean, max, min_rank: 1, max_rank: 0 };
}

export function simulatedFunction(name, mean, changes = {}) {
  return {
    name,
    library: "solver",
    group: "USER",
    share_pct: 10 * mean,
    self_s: spread(mean / 2, mean, 1.5 * mean),
    total_s: spread(mean / 2, mean, 1.5 * mean),
    imbalance_s: mean / 2,
    imbalance_pct: 66.7,
    noise_s: 0.1,
    ...changes,
  };
}

export function simulatedRank(rank, compute) {
  return {
    rank,
    node: `n${1 + Math.floor(rank / 128)}`,
    compute_s: compute,
    mpi_s: 10 - compute,
    io_s: 0,
    idle_s: 0,
    core_wait_s: 0,
    peak_rss_kib: 40_960,
  };
}

export function simulatedRun(changes = {}) {
  return {
    id: "r00000001",
    number: 1,
    outcome: "exit 0",
    program: "solver",
    command: "./solver input",
    ranks: 2,
    ranks_reported: 2,
    nodes: 1,
    threads: 1,
    mpi: "Open MPI",
    start: 1_700_000_000,
    elapsed_s: 10,
    cpu_s: 20,
    allocated_core_s: 20,
    ending: { kind: "exit", code: 0, text: "exit 0" },
    shares: { compute_pct: 60, mpi_pct: 40, io_pct: 0, idle_pct: 0 },
    peak_rss_kib: spread(40_960, 40_960, 40_960),
    efficiency: { load_balance_pct: 66.7, parallel_pct: 60 },
    findings: [],
    functions: [
      simulatedFunction("sweep", 5),
      simulatedFunction("MPI_Wait", 4, { group: "MPI", library: "libmpi.so.40" }),
      simulatedFunction("assemble", 1),
    ],
    functions_omitted: 0,
    rank_rows: [simulatedRank(0, 9), simulatedRank(1, 3)],
    rank_rows_omitted: 0,
    quality: {
      samples: 2000,
      samples_dropped: 0,
      stacks_cut: 0,
      threads_not_sampled: 0,
      rate_hz: 100,
      share_error_pct: 2.2,
    },
    ...changes,
  };
}

export function simulatedReport(changes = {}) {
  return {
    job: {
      id: 7,
      array_job_id: null,
      array_task_id: null,
      cluster: "simulated",
      name: "solver",
      user: "ada",
      uid: 1000,
      step: null,
      state: "COMPLETED",
      ending: { kind: "exit", code: 0, text: "exit 0" },
      start: 1_700_000_000,
      elapsed_s: 10,
      nodes: 1,
      cpu_s: 20,
    },
    complete: true,
    runs: [simulatedRun()],
    runs_omitted: { count: 0 },
    steps: [{ name: "0", nodes: 1, nodes_reported: 1 }],
    not_sampled: [],
    quality: { ranks_missing: 0, profiles_unreadable: 0, processes_lost: 0 },
    ...changes,
  };
}
