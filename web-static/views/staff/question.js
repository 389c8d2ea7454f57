// Asks the questions of docs/questions.md under the address's filters, and frames their answers.
import { Unanswered } from "../../components/notice.js";
import { useApi } from "../../lib/api.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, siteUrl } from "../../lib/routes.js";
import { coreHours, day } from "./figures.js";

/** @typedef {import("../../lib/routes.js").Query} Query */

/**
 * @template Row
 * @typedef {object} Reply
 * @property {Row[]} rows
 * @property {number} jobs
 * @property {number | null} core_hours
 * @property {string | null} since
 * @property {string | null} until
 * @property {boolean} more
 */

/**
 * @template Row
 * @typedef {import("../../lib/api.js").Answer<Reply<Row>>} Answer
 */

export const FILTERS = ["since", "until", "cluster", "partition", "account", "user", "program"];
export const MOST_ROWS = 1000;
const FIRST_ROWS = 25;

/**
 * A staff view's address, under the open page's filters.
 * @param {string} view
 * @param {Query} [query]
 */
export function staffUrl(view, query = {}) {
  return siteUrl(`staff/${view}`, { ...currentQuery(FILTERS), ...query });
}

/**
 * @param {string | null} name with null nothing is asked
 * @param {Query} [query]
 * @returns {Answer<any>}
 */
export function useQuestion(name, query = {}) {
  const limit = currentQuery(["limit"]).limit ?? FIRST_ROWS;
  return useApi(name && `questions/${name}`, { ...currentQuery(FILTERS), limit, ...query });
}

/**
 * Says that there is none. Dates select regressions by when they began, so older ones may be open.
 * @param {string} kind such as "open regression"
 */
export function noRegression(kind) {
  const { since, until } = currentQuery(FILTERS);
  return since || until ? `No ${kind} began in these days.` : `These jobs have no ${kind}.`;
}

/** @param {{reply: Reply<unknown>}} props */
function Basis({ reply: { jobs, core_hours: hours, since, until, more } }) {
  const days = since === until ? `on ${day(since)}` : `from ${day(since)} to ${day(until)}`;
  const limit = Number(currentQuery(["limit"]).limit ?? FIRST_ROWS);
  return html`
    <p class="note quality">
      Based on ${plural(jobs, "job")} and ${coreHours(hours)} core-hours, ${days}.
      ${more && (limit < MOST_ROWS
        ? html`${" "}<a href=${hereWith({ limit: Math.min(4 * limit, MOST_ROWS) })}>Show more</a>`
        : ` Only ${count(MOST_ROWS)} rows are shown: narrow the filters for the rest.`)}
    </p>`;
}

function NoJobs() {
  if (Object.values(currentQuery(FILTERS)).some(Boolean)) {
    return html`<p class="empty">No job that you may see passes these filters.</p>`;
  }
  return html`
    <p class="empty">
      No profiled jobs yet. Submit one with <code>sbatch --profile=lite job.sh</code>; it counts
      here a few seconds after it ends.
    </p>`;
}

/**
 * Shows the rows, or why there are none, and what they rest on.
 * @template Row
 * @param {object} props
 * @param {Answer<Row>} props.answer
 * @param {unknown} props.none what it means that jobs were found, but no rows
 * @param {(rows: Row[]) => unknown} props.show
 */
export function Answered({ answer: { data, failure }, none, show }) {
  if (!data) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  if (data.jobs === 0 && data.rows.length === 0) {
    return html`<${NoJobs} />`;
  }
  return html`
    ${data.rows.length > 0 ? show(data.rows) : html`<p class="empty">${none}</p>`}
    ${data.jobs > 0 && html`<${Basis} reply=${data} />`}`;
}
