// A job's report: what it was, what is missing from its profile, and one of its runs.
import { Tabs } from "../../components/controls.js";
import { StateBadge } from "../../components/facts.js";
import { Lazy } from "../../components/lazy.js";
import { Notice, Unanswered } from "../../components/notice.js";
import { coreTime, dateTime, duration, jobLabel, plural, userLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, siteUrl, useTitle } from "../../lib/routes.js";
import { SAVED } from "../../lib/saved.js";
import { Gaps } from "./gaps.js";
import { viewUrl } from "./links.js";
import { RunList } from "./run-list.js";
import { TABS } from "./tabs.js";
import { Verdict } from "./verdict.js";
import { WholeJob } from "./whole-job.js";

/** @typedef {import("../../lib/types.js").Report} Report */

/** @param {{job: import("../../lib/types.js").Job}} props */
function JobHeader({ job }) {
  const details = [
    job.step !== null && `step ${job.step} only`,
    job.cluster ? `${userLabel(job)} on ${job.cluster}` : userLabel(job),
    job.account && `account ${job.account}`,
    dateTime(job.start),
    `${duration(job.elapsed_s)} on ${plural(job.nodes, "node")}`,
    coreTime(job.cpu_s),
    job.state !== "RUNNING" && job.ending?.text,
  ];
  const { run } = currentQuery(["run"]);
  const comparison = siteUrl("compare", { b: jobLabel(job), stored_b: job.stored_id, run_b: run });
  return html`
    <header class="title">
      <h1>${jobTitle(job)} <bdi class="job-name">${job.name}</bdi></h1>
      <${StateBadge} state=${job.state} />
      ${!SAVED && html`<a class="beside-title" href=${comparison}>Compare with another job</a>`}
      <ul class="details">${details.filter(Boolean).map((text) => html`<li>${text}</li>`)}</ul>
    </header>`;
}

/** @param {import("../../lib/types.js").Job} job */
function jobTitle(job) {
  return job.id === null ? "Profile" : `Job ${jobLabel(job)}`;
}

/** @param {{report: Report}} props */
function Runs({ report }) {
  const asked = currentQuery(["run", "view"]);
  const run = report.runs[Number(asked.run) - 1] ?? report.runs[0];
  if (!run) {
    return html`
      <${Notice} title="No program was profiled">
        <p>Only shells, launchers and commands too short to sample have been seen in this job.</p>
      <//>`;
  }
  const number = report.runs.indexOf(run) + 1;
  const tabs = TABS.filter((tab) => tab.suits?.(run) ?? true);
  const open = tabs.find(({ id }) => id === asked.view) ?? tabs[0];
  const links = tabs.map((tab) => ({
    label: tab.label, href: viewUrl({ view: tab.id }), current: tab === open,
  }));
  return html`
    <${Verdict} run=${run} overheadSeconds=${report.quality.overhead_cpu_s} />
    ${report.runs.length > 1 && html`<${RunList} report=${report} current=${run} />`}
    <${Tabs} label="Views of this run" tabs=${links} />
    <div class="panel">
      <${Lazy} key="${number} ${open.id}" load=${open.load} props=${{ report, run, number }} />
    </div>`;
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

/** @param {{report: Report}} props */
export function JobReport({ report }) {
  useTitle(jobTitle(report.job));
  return html`
    <${JobHeader} job=${report.job} />
    <${Gaps} report=${report} live=${!SAVED} />
    <${WholeJob} report=${report} />
    <${Runs} report=${report} />`;
}

/** @param {{jobId: string} & import("../../lib/api.js").Answer<Report>} props */
export function JobAnswer({ jobId, data, failure }) {
  if (failure?.status === 404 && !currentQuery(["step"]).step) {
    return html`<${NoSuchJob} jobId=${jobId} />`;
  }
  return data ? html`<${JobReport} report=${data} />` : html`<${Unanswered} failure=${failure} />`;
}
