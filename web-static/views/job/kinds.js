// How the kinds of run differ on the page: in what their rows are, and in whose time they show.

/** @typedef {import("../../lib/types.js").Run} Run */

/** @param {Run} run */
export function rowNoun({ kind, forked }) {
  if (kind === "tasks") {
    return "task";
  }
  return forked ? "worker" : "rank";
}

/**
 * Whether its ranks wait for each other, so that their balance matters.
 * @param {Run} run
 */
export function hasParallelRanks({ tasks, ranks_reported: ranks, forked }) {
  return (tasks?.ranks_each ?? 0) > 1 || (ranks > 1 && !forked);
}

/**
 * Whether most of its time is that of worker threads, for which the main threads waited.
 * @param {Run} run
 */
export function restsOnWorkers({ delegated_s: delegated = 0, time_s: time }) {
  return delegated > time / 2;
}
