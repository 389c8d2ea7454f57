// The jobs that the reader may see, newest first, a page at a time.
import { StateBadge } from "../components/facts.js";
import { Notice, Unanswered } from "../components/notice.js";
import { Table } from "../components/table.js";
import { useApi } from "../lib/api.js";
import { coreTime, count, dateTime, duration, jobLabel, userLabel } from "../lib/format.js";
import { html } from "../lib/html.js";
import { currentQuery, siteUrl } from "../lib/routes.js";

/** @typedef {import("../lib/types.js").JobRow} JobRow */
/** @typedef {import("../lib/routes.js").Query} Query */

const PAGE_ROWS = 50;

/** @param {JobRow} job */
function jobLink(job) {
  const label = jobLabel(job);
  return html`<a href=${siteUrl(`jobs/${label}`, { stored_id: job.stored_id })}>${label}</a>`;
}

/** @param {JobRow} job */
function nameCell({ name, program, runs }) {
  const others = runs !== null && runs > 1 && ` and ${count(runs - 1)} more`;
  return html`<bdi>${name}</bdi><span class="note"><bdi>${program}</bdi>${others}</span>`;
}

/** @param {JobRow} job */
function stateCell({ state, complete }) {
  if (state === null) {
    return html`<span class="note">arriving</span>`;
  }
  const partial = complete === false && state !== "RUNNING";
  return html`
    <${StateBadge} state=${state} /> ${partial && html`<span class="note">partial</span>`}`;
}

/** @type {import("../components/table.js").Column<JobRow>[]} */
const COLUMNS = [
  { id: "job", label: "Job", kind: "text", cell: jobLink },
  { id: "name", label: "Name and program", kind: "name", cell: nameCell },
  { id: "user", label: "User", kind: "text", cell: userLabel },
  { id: "cluster", label: "Cluster", kind: "text", cell: (job) => job.cluster },
  { id: "state", label: "State", kind: "text", cell: stateCell },
  { id: "start", label: "Started", kind: "number", cell: (job) => dateTime(job.start) },
  { id: "elapsed", label: "Elapsed", kind: "number", cell: (job) => duration(job.elapsed_s) },
  { id: "nodes", label: "Nodes", kind: "number", cell: (job) => count(job.nodes) },
  { id: "cpu", label: "CPU time", kind: "number", cell: (job) => coreTime(job.cpu_s) },
];

/** @param {{query: Query}} props */
function NoJobs({ query }) {
  if (Object.values(query).some(Boolean)) {
    return html`
      <${Notice} title="No job matches"><p><a href=${siteUrl("")}>See all jobs</a></p><//>`;
  }
  return html`
    <${Notice} title="No profiled jobs yet">
      <p>Submit one with <code>sbatch --profile=lite job.sh</code>, and it will appear here.</p>
    <//>`;
}

/** @param {{rows: JobRow[], query: Query}} props */
function JobPage({ rows, query }) {
  const shown = rows.slice(0, PAGE_ROWS);
  const newest = siteUrl("", { ...query, before: null });
  const older = siteUrl("", { ...query, before: shown[shown.length - 1].stored_id });
  return html`
    <section class="card"><${Table} label="Jobs" columns=${COLUMNS} rows=${shown} /></section>
    <nav class="pager" aria-label="Pages">
      ${query.before && html`<a href=${newest}>Newest jobs</a>`}
      ${rows.length > shown.length && html`<a href=${older}>Older jobs</a>`}
    </nav>`;
}

export function JobListView() {
  const query = currentQuery(["user", "cluster", "before"]);
  // One row more than is shown tells whether another page follows.
  /** @type {import("../lib/api.js").Answer<{rows: JobRow[]}>} */
  const { data, failure } = useApi("jobs", { ...query, limit: PAGE_ROWS + 1 });
  if (!data) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  return html`
    <h1>Jobs${query.user && ` of ${query.user}`}${query.cluster && ` on ${query.cluster}`}</h1>
    ${data.rows.length > 0
      ? html`<${JobPage} rows=${data.rows} query=${query} />`
      : html`<${NoJobs} query=${query} />`}`;
}
