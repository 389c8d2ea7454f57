// The functions of the threads beside the main ones, which a rank's time leaves out.
import { Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { coreTime, finePercent, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").FunctionRow} FunctionRow */

const LEAST_CPU_S = 0.05;

/** @param {FunctionRow} row */
function nameCell(row) {
  return html`
    <a class="quiet" href=${viewUrl({ view: "flame", threads: "all", find: row.name })}>
      <${FunctionName} ...${row} />
    </a>`;
}

/** @param {{run: import("../../lib/types.js").Run}} props */
export function OtherThreads({ run: { functions, other_threads_cpu_s: whole } }) {
  const rows = functions.filter((row) => row.other_threads_cpu_s > 0);
  /** @type {import("../../components/table.js").Column<FunctionRow>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: nameCell, sortKey: (row) => row.name },
    figureColumn("share", "Share", (row) => (100 * row.other_threads_cpu_s) / whole, finePercent,
      "Of the other threads' CPU time"),
    {
      id: "bar", label: "CPU time", kind: "chart",
      cell: (row) => html`
        <${Bar} amount=${row.other_threads_cpu_s} scale=${whole} group=${row.group} />`,
    },
    figureColumn("cpu", "Seconds", (row) => row.other_threads_cpu_s, seconds),
  ];
  return rows.length > 0 && whole >= LEAST_CPU_S && html`
    <${Card} title="Other threads"
      note="CPU time outside the main threads, summed over all ranks: ${coreTime(whole)}.">
      <${SortedTable} label="Other threads" columns=${columns} rows=${rows} order="-cpu"
        parameter="others" firstRows=${5} />
    <//>`;
}
