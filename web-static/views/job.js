// A job's page. It asks for the report while the code that shows it is still on its way.
import { Lazy } from "../components/lazy.js";
import { useApi } from "../lib/api.js";
import { html } from "../lib/html.js";
import { currentQuery } from "../lib/routes.js";
import { JOB_PARAMETERS } from "./job/links.js";

const load = async () => (await import("./job/report.js")).JobAnswer;

/** @param {import("../lib/api.js").Answer<import("../lib/types.js").Report>} answer */
function isEarly({ data, failure }) {
  return failure?.status === 404 || (data?.runs.length === 0 && data.job.state === "RUNNING");
}

/** @param {{jobId: string}} props */
export function JobView({ jobId }) {
  const answer = useApi(`jobs/${jobId}`, currentQuery(JOB_PARAMETERS), isEarly);
  return html`<${Lazy} load=${load} props=${{ jobId, ...answer }} />`;
}
