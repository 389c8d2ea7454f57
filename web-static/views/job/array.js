// One report over the tasks of an array: their states, their spread, and those that stand out.
import { Card } from "../../components/controls.js";
import { Fact, FunctionName, StateBadge } from "../../components/facts.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, Table } from "../../components/table.js";
import {
  changePercent, coreTime, count, dateTime, duration, finePercent, memory, plural, seconds,
  userLabel,
} from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { siteUrl, useTitle } from "../../lib/routes.js";

/** @typedef {Record<"min" | "median" | "max" | "min_task" | "max_task", number>} Spread */
/** @typedef {{task: number, state: string, elapsed_s: number} & Record<string, any>} Task */

/**
 * docs/api.md describes it.
 * @typedef {Record<"id" | "uid" | "start" | "cpu_s" | "tasks" | "tasks_behind", number>
 *   & Record<"cluster" | "name" | "user" | "program", string | null>
 *   & {states: {state: string, tasks: number}[], basis: {tasks: number, completed: boolean}}
 *   & {spread: Partial<Record<"elapsed_s" | "cpu_s" | "peak_rss_kib", Spread>>}
 *   & {functions: {name: string, library: string | null, share_pct: number, self_s: Spread}[]}
 *   & {outlier_count: number | null, outliers: Task[], failed: Task[]}} JobArray
 */

/** @typedef {import("../../components/table.js").Column<any>} Column */
/** @typedef {{array: JobArray}} Props */

/**
 * @param {JobArray} array
 * @param {string} label
 * @param {(row: any) => number} taskOf
 * @returns {Column}
 */
function taskColumn({ id, cluster }, label, taskOf) {
  return {
    id: "task", label, kind: "number",
    cell: (row) => html`
      <a href=${siteUrl(`jobs/${id}_${taskOf(row)}`, { cluster })}>${taskOf(row)}</a>`,
  };
}

/**
 * @param {JobArray} array
 * @returns {Column[]} what each list of tasks begins with
 */
function taskColumns(array) {
  return [
    taskColumn(array, "Task", (row) => row.task),
    { id: "state", label: "State", kind: "text", cell: StateBadge },
    figureColumn("elapsed", "Elapsed", (row) => row.elapsed_s, duration),
  ];
}

/** @param {Props} props */
function Spreads({ array }) {
  const { basis, spread } = array;
  const rows = [
    { label: "Elapsed", figures: spread.elapsed_s, format: duration },
    { label: "CPU time", figures: spread.cpu_s, format: coreTime },
    { label: "Peak memory", figures: spread.peak_rss_kib, format: memory },
  ].filter(({ figures }) => figures);
  /** @type {(id: keyof Spread, label: string) => Column} */
  const column = (id, label) => ({
    id, label, kind: "number", unit: "s or KiB",
    figure: (row) => row.figures[id], cell: (row) => row.format(row.figures[id]),
  });
  /** @type {Column[]} */
  const columns = [
    { id: "name", label: "Figure", kind: "name", cell: (row) => row.label },
    column("min", "Least"), column("median", "Median"), column("max", "Most"),
    taskColumn(array, "In task", (row) => row.figures.max_task),
  ];
  const title = basis.completed
    ? `Across the ${plural(basis.tasks, "completed task")}`
    : `Across the ${plural(basis.tasks, "task")} so far, of which none has completed`;
  return html`
    <${Card} title=${title}><${Table} label="Spread" columns=${columns} rows=${rows} /><//>`;
}

/** @param {Props} props */
function Functions({ array }) {
  /** @type {Column[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: FunctionName },
    figureColumn("share", "Share", (row) => row.share_pct, finePercent),
    figureColumn("min", "Least", (row) => row.self_s.min, seconds),
    figureColumn("median", "Median", (row) => row.self_s.median, seconds),
    figureColumn("max", "Most", (row) => row.self_s.max, seconds),
    taskColumn(array, "In task", (row) => row.self_s.max_task),
  ];
  return array.functions.length > 0 && html`
    <${Card} title="Functions" note="Seconds of a task's mean rank in the function itself.">
      <${Table} label="Functions" columns=${columns} rows=${array.functions} />
    <//>`;
}

/** @param {{label: string, columns: Column[], rows: Task[], total: number}} props */
function TaskList({ label, columns, rows, total }) {
  return html`
    <${Table} label=${label} columns=${columns} rows=${rows} />
    ${total > rows.length && html`<p class="note">And ${count(total - rows.length)} more.</p>`}`;
}

/** @param {Props} props */
function Outliers({ array }) {
  const { outlier_count: total, outliers } = array;
  /** @type {Column[]} */
  const columns = [
    ...taskColumns(array),
    figureColumn("change", "Change", (row) => row.change_pct, changePercent,
      "Against the median task"),
    { id: "node", label: "Node", kind: "text", cell: (row) => row.node },
    {
      id: "name", label: "Mostly in", kind: "name",
      cell: (row) => row.function && FunctionName({ name: row.function }),
    },
  ];
  const none = total === null
    ? "Too few tasks have completed to tell outliers."
    : "No task's elapsed time stands out from the others'.";
  return html`
    <${Card} title="Outliers">
      ${total
        ? html`<${TaskList} label="Outliers" columns=${columns} rows=${outliers} total=${total} />`
        : html`<p>${none}</p>`}
    <//>`;
}

/** @param {Props} props */
function Failed({ array }) {
  const total = array.states
    .filter(({ state }) => state !== "COMPLETED" && state !== "RUNNING")
    .reduce((sum, { tasks }) => sum + tasks, 0);
  /** @type {Column[]} */
  const columns = [
    ...taskColumns(array),
    { id: "ending", label: "Ending", kind: "name", cell: (row) => row.ending },
  ];
  return total > 0 && html`
    <${Card} title="Tasks that did not complete">
      <${TaskList} label="Failed tasks" columns=${columns} rows=${array.failed} total=${total} />
    <//>`;
}

/** @param {Props} props */
export function ArrayReport({ array }) {
  const { id, cluster, states, tasks_behind: behind } = array;
  const details = [`${userLabel(array)} on ${cluster}`, dateTime(array.start), array.program];
  useTitle(`Array ${id}`);
  return html`
    <header class="title">
      <h1>Array ${id} <bdi class="job-name">${array.name}</bdi></h1>
      <ul class="details">${details.filter(Boolean).map((text) => html`<li>${text}</li>`)}</ul>
    </header>
    ${behind > 0 && html`
      <${Notice} title="The latest profiles of ${plural(behind, "task")} are not in these figures">
        <p>Reload the page for more.</p>
      <//>`}
    <${Card} title="Tasks" note="Those that have sent a profile, and that you may read.">
      <dl class="facts">
        <${Fact} label="Profiled">
          <a href=${siteUrl("", { job: id, cluster })}>${count(array.tasks)}</a>
        <//>
        ${states.map(({ state, tasks }) => html`<${Fact} label=${state}>${count(tasks)}<//>`)}
        <${Fact} label="CPU time">${coreTime(array.cpu_s)}<//>
      </dl>
    <//>
    <${Spreads} array=${array} /><${Functions} array=${array} />
    <${Outliers} array=${array} /><${Failed} array=${array} />`;
}
