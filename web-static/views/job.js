// A job's page, or an array's. It asks for the report while the code that shows it is on its way.
import { Lazy } from "../components/lazy.js";
import { Unanswered } from "../components/notice.js";
import { useApi } from "../lib/api.js";
import { html } from "../lib/html.js";
import { currentQuery } from "../lib/routes.js";
import { JOB_PARAMETERS } from "./job/links.js";

/** @typedef {import("../lib/api.js").Answer<import("../lib/types.js").Report>} ReportAnswer */

const loadJob = async () => (await import("./job/report.js")).JobAnswer;
const loadArray = async () => (await import("./job/array.js")).ArrayReport;

/** @param {import("../lib/api.js").Answer<unknown>} answer */
function isMissing({ failure }) {
  return failure?.status === 404;
}

/** @param {ReportAnswer} answer */
function isEarly({ data, failure }) {
  return isMissing({ failure }) || (data?.runs.length === 0 && data.job.state === "RUNNING");
}

/**
 * As in `siteprof report`, an array's id alone means the array. The task that has this id too
 * starts last, and so may have no profile yet.
 * @param {string} jobId
 * @param {ReportAnswer} answer
 */
function mayMeanArray(jobId, answer) {
  const narrowed = Object.values(currentQuery(["stored_id", "restart", "step", "run", "view"]));
  const hasArraysId = String(answer.data?.job.array_job_id) === jobId;
  return /^\d+$/.test(jobId) && !narrowed.some(Boolean) && (hasArraysId || isMissing(answer));
}

/** @param {{jobId: string}} props */
export function JobView({ jobId }) {
  const answer = useApi(`jobs/${jobId}`, currentQuery(JOB_PARAMETERS), isEarly);
  const path = mayMeanArray(jobId, answer) ? `arrays/${jobId}` : null;
  const array = useApi(path, currentQuery(["cluster"]), isMissing);
  if (!path || isMissing(array)) {
    return html`<${Lazy} load=${loadJob} props=${{ jobId, ...answer }} />`;
  }
  return array.data
    ? html`<${Lazy} load=${loadArray} props=${{ array: array.data }} />`
    : html`<${Unanswered} failure=${array.failure} />`;
}
