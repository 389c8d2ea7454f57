// In a file that `siteprof report --html` wrote, the API's answers come with the page.

/**
 * @typedef {object} Saved
 * @property {import("./types.js").Report} report
 * @property {Record<string, object>} trees by "RUN STACKS THREADS"
 * @property {string | null} trees_missing why there are none
 */

const holder = document.getElementById("saved-answers");

/** @type {Saved | null} */
export const SAVED = holder && JSON.parse(holder.textContent ?? "");

/**
 * @param {string} path
 * @param {import("./routes.js").Query} query
 * @returns {import("./api.js").Answer<any>}
 */
export function savedAnswer(path, { run, stacks, threads, metric, rank }) {
  const wanted = path.startsWith("trees/") && (rank ?? null) === null;
  const data = wanted && SAVED?.trees[`${run} ${stacks} ${metric ?? threads}`];
  const message = SAVED?.trees_missing ?? "this file does not hold it; the job's own page does";
  return data ? { data } : { failure: { status: 404, message } };
}
