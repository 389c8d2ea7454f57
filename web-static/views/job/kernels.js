// The kernels and copies that mode gpu timed.
import { Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { bytes, calls, finePercent, plural, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").Kernel} Kernel */

const FIRST_ROWS = 25;

/** @param {Kernel} row */
function callersOf({ callers }) {
  return callers.map(({ function: name, share_pct: share }, index) => html`
    ${index > 0 && ", "}<bdi class="code">${name}</bdi>
    ${callers.length > 1 && ` ${Math.round(share ?? 0)}%`}`);
}

/**
 * @param {number} scale the seconds that fill a bar
 * @returns {import("../../components/table.js").Column<Kernel>[]}
 */
function columnsFor(scale) {
  return [
    {
      id: "name", label: "Kernel", kind: "name",
      cell: (row) => html`<bdi class="code">${row.name}</bdi>`, sortKey: (row) => row.name,
    },
    figureColumn("share", "GPU time", (row) => row.share_pct, finePercent,
      "Its share of all kernels' and copies' time"),
    {
      id: "bar", label: "Mean time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.time_s.mean} scale=${scale} group="USER" />`,
    },
    figureColumn("mean", "Mean", (row) => row.time_s.mean, seconds, "A rank's seconds on the GPU"),
    figureColumn("max", "Max", (row) => row.time_s.max, seconds, "The most of any rank"),
    figureColumn("calls", "Calls", (row) => row.calls.mean, calls, "A rank's mean"),
    figureColumn("bytes", "Bytes", (row) => row.bytes, bytes, "That a rank copied or set"),
    { id: "callers", label: "Launched from", kind: "name", cell: callersOf },
  ];
}

/** @param {import("./links.js").Shown} props */
export function Kernels({ run: { kernels } }) {
  const { rows = [], rows_omitted: omitted = 0 } = kernels ?? {};
  return html`
    <${Card} title="Kernels and copies"
      note="Time on the GPU. Work that ran at once, in several streams, counts in full for each."
      tools=${html`<a href=${viewUrl({ view: "flame", metric: "gpu" })}>Flame graph</a>`}>
      <${SortedTable} label="Kernels and copies" columns=${columnsFor(rows[0]?.time_s.mean)}
        rows=${rows} order="-mean" firstRows=${FIRST_ROWS} />
      ${omitted > 0 && html`<p class="note">The report leaves out ${plural(omitted, "row")}.</p>`}
    <//>`;
}
