// Addresses within a job's page, and its questions to the API.
import { useApi } from "../../lib/api.js";
import { jobLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith } from "../../lib/routes.js";
import { SAVED } from "../../lib/saved.js";

/**
 * What every tab is given.
 * @typedef {object} Shown
 * @property {import("../../lib/types.js").Report} report
 * @property {import("../../lib/types.js").Run} run
 */

export const JOB_PARAMETERS = ["stored_id", "cluster", "restart", "step"];

/**
 * The address of another view of the same job and run, without what was chosen in this one.
 * @param {import("../../lib/routes.js").Query} query
 */
export function viewUrl(query) {
  const cleared = [...new URLSearchParams(location.search).keys()].map((name) => [name, null]);
  const kept = currentQuery([...JOB_PARAMETERS, "run"]);
  return hereWith({ ...Object.fromEntries(cleared), ...kept, ...query });
}

/**
 * @param {import("../../lib/types.js").Run | undefined} run
 * @param {string} [view]
 */
export function runLink(run, view) {
  return run && html`
    <a href=${viewUrl({ run: run.id, view })}>Run ${run.number}, <bdi>${run.program}</bdi></a>`;
}

/** @param {number} rank */
export function rankLink(rank) {
  return html`<a href=${viewUrl({ view: "ranks", rank })}>${rank}</a>`;
}

/**
 * Whether no more runs can come. Between two steps a running job is complete too.
 * @param {import("../../lib/types.js").Report} report
 */
export function isFinal({ complete, job }) {
  return complete && job.state !== "RUNNING";
}

/**
 * A run's number may change until its report is final. Its id does not, but costs a look-up.
 * @param {Shown} shown
 */
export function lastingName({ report, run }) {
  return isFinal(report) ? run.number : run.id;
}

/**
 * Names the very job and run on the page, even if Slurm has used the id again since.
 * @param {Shown} shown
 */
export function runQuery(shown) {
  const { stored_id, step } = shown.report.job;
  return { stored_id, step, run: SAVED ? shown.run.number : lastingName(shown) };
}

/**
 * @param {string | null} route with null nothing is asked
 * @param {Shown} shown
 * @param {import("../../lib/routes.js").Query} query
 * @returns {import("../../lib/api.js").Answer<any>}
 */
export function useRunApi(route, shown, query) {
  const path = route && `${route}/${jobLabel(shown.report.job)}`;
  const answer = useApi(path, { ...runQuery(shown), ...query });
  if (answer.data && Math.abs(answer.data.start - (shown.run.start ?? 0)) > 0.001) {
    const message = "more of the job has arrived since this page was loaded: reload it";
    return { failure: { status: 409, message } };
  }
  return answer;
}
