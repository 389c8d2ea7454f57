// A run's functions, with how each one's time is spread over the ranks.
import { useState } from "../vendor/hooks.js";
import { SpreadBar } from "../components/bars.js";
import { sortRows, Table } from "../components/table.js";
import { count, finePercent, percent, plural, seconds } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useQueryState } from "../lib/routes.js";

/** @typedef {import("../lib/types.js").FunctionRow} FunctionRow */
/** @typedef {import("../components/table.js").Column<FunctionRow>} Column */

const FIRST_ROWS = 12;
const ONE_RANK_COLUMNS = new Set(["name", "share", "spread", "mean", "total"]);

/** @param {FunctionRow} row */
function nameCell(row) {
  return html`
    <bdi class="code">${row.name}</bdi>
    <span class="note">${[row.group, row.library].filter(Boolean).join(" · ")}</span>`;
}

/**
 * @param {FunctionRow} row
 * @param {string} text
 */
function imbalanceCell(row, text) {
  const isNoise = (row.imbalance_s ?? 0) <= (row.noise_s ?? 0);
  return isNoise ? html`<span class="noise" title="Within sampling noise">${text}</span>` : text;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {string} meaning
 * @param {(row: FunctionRow) => number | null} sortKey
 * @returns {Column}
 */
function secondsColumn(id, label, meaning, sortKey) {
  return { id, label, meaning, kind: "number", sortKey, cell: (row) => seconds(sortKey(row)) };
}

/**
 * @param {import("../lib/types.js").Run} run
 * @returns {Column[]}
 */
function columnsFor(run) {
  const parallel = run.ranks_reported > 1;
  const scale = Math.max(...run.functions.map((row) => row.self_s.max));
  /** @type {Column[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: nameCell, sortKey: (row) => row.name },
    {
      id: "share", label: "Time", kind: "number", meaning: "Its share of a rank's time",
      cell: (row) => finePercent(row.share_pct), sortKey: (row) => row.share_pct,
    },
    {
      id: "spread", label: parallel ? "Mean, and min to max" : "Self time", kind: "chart",
      cell: (row) => html`
        <${SpreadBar} spread=${row.self_s} scale=${scale} group=${row.group} />`,
    },
    secondsColumn("min", "Min", "The least on any rank", (row) => row.self_s.min),
    secondsColumn("mean", parallel ? "Mean" : "Self", "In itself", (row) => row.self_s.mean),
    secondsColumn("max", "Max", "The most on any rank", (row) => row.self_s.max),
    {
      id: "rank", label: "On rank", kind: "number", meaning: "The rank with the most",
      cell: (row) => row.self_s.max > 0 && row.self_s.max_rank,
    },
    {
      id: "imbalance", label: "Imbalance", kind: "number", meaning: "Max minus mean",
      cell: (row) => imbalanceCell(row, seconds(row.imbalance_s)),
      sortKey: (row) => row.imbalance_s,
    },
    {
      id: "imbalance-pct", label: "Imb. %", kind: "number", meaning: "100% if one rank does it all",
      cell: (row) => imbalanceCell(row, percent(row.imbalance_pct)),
      sortKey: (row) => row.imbalance_pct,
    },
    secondsColumn("total", "Total", "Mean, with all that it called", (row) => row.total_s.mean),
  ];
  return parallel ? columns : columns.filter(({ id }) => ONE_RANK_COLUMNS.has(id));
}

/** @param {{run: import("../lib/types.js").Run}} props */
export function Functions({ run }) {
  const [order, setOrder] = useQueryState("sort", "-mean");
  const [showAll, setShowAll] = useState(false);
  if (run.functions.length === 0) {
    return html`
      <section class="card">
        <h2>Functions</h2>
        <p>The run ended before a sample was taken.</p>
      </section>`;
  }
  const columns = columnsFor(run);
  const sorted = sortRows(run.functions, columns, order);
  const shown = showAll ? sorted : sorted.slice(0, FIRST_ROWS);
  return html`
    <section class="card">
      <h2>Functions</h2>
      <p class="note">
        Seconds of a rank's main thread in the function itself; the total adds all that it called.
        ${run.ranks_reported > 1 && " Imbalance is max minus mean, in italics if within noise."}
      </p>
      <${Table} label="Functions" columns=${columns} rows=${shown}
        order=${order} onOrder=${setOrder} />
      ${shown.length < sorted.length && html`
        <button type="button" onClick=${() => setShowAll(true)}>
          Show ${count(sorted.length - shown.length)} more
        </button>`}
      ${run.functions_omitted > 0 && html`
        <p class="note">The report leaves out ${plural(run.functions_omitted, "function")}.</p>`}
    </section>`;
}
