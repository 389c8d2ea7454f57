// The source lines in which a run spent its CPU time.
import { Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { finePercent, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Line} Line */

/** @param {Line} row */
function placeCell({ file, line }) {
  const cut = (file ?? "").lastIndexOf("/") + 1;
  return html`
    <bdi class="code">${file?.slice(cut)}:${line}</bdi>
    <span class="note"><bdi>${file?.slice(0, cut)}</bdi></span>`;
}

/** @param {Line} row */
function functionCell({ function: name, inlined, call_line: line }) {
  return html`
    <bdi class="code">${name}</bdi>
    ${inlined && html`
      <span class="note"><bdi>${inlined}</bdi>, inlined${line && ` at line ${line}`}</span>`}`;
}

/** @param {import("./links.js").Shown} props */
export function Lines({ run: { lines, functions } }) {
  if (lines.length === 0) {
    return html`
      <${Notice} title="No source lines are known">
        <p>Compile with <code>-g</code> and do not strip the program. It runs no slower.</p>
      <//>`;
  }
  /** @param {Line} row */
  const groupOf = (row) => functions.find(({ name }) => name === row.function)?.group ?? "ETC";
  /** @type {import("../../components/table.js").Column<Line>[]} */
  const columns = [
    { id: "line", label: "Line", kind: "name", cell: placeCell },
    { id: "name", label: "In", kind: "name", cell: functionCell, sortKey: (row) => row.function },
    {
      id: "bar", label: "CPU time", kind: "chart",
      cell: (row) => html`
        <${Bar} amount=${row.cpu_s} scale=${lines[0].cpu_s} group=${groupOf(row)} />`,
    },
    figureColumn("share", "Share", (row) => row.share_pct, finePercent),
    figureColumn("cpu", "Seconds", (row) => row.cpu_s, seconds),
  ];
  return html`
    <${Card} title="Source lines" note=${html`
        CPU time of all threads and ranks, in scripts and in code built with <code>-g</code>.${" "}
        <code>siteprof annotate</code> prints it beside the source.`}>
      <${SortedTable} label="Source lines" columns=${columns} rows=${lines} order="-cpu" />
    <//>`;
}
