// A job's page: what it was, what is missing from its profile, and one of its runs.
import { useEffect } from "../vendor/hooks.js";
import { StateBadge } from "../components/facts.js";
import { Notice, Unanswered } from "../components/notice.js";
import { useApi } from "../lib/api.js";
import { coreTime, dateTime, duration, jobLabel, plural, userLabel } from "../lib/format.js";
import { html } from "../lib/html.js";
import { currentQuery, siteUrl, useQueryState } from "../lib/routes.js";
import { Gaps } from "./gaps.js";
import { RunList } from "./run-list.js";
import { RunView } from "./run.js";

/** @typedef {import("../lib/types.js").Report} Report */

/** @param {{job: import("../lib/types.js").Job}} props */
function JobHeader({ job }) {
  const details = [
    job.step !== null && `step ${job.step} only`,
    `${userLabel(job)} on ${job.cluster}`,
    dateTime(job.start),
    `${duration(job.elapsed_s)} on ${plural(job.nodes, "node")}`,
    coreTime(job.cpu_s),
    job.state !== "RUNNING" && job.ending?.text,
  ];
  return html`
    <header class="title">
      <h1>Job ${jobLabel(job)} <bdi class="job-name">${job.name}</bdi></h1>
      <${StateBadge} state=${job.state} />
      <ul class="details">${details.filter(Boolean).map((text) => html`<li>${text}</li>`)}</ul>
    </header>`;
}

/** @param {{report: Report}} props */
function Runs({ report }) {
  const [number, setNumber] = useQueryState("run", "1");
  const run = report.runs[Number(number) - 1] ?? report.runs[0];
  if (!run) {
    return html`
      <${Notice} title="No program was profiled">
        <p>Only shells, launchers and commands too short to sample have been seen in this job.</p>
      <//>`;
  }
  return html`
    ${report.runs.length > 1 && html`
      <${RunList} report=${report} current=${run} onChoose=${setNumber} />`}
    <${RunView} key=${number} run=${run} />`;
}

/** @param {{jobId: string}} props */
function NoSuchJob({ jobId }) {
  return html`
    <${Notice} tone="warning" title="There is no job ${jobId} that you may see">
      <p>
        It may belong to someone else, may have run without <code>--profile=lite</code>, or may
        not have sent its first profile yet.
      </p>
      <p><a href=${siteUrl("")}>See your jobs</a></p>
    <//>`;
}

/** @param {{jobId: string}} props */
export function JobView({ jobId }) {
  const query = currentQuery(["stored_id", "cluster", "restart", "step"]);
  /** @type {import("../lib/api.js").Answer<Report>} */
  const answer = useApi(`jobs/${jobId}`, query);
  useEffect(() => {
    document.title = `Job ${jobId} · siteprof`;
  }, [jobId]);

  if (answer.failure?.status === 404) {
    return html`<${NoSuchJob} jobId=${jobId} />`;
  }
  if (!answer.data) {
    return html`<${Unanswered} failure=${answer.failure} />`;
  }
  return html`
    <${JobHeader} job=${answer.data.job} />
    <${Gaps} report=${answer.data} />
    <${Runs} report=${answer.data} />`;
}
