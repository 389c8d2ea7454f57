// Which of a job's runs its page shows.
import { useLayoutEffect } from "../../vendor/hooks.js";
import { changeQuery, currentQuery } from "../../lib/routes.js";
import { isFinal } from "./links.js";

/** @typedef {import("../../lib/types.js").Report} Report */
/** @typedef {import("../../lib/types.js").Run} Run */
/** @typedef {Record<string, string | null>} Hints */

/** What a link from the staff views was about, where it knows the job but not the run. */
const HINTS = ["program", "function", "library", "finding", "workload"];

/**
 * How much of that a run has; negative if none.
 * @param {Run} run
 * @param {Hints} hints
 */
function weightOf(run, { program, function: name, library, finding, workload }) {
  if ((program && run.program !== program) || (workload && run.workload !== workload)) {
    return -1;
  }
  if (name) {
    const rows = run.functions.filter(
      (row) => row.name === name && (!library || row.library === library));
    return Math.max(-1, ...rows.map((row) => row.all_threads_cpu_s + (row.blocked_s ?? 0)));
  }
  if (library) {
    return run.libraries?.find((row) => row.name === library)?.cpu_s ?? -1;
  }
  const advice = run.findings.find(({ id }) => id === finding);
  if (finding) {
    return advice ? (advice.saving_core_s ?? 0) : -1;
  }
  return run.cpu_s;
}

/**
 * @param {Report} report
 * @param {Hints} hints
 */
function likeliestRun({ job, runs }, hints) {
  const weights = Object.values(hints).some(Boolean) ? runs.map((run) => weightOf(run, hints)) : [];
  const most = Math.max(0, ...weights);
  return runs[weights.indexOf(most)] ?? runs[(job.troubled_run ?? job.worst_run ?? 1) - 1];
}

/**
 * The address names a run by its id or its number, or leaves the choice to the page. The choice is
 * then written there by id, so that the address keeps meaning that run while the job goes on.
 * @param {Report} report
 * @returns {{run: Run | undefined, missed: boolean}} missed if the address names none that it has
 */
export function useChosenRun(report) {
  const { run: asked, ...hints } = currentQuery(["run", ...HINTS]);
  const named = report.runs.find(({ id, number }) => asked === id || asked === String(number));
  const run = named ?? likeliestRun(report, hints);
  const missed = asked !== null && !named;
  const ambiguous = report.runs.length > 1 || !isFinal(report);
  useLayoutEffect(() => {
    if (run && ambiguous && !missed && asked !== run.id) {
      changeQuery({ run: run.id, ...Object.fromEntries(HINTS.map((name) => [name, null])) });
    }
  }, [asked, run?.id]);
  return { run, missed };
}
