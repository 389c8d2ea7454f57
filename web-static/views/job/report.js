// A job's report: what it was, what is missing from its profile, and one of its runs.
import { Tabs } from "../../components/controls.js";
import { StateBadge } from "../../components/facts.js";
import { Lazy } from "../../components/lazy.js";
import { Notice, Unanswered } from "../../components/notice.js";
import { coreTime, dateTime, duration, jobLabel, plural, userLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, siteUrl, useTitle } from "../../lib/routes.js";
import { SAVED } from "../../lib/saved.js";
import { useChosenRun } from "./choice.js";
import { Gaps } from "./gaps.js";
import { JobGpus } from "./job-gpus.js";
import { viewUrl } from "./links.js";
import { RoutineNotes } from "./notes.js";
import { RunList } from "./run-list.js";
import { TABS } from "./tabs.js";
import { Trouble } from "./trouble.js";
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
    !SAVED && job.array_job_id !== null && html`
      <a href=${siteUrl(`jobs/${job.array_job_id}`, { cluster: job.cluster })}>All tasks</a>`,
  ];
  const { run } = currentQuery(["run"]);
  const comparison = siteUrl("compare", { b: jobLabel(job), stored_b: job.stored_id, run_b: run });
  return html`
    <header class="title">
      <h1>${jobTitle(job)} <bdi class="job-name">${job.name}</bdi></h1>
      <${StateBadge} state=${job.state} programFailed=${job.worst_run ?? job.failure} />
      ${!SAVED && html`<a class="beside-title" href=${comparison}>Compare with another job</a>`}
      <ul class="details">${details.filter(Boolean).map((text) => html`<li>${text}</li>`)}</ul>
    </header>`;
}

/** @param {import("../../lib/types.js").Job} job */
function jobTitle(job) {
  return job.id === null ? "Profile" : `Job ${jobLabel(job)}`;
}

/** @param {Report} report */
function NoRuns({ job, complete, not_sampled: skipped }) {
  if (job.state === "RUNNING" || !complete) {
    return html`
      <${Notice} title="No program has reported yet">
        <p>A step sends its first profile some minutes after it starts, or when it ends.</p>
      <//>`;
  }
  return html`
    <${Notice} title="No program was profiled">
      <p>
        ${skipped.length > 0
          ? "No program that could be sampled ran for long enough."
          : "Only shells, launchers and commands too short to sample have been seen in this job."}
      </p>
    <//>`;
}

/** @param {{report: Report}} props */
function Runs({ report }) {
  const asked = currentQuery(["view"]);
  const { run, missed } = useChosenRun(report);
  if (!run) {
    return html`<${NoRuns} ...${report} />`;
  }
  const tabs = TABS.filter((tab) => tab.suits?.(run) ?? true);
  const open = tabs.find(({ id }) => id === asked.view) ?? tabs[0];
  const links = tabs.map((tab) => ({
    label: tab.label, href: viewUrl({ view: tab.id }), current: tab === open,
  }));
  return html`
    ${missed && html`
      <${Notice} tone="warning" title="The job has no run as the address names it">
        <p>It may have become part of another run. This is run ${run.number}.</p>
      <//>`}
    ${report.runs.length > 1 && html`<${RunList} report=${report} current=${run} />`}
    <${Verdict} run=${run} />
    <${Tabs} label="Views of this run" tabs=${links} />
    <div class="panel">
      <${Lazy} key="${run.id} ${open.id}" load=${open.load} props=${{ report, run }} />
    </div>`;
}

/** @param {{jobId: string}} props */
function NoSuchJob({ jobId }) {
  return html`
    <${Notice} title="No profile of job ${jobId} is here for you">
      <p>
        A job sends its first one some minutes after it starts, and this page then shows it. Or the
        job is someone else's, or ran without <code>--profile=lite</code>.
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
    <${Trouble} report=${report} />
    <${WholeJob} report=${report} />
    <${JobGpus} report=${report} />
    <${Runs} report=${report} />
    <${RoutineNotes} title="More of the job" notes=${report.notes} />`;
}

/** @param {{jobId: string} & import("../../lib/api.js").Answer<Report>} props */
export function JobAnswer({ jobId, data, failure }) {
  if (failure?.status === 404 && !currentQuery(["step"]).step) {
    return html`<${NoSuchJob} jobId=${jobId} />`;
  }
  return data ? html`<${JobReport} report=${data} />` : html`<${Unanswered} failure=${failure} />`;
}
