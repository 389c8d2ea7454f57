// The loops in which a run spent its CPU time, with the width of their instructions.
import { Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { finePercent, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Loop} Loop */

/** @param {import("../../lib/types.js").OuterLoop} loop */
function placeOf({ file, line, last_line: last, address }) {
  if (!line) {
    return `at ${address}`;
  }
  const name = (file ?? "").slice((file ?? "").lastIndexOf("/") + 1);
  return last && last > line ? `${name}:${line}-${last}` : `${name}:${line}`;
}

/** @param {Loop} loop */
function placeCell(loop) {
  return html`
    <bdi class="code">${placeOf(loop)}</bdi>
    ${loop.outer.map((outer) => html`
      <span class="note">
        in <bdi>${placeOf(outer)}</bdi>, ${finePercent(outer.total_pct)} in all
      </span>`)}`;
}

/** @param {Loop} loop */
function functionCell({ function: name, library, inlined, unoptimized }) {
  const notes = [library, inlined && `${inlined}, inlined`, unoptimized && "not optimized"];
  return html`
    <bdi class="code">${name}</bdi>
    <span class="note"><bdi>${notes.filter(Boolean).join("; ")}</bdi></span>`;
}

/** @param {Loop} loop */
function widthOf({ vector_bits: bits, floating_point: floating }) {
  return `${bits ? `${bits}-bit` : "scalar"}${floating ? " FP" : ""}`;
}

/** @param {import("./links.js").Shown} props */
export function Loops({ run: { loops = [], vectors, functions } }) {
  if (loops.length === 0) {
    return vectors?.has_decoder === false
      ? html`
        <${Notice} title="Loops were not decoded">
          <p>That needs x86-64, and siteprof built with Zydis.</p>
        <//>`
      : html`
        <${Notice} title="No hot loop is known">
          <p>Loops are looked for in compiled programs and in their numerical libraries.</p>
        <//>`;
  }
  /** @param {Loop} loop */
  const groupOf = (loop) => functions.find(({ name }) => name === loop.function)?.group ?? "ETC";
  /** @type {import("../../components/table.js").Column<Loop>[]} */
  const columns = [
    { id: "loop", label: "Loop", kind: "name", cell: placeCell },
    { id: "name", label: "In", kind: "name", cell: functionCell, sortKey: (row) => row.function },
    { id: "width", label: "Width", kind: "text", cell: widthOf, sortKey: (row) => row.vector_bits },
    figureColumn("depth", "Depth", (row) => row.depth, String),
    {
      id: "bar", label: "CPU time", kind: "chart",
      cell: (row) => html`
        <${Bar} amount=${row.cpu_s} scale=${loops[0].cpu_s} group=${groupOf(row)} />`,
    },
    figureColumn("share", "Share", (row) => row.share_pct, finePercent),
    figureColumn("cpu", "Seconds", (row) => row.cpu_s, seconds),
  ];
  return html`
    <${Card} title="Hot loops" note=${html`
        CPU time of all threads and ranks, without inner loops and called functions. FP is floating
        point.`}>
      <${SortedTable} label="Hot loops" columns=${columns} rows=${loops} order="-cpu" />
    <//>`;
}
