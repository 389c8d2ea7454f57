// The jobs that the reader may see, a page at a time.
import { Legend, ShareBar } from "../components/bars.js";
import { Field, Select } from "../components/controls.js";
import { StateBadge } from "../components/facts.js";
import { Notice, Unanswered } from "../components/notice.js";
import { figureColumn, Table } from "../components/table.js";
import { useApi } from "../lib/api.js";
import {
  coreTime, count, duration, jobLabel, percent, timeOfDay, userLabel,
} from "../lib/format.js";
import { FINDINGS, TERMS, VERDICTS } from "../lib/glossary.js";
import { html } from "../lib/html.js";
import { changeQuery, currentQuery, hereWith, siteUrl, useTitle } from "../lib/routes.js";

/** @typedef {import("../lib/api.js").JobRow} JobRow */
/** @typedef {Record<string, string | null>} Query */

const PAGE_ROWS = 50;
const FILTERS = [
  "job", "name", "user", "program", "cluster", "state", "complete", "since", "until",
  "account", "partition",
];

const STATES = [
  ["", "Any"], ["RUNNING", "Running"], ["COMPLETED", "Completed"], ["FAILED", "Failed"],
  ["TIMEOUT", "Timed out"], ["CANCELLED", "Cancelled"], ["OUT_OF_MEMORY", "Out of memory"],
  ["NODE_FAIL", "Node failed"], ["REQUEUED", "Requeued"], ["PREEMPTED", "Preempted"],
  ["BOOT_FAIL", "Boot failed"], ["DEADLINE", "Past its deadline"],
];

const COMPLETENESS = [["", "Any"], ["yes", "Complete"], ["no", "Incomplete"]];

/** The API's word for each column that it can sort by. */
const SORTS = new Map([["start", "start"], ["elapsed", "elapsed_s"], ["cpu", "cpu_s"]]);

/** The reader's own, unless the list continues a staff view, whose days are UTC. */
function timeZone() {
  return currentQuery(["zone"]).zone === "UTC" ? "UTC" : undefined;
}

/** @param {JobRow} job */
function jobLink(job) {
  const label = jobLabel(job);
  const { program } = currentQuery(["program"]);
  const comparison = siteUrl("compare", { b: label, stored_b: job.stored_id });
  return html`
    <a href=${siteUrl(`jobs/${label}`, { stored_id: job.stored_id, program })}>${label}</a>
    ${!!job.runs && html`<a class="note below" href=${comparison}>compare</a>`}`;
}

/** @param {JobRow} job */
function nameCell({ name, program, runs }) {
  const others = runs !== null && runs > 1 && ` and ${count(runs - 1)} more`;
  return html`<bdi>${name}</bdi><span class="note"><bdi>${program}</bdi>${others}</span>`;
}

/** @param {JobRow} job */
function stateCell({ state, complete, program_failed: programFailed }) {
  if (state === null) {
    return html`<span class="note">arriving</span>`;
  }
  const partial = complete === false && state !== "RUNNING";
  return html`
    <${StateBadge} state=${state} programFailed=${programFailed} />
    ${partial && html`<div class="note">partial</div>`}`;
}

/** @param {JobRow} job */
function startCell({ start }) {
  const date = new Date(1000 * (start ?? 0));
  const day = date.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: timeZone() });
  const time = date.toLocaleTimeString(undefined, { timeStyle: "short", timeZone: timeZone() });
  return html`${day}<div class="note">${time} ${timeZone()}</div>`;
}

/** @param {JobRow} job */
function verdictCell({ verdict, finding, shares }) {
  return html`
    <div class="bound">
      <span>${VERDICTS.get(verdict ?? "")}</span>
      ${shares && html`<${ShareBar} shares=${shares} />`}
    </div>
    ${finding && html`<div class="note advice">${FINDINGS.get(finding) ?? finding}</div>`}`;
}

/** @type {import("../components/table.js").Column<JobRow>[]} */
const COLUMNS = [
  { id: "job", label: "Job", kind: "text", cell: jobLink },
  { id: "name", label: "Name and program", kind: "name", cell: nameCell },
  {
    id: "verdict", label: "Verdict", kind: "chart", cell: verdictCell, inFile: true,
    meaning: "What takes most time in the job's largest run, and its first finding",
  },
  {
    id: "efficiency", label: "Parallel eff.", kind: "number", meaning: TERMS.parallel,
    figure: (job) => job.parallel_pct, unit: "%",
    cell: (job) => job.parallel_pct !== null && percent(job.parallel_pct),
  },
  { id: "state", label: "State", kind: "text", cell: stateCell },
  {
    id: "user", label: "User", kind: "text",
    cell: (job) => html`<bdi>${userLabel(job)}</bdi><div class="note">${job.cluster}</div>`,
  },
  { id: "nodes", label: "Nodes", kind: "number", cell: (job) => job.nodes },
  figureColumn("elapsed", "Elapsed", (job) => job.elapsed_s, duration),
  figureColumn("cpu", "CPU time", (job) => job.cpu_s, coreTime),
  { ...figureColumn("start", "Started", (job) => job.start, timeOfDay), cell: startCell },
];

