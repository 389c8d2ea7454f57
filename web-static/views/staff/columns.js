// The columns that several staff views share, and the table that holds them.
import { Bar } from "../../components/bars.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { count, finePercent, jobLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, siteUrl } from "../../lib/routes.js";
import { coreHours, day } from "./figures.js";

/**
 * @template Row
 * @typedef {import("../../components/table.js").Column<Row>} Column
 */

/**
 * @typedef {{id: number, stored_id: number, array_job_id?: number | null,
 *   array_task_id?: number | null}} Example
 */

/** @typedef {{user_name: string | null, uid: number, cluster: string}} Owner */

const EXAMPLES_SHOWN = 2;

/**
 * @param {Example} job
 * @param {import("../../lib/routes.js").Query} [which] of its runs; see views/job/choice.js
 */
export function jobLink({ id, stored_id, array_job_id = null, array_task_id = null }, which) {
  const label = jobLabel({ id, array_job_id, array_task_id });
  return html`<a href=${siteUrl(`jobs/${label}`, { stored_id, ...which })}>${label}</a>`;
}

/**
 * Narrows the open view to one program or user.
 * @param {string} filter
 * @param {string} name
 */
export function filterLink(filter, name) {
  return html`<a href=${hereWith({ [filter]: name })}><bdi>${name}</bdi></a>`;
}

/** @param {Record<string, any>} row its jobs open at the run that has what the row is about */
function exampleLinks({ examples, program, function: name, call, library, finding, workload }) {
  const which = {
    program: program ?? currentQuery(["program"]).program,
    function: name ?? call, library, finding, workload,
  };
  /** @type {Example[]} */
  const shown = examples?.slice(0, EXAMPLES_SHOWN) ?? [];
  return html`<span class="examples">${shown.map((job) => jobLink(job, which))}</span>`;
}

/** @type {Column<any>} */
export const EXAMPLES = { id: "examples", label: "Recent jobs", kind: "text", cell: exampleLinks };

/** @type {Column<{program: string}>} */
export const PROGRAM = {
  id: "program", label: "Program", kind: "name",
  cell: (row) => filterLink("program", row.program),
  sortKey: (row) => row.program,
};

/** @type {Column<Owner>} */
export const USER = {
  id: "user", label: "User", kind: "text",
  cell: (row) => html`
    ${filterLink("user", row.user_name ?? String(row.uid))}
    <span class="note below"><bdi>${row.cluster}</bdi></span>`,
  sortKey: (row) => row.user_name,
};

/**
 * Makes columns of the fields that hold one kind of figure.
 * @param {(figure: number | null | undefined) => string} format
 * @returns {(field: string, label: string, meaning?: string) => Column<any>}
 */
export function columnsOf(format) {
  return (field, label, meaning) =>
    figureColumn(field, label, (row) => row[field], format, meaning);
}

export const countColumn = columnsOf(count);
export const hoursColumn = columnsOf(coreHours);
export const percentColumn = columnsOf(finePercent);

/**
 * @param {string} field
 * @param {string} label
 * @returns {Column<any>}
 */
export function dayColumn(field, label) {
  return {
    id: field, label, kind: "number", cell: (row) => day(row[field]), sortKey: (row) => row[field],
  };
}

export const JOBS = countColumn("jobs", "Jobs");
export const USERS = countColumn("users", "Users");
export const PROGRAMS = countColumn("programs", "Programs");
export const CORE_HOURS = hoursColumn("core_hours", "Core-hours", "CPU time of all threads.");
export const SHARE = percentColumn("share_pct", "Share", "Of all core-hours under these filters.");

export const GPU_USED = "GPU-hours in which a kernel ran.";
export const GPU_LOST = "GPU-hours that jobs held, and in which no kernel ran.";

/**
 * The columns of GPU-hours, or none if no row has any.
 * @param {any[]} rows
 */
export function gpuColumns(rows) {
  return rows.every((row) => row.gpu_hours === null) ? [] : [
    hoursColumn("gpu_used_hours", "GPU-h used", GPU_USED),
    hoursColumn("gpu_lost_hours", "GPU-h lost", GPU_LOST),
  ];
}

export const ORDERS = [["cores", "Cores"], ["gpus", "GPUs"]];

/**
 * Repeats a field as a bar, which the largest row fills.
 * @param {any[]} rows
 * @param {string} field
 * @param {(row: any) => string} groupOf gives the bar its colour
 * @returns {Column<any>}
 */
export function barColumn(rows, field, groupOf) {
  const scale = Math.max(...rows.map((row) => row[field] ?? 0));
  return {
    id: "bar", label: "", kind: "chart",
    cell: (row) => html`<${Bar} amount=${row[field]} scale=${scale} group=${groupOf(row)} />`,
  };
}

/**
 * All rows, in the answer's order until the reader chooses another.
 * @param {{label: string, columns: Column<any>[], rows: unknown[], parameter?: string}} props
 */
export function Rows(props) {
  return html`<${SortedTable} ...${props} firstRows=${props.rows.length} />`;
}
