// What each question must answer, counted from reports alone. A recount gives, for the key of each
// row, the figures that the row must have.

const HOUR_S = 3600;
const UNUSED = ["idle-cores", "idle-nodes", "serial-step"];

function sum(items, figureOf) {
  return items.reduce((total, item) => total + (figureOf(item) ?? 0), 0);
}

function hours(items, secondsOf) {
  return sum(items, secondsOf) / HOUR_S;
}

function countJobs(items) {
  return new Set(items.map(({ job }) => job.id)).size;
}

function byKey(items, keyOf, figuresOf) {
  const keys = [...new Set(items.map(keyOf))];
  return new Map(keys.map((key) => [key, figuresOf(items.filter((item) => keyOf(item) === key))]));
}

/** Each element of a list that runs have, with its run and its job. */
function elements(runs, listOf) {
  return runs.flatMap((run) => listOf(run).map((element) => ({ ...element, run, job: run.job })));
}

function heldSeconds(run) {
  return Math.max(run.cpu_s, run.ranks_reported * run.time_s);
}

function largestSaving(run) {
  return Math.max(0, ...run.findings.map((finding) => finding.saving_core_s ?? 0));
}

function lostSeconds(run) {
  const found = run.findings.some(({ id }) => id === "rank-imbalance" || id === "slow-node");
  const clear = !run.forked && run.imbalance_s > Math.max(0.1, 2 * run.noise_s);
  return found || clear ? run.imbalance_s * sum(run.rank_rows, (rank) => rank.threads) : 0;
}

function totals(runs) {
  const shares = ["compute_pct", "mpi_pct", "io_pct", "idle_pct"].map((share) =>
    [share, sum(runs, (run) => run.shares[share] * heldSeconds(run)) / sum(runs, heldSeconds)]);
  const unused = elements(runs, (run) => run.findings).filter(({ id }) => UNUSED.includes(id));
  return {
    ...Object.fromEntries(shares), jobs: countJobs(runs), runs: runs.length,
    core_hours: hours(runs, (run) => run.cpu_s), held_core_hours: hours(runs, heldSeconds),
    imbalance_core_hours: hours(runs, lostSeconds), gain_core_hours: hours(runs, largestSaving),
    unused_core_hours: hours(unused, (finding) => finding.saving_core_s),
  };
}

/** Rows of CPU time, with their share of that of all runs. */
function cpuRows(runs, items, keyOf, secondsOf) {
  return byKey(items, keyOf, (own) => ({
    core_hours: hours(own, secondsOf), jobs: countJobs(own),
    share_pct: (100 * sum(own, secondsOf)) / sum(runs, (run) => run.cpu_s),
  }));
}