/** @param {{query: Query}} props */
function Filters({ query }) {
  const zone = timeZone() ? " (UTC)" : "";
  /** @param {string} name */
  const bound = (name) => ({
    value: query[name] ?? "",
    onChange: (/** @type {string} */ value) => changeQuery({ [name]: value, before: null }),
  });
  return html`
    <div class="filters" role="search">
      <${Field} label="Job id" type="search" ...${bound("job")} />
      <${Field} label="Job name" type="search" ...${bound("name")} />
      <${Field} label="User" type="search" ...${bound("user")} />
      <${Field} label="Program" type="search" ...${bound("program")} />
      <${Field} label="Cluster" type="search" ...${bound("cluster")} />
      <${Select} label="State" options=${STATES} ...${bound("state")} />
      <${Select} label="Profile" options=${COMPLETENESS} ...${bound("complete")} />
      <${Field} label="Started from${zone}" type="date" ...${bound("since")} />
      <${Field} label="Started up to${zone}" type="date" ...${bound("until")} />
      ${query.account && html`<${Field} label="Account" type="search" ...${bound("account")} />`}
      ${query.partition && html`
        <${Field} label="Partition" type="search" ...${bound("partition")} />`}
    </div>`;
}

/** @param {{query: Query}} props */
function NoJobs({ query }) {
  if ([...FILTERS, "before"].some((name) => query[name])) {
    return html`
      <${Notice} title="No job matches">
        <p>A user, a program or a cluster must match in full.</p>
        <p><a href=${siteUrl("")}>See all jobs</a></p>
      <//>`;
  }
  return html`
    <${Notice} title="No profiled jobs yet">
      <p>Submit one with <code>sbatch --profile=lite job.sh</code>, and it will appear here.</p>
    <//>`;
}

/** @param {{rows: JobRow[], query: Query, sort: string}} props */
function JobPage({ rows, query, sort }) {
  const shown = rows.slice(0, PAGE_ROWS);
  const [first, next] = sort === "start" ? ["Newest", "Older"] : ["Largest", "Smaller"];
  const following = hereWith({ before: shown[shown.length - 1].stored_id });

  /** @param {string} order always the largest or the newest first */
  const choose = (order) => changeQuery({ sort: order.replace("-", ""), before: null });
  return html`
    <section class="card job-list">
      <${Table} label="Jobs" columns=${COLUMNS} rows=${shown} order="-${sort}" onOrder=${choose} />
      <${Legend} />
    </section>
    <nav class="pager" aria-label="Pages" onClick=${() => scrollTo(0, 0)}>
      ${query.before && html`<a href=${hereWith({ before: null })}>${first} jobs</a>`}
      ${rows.length > shown.length && html`<a href=${following}>${next} jobs</a>`}
    </nav>`;
}

/**
 * @param {string | null} day as 2030-01-31
 * @param {string} time
 */
function epochSeconds(day, time) {
  return day && Math.max(0, Date.parse(`${day}T${time}${timeZone() ? "Z" : ""}`) / 1000);
}

export function JobListView() {
  const query = currentQuery([...FILTERS, "before", "sort"]);
  const sort = query.sort && SORTS.has(query.sort) ? query.sort : "start";
  /** @type {import("../lib/api.js").Answer<{rows: JobRow[]}>} */
  const { data, failure } = useApi("jobs", {
    ...query,
    sort: SORTS.get(sort),
    since: epochSeconds(query.since, "00:00"),
    until: epochSeconds(query.until, "24:00"),
    limit: PAGE_ROWS + 1, // one row more than is shown tells whether another page follows
  });
  useTitle("Jobs");
  if (failure?.status === 401) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  return html`
    <h1>Jobs${query.user && ` of ${query.user}`}${query.cluster && ` on ${query.cluster}`}</h1>
    <${Filters} query=${query} />
    ${!data && html`<${Unanswered} failure=${failure} />`}
    ${data && (data.rows.length > 0
      ? html`<${JobPage} rows=${data.rows} query=${query} sort=${sort} />`
      : html`<${NoJobs} query=${query} />`)}`;
}