function quality(runs) {
  const samples = sum(runs, (run) => run.quality.samples);
  const cpuSeconds = sum(runs, (run) => run.cpu_s);
  const unnamed = elements(runs, (run) => run.functions)
    .filter(({ name }) => /^\[|\+0x/.test(name));
  return {
    jobs: countJobs(runs), samples, ranks: sum(runs, (run) => run.ranks),
    incomplete_jobs: countJobs(runs.filter((run) => !run.complete)),
    stacks_cut_pct: (100 * sum(runs, (run) => run.quality.stacks_cut)) / samples,
    unnamed_pct: (100 * sum(unnamed, (row) => row.all_threads_cpu_s)) / cpuSeconds,
    overhead_pct: sum(runs, (run) => run.overhead_pct * run.cpu_s) / cpuSeconds,
  };
}

function mpi(runs) {
  const calls = elements(runs, (run) => run.functions.filter(({ group }) => group === "MPI"));
  const held = (call) => (call.share_pct / 100) * heldSeconds(call.run);
  return byKey(calls, (call) => `${call.run.program} ${call.name}`, (own) => ({
    core_hours: hours(own, held), share_pct: (100 * sum(own, held)) / sum(runs, heldSeconds),
  }));
}

/** Of runs on two nodes, where each is the other's only peer. */
function nodes(runs) {
  const median = (ranks) =>
    ranks.map((rank) => rank.compute_s).sort((a, b) => a - b)[Math.ceil(ranks.length / 2) - 1];
  const compared = runs.filter((run) => run.uses_mpi && run.nodes === 2).flatMap((run) => {
    const halves = byKey(run.rank_rows, (rank) => rank.node, (ranks) => ranks);
    return [...halves].map(([node, own]) => {
      const peer = median(run.rank_rows.filter((rank) => rank.node !== node));
      return { node, peer, own: own.length * median(own), peers: own.length * peer };
    });
  });
  return byKey(compared.filter(({ peer }) => peer >= 1), ({ node }) => node, (all) => ({
    comparisons: all.length, ratio: sum(all, ({ own }) => own) / sum(all, ({ peers }) => peers),
  }));
}

function scaling(runs) {
  const workloadOf = (run) => `${run.program} ${run.workload} ${run.threads}`;
  const ended = runs.filter((run) => run.ending.text === "exit 0" && !run.forked && run.workload);
  const scaled = ended.filter((run) =>
    ended.some((other) => workloadOf(other) === workloadOf(run) && other.ranks !== run.ranks));
  return byKey(scaled, (run) => `${run.program} ${run.ranks}`, (own) => ({
    runs: own.length, elapsed_s: sum(own, (run) => run.elapsed_s) / own.length,
  }));
}

function libraries(runs, keyOf) {
  return cpuRows(runs, elements(runs, (run) => run.libraries), keyOf, (file) => file.cpu_s);
}

/** An interpreter counts with all the time of its runs. */
function packages(runs) {
  const used = elements(runs, ({ interpreter, packages: listed, cpu_s }) =>
    (interpreter ? [{ name: interpreter.language, cpu_s }, ...listed] : []));
  return cpuRows(runs, used, ({ name }) => name, (one) => one.cpu_s);
}

/** Programs with no floating-point code have no row. */
function vectors(runs) {
  const decoded = runs.filter((run) => run.vectors?.has_decoder);
  const floating = ({ vectors: v }) =>
    v.float_scalar_s + v.float_128_s + v.float_256_s + v.float_512_s > 0;
  const narrow = ({ vectors: v }) => v.float_scalar_s + (v.cpu_bits > 128 ? v.float_128_s : 0);
  const programs = new Set(decoded.filter(floating).map((run) => run.program));
  return byKey(decoded.filter((run) => programs.has(run.program)), (run) => run.program, (own) => ({
    narrow_core_hours: hours(own, narrow), core_hours: hours(own, (run) => run.vectors.cpu_s),
    jobs: countJobs(own),
  }));
}

/** `ask` is the command's words, and `keyOf` names a row of its answer. */
export const RECOUNTS = [
  { ask: "overview --by=all", keyOf: () => "", count: (runs) => byKey(runs, () => "", totals) },
  { ask: "quality --by=all", keyOf: () => "", count: (runs) => byKey(runs, () => "", quality) },
  {
    ask: "programs", keyOf: (row) => row.program,
    count: (runs) => byKey(runs, (run) => run.program, totals),
  },
  {
    ask: "hotspots", keyOf: (row) => `${row.function} ${row.library}`,
    count: (runs) => cpuRows(
      runs, elements(runs, (run) => run.functions.filter((row) => row.all_threads_cpu_s >= 0.0005)),
      (row) => `${row.name} ${row.library}`, (row) => row.all_threads_cpu_s),
  },
  {
    ask: "libraries", keyOf: (row) => row.library,
    count: (runs) => libraries(runs, (file) => file.name),
  },
  {
    ask: "usage --library=libc.so.6", keyOf: (row) => row.program,
    count: (runs) => byKey(
      elements(runs, (run) => run.libraries.filter(({ name }) => name === "libc.so.6")),
      (file) => file.run.program,
      (own) => ({ core_hours: hours(own, (file) => file.cpu_s), jobs: countJobs(own) })),
  },
  {
    ask: "imbalance --by=program", keyOf: (row) => row.program,
    count: (runs) => byKey(runs.filter(lostSeconds), (run) => run.program,
      (own) => ({ lost_core_hours: hours(own, lostSeconds), jobs: countJobs(own) })),
  },
  { ask: "mpi", keyOf: (row) => `${row.program} ${row.call}`, count: mpi, inParts: true },
  {
    ask: "advice", keyOf: (row) => `${row.program} ${row.finding}`,
    count: (runs) => byKey(elements(runs, (run) => run.findings),
      (finding) => `${finding.run.program} ${finding.id}`,
      (own) => ({
        gain_core_hours: hours(own, (finding) => finding.saving_core_s),
        core_hours: hours(own, (finding) => finding.run.cpu_s), jobs: countJobs(own),
      })),
  },
  {
    ask: "savings", keyOf: (row) => row.user_name,
    count: (runs) => byKey(runs, (run) => run.job.user,
      (own) => ({ gain_core_hours: hours(own, largestSaving), jobs: countJobs(own) })),
  },
  { ask: "packages --by=package", keyOf: (row) => row.package, count: packages },
  { ask: "vectors", keyOf: (row) => row.program, count: vectors },
  { ask: "nodes", keyOf: (row) => row.node, count: nodes },
  { ask: "scaling", keyOf: (row) => `${row.program} ${row.ranks}`, count: scaling },
];

/** The reports' runs, each with what it needs of its job. */
export function runsOf(reports) {
  return reports.flatMap(({ job, runs, complete, quality: { overhead_pct } }) =>
    runs.map((run) => ({ ...run, job, complete, overhead_pct })));
}
