// How each rank spent its time: a row for each of a few ranks, and a chart for many.
import { ActivityBar, Legend } from "../../components/bars.js";
import { figureColumn, Table } from "../../components/table.js";
import { ACTIVITIES, stackActivities } from "../../lib/activities.js";
import { count, duration, memory, plural, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { RANK_AND_NODE } from "./by-rank.js";

/** @typedef {import("../../lib/types.js").RankRow} RankRow */
/** @typedef {import("../../components/table.js").Column<RankRow>} Column */

const MOST_TABLE_ROWS = 16;
const MOST_CHART_COLUMNS = 256;
const EXTREME_ROWS = 4;

/**
 * @param {RankRow} row
 * @returns {(id: import("../../lib/activities.js").ActivityId) => number | null}
 */
export function secondsOf(row) {
  return (id) => row[`${id}_s`];
}

/** @param {RankRow} row */
export function wholeTime(row) {
  return stackActivities(secondsOf(row)).reduce((sum, { amount }) => sum + amount, 0);
}

/**
 * Puts first the rank with the most time outside MPI, for which the others wait.
 * @param {RankRow[]} rows
 */
function busiestFirst(rows) {
  /** @param {RankRow} row */
  const outsideMpi = (row) => wholeTime(row) - (row.mpi_s ?? 0);
  return [...rows].sort((a, b) => outsideMpi(b) - outsideMpi(a));
}

/**
 * @param {number} scale
 * @returns {Column[]}
 */
function columnsFor(scale) {
  /** @type {Column[]} */
  const times = ACTIVITIES.map(({ id, label, meaning }) =>
    figureColumn(id, label, (row) => secondsOf(row)(id), seconds, meaning));
  return [
    ...RANK_AND_NODE,
    {
      id: "time", label: "Where the time went", kind: "chart",
      cell: (row) => html`<${ActivityBar} amountOf=${secondsOf(row)} scale=${scale} />`,
    },
    ...times,
    figureColumn("core-wait", "Core wait", (row) => row.core_wait_s, seconds, TERMS.coreWait),
    figureColumn("memory", "Peak memory", (row) => row.peak_rss_kib, memory),
  ];
}

/**
 * Where ranks outnumber the columns, each column shows the busiest of its ranks, as an average
 * would hide the one that holds up the rest.
 * @param {RankRow[]} rows
 */
function chartRows(rows) {
  const perColumn = Math.ceil(rows.length / MOST_CHART_COLUMNS);
  const chosen = [];
  for (let first = 0; first < rows.length; first += perColumn) {
    chosen.push(busiestFirst(rows.slice(first, first + perColumn))[0]);
  }
  return chosen;
}

/** @param {{row: RankRow, x: number, scale: number}} props */
function ChartColumn({ row, x, scale }) {
  const times = ACTIVITIES.map(({ id, label }) => `${label} ${duration(secondsOf(row)(id))}`);
  return html`
    <g>
      <title>Rank ${row.rank} on ${row.node}: ${times.join(", ")}</title>
      ${stackActivities(secondsOf(row)).map(({ id, start, amount }) => amount > 0 && html`
        <rect class=${id} x=${x} width="1" y=${scale - start - amount} height=${amount} />`)}
    </g>`;
}

/** @param {{rows: RankRow[], scale: number}} props */
function RankChart({ rows, scale }) {
  const shown = chartRows(rows);
  return html`
    <figure class="rank-chart">
      <div class="y-axis note"><span>${duration(scale)}</span><span>0</span></div>
      <svg role="img" aria-label="Time by rank" viewBox="0 0 ${shown.length} ${scale}"
        preserveAspectRatio="none">
        ${shown.map((row, x) => html`<${ChartColumn} row=${row} x=${x} scale=${scale} />`)}
      </svg>
      <figcaption class="note">
        <span>rank ${rows[0].rank}</span>
        ${shown.length < rows.length && html`<span>Each column is its busiest rank.</span>`}
        <span>rank ${rows[rows.length - 1].rank}</span>
      </figcaption>
    </figure>`;
}

/** @param {{rows: RankRow[], scale: number}} props */
function ManyRanks({ rows, scale }) {
  const ordered = busiestFirst(rows);
  const extremes = [...ordered.slice(0, EXTREME_ROWS), ...ordered.slice(-EXTREME_ROWS)];
  return html`
    <${RankChart} rows=${rows} scale=${scale} />
    <h3>The ${EXTREME_ROWS} ranks with the most time outside MPI, and those with the least</h3>
    <${Table} label="Ranks" columns=${columnsFor(scale)} rows=${extremes} allRows=${rows} />`;
}

/** @param {{run: import("../../lib/types.js").Run}} props */
export function Ranks({ run }) {
  const rows = run.rank_rows;
  const scale = Math.max(0, ...rows.map(wholeTime));
  return html`
    <section class="card">
      <div class="card-head"><h2>Ranks</h2><${Legend} /></div>
      <p class="note">
        Seconds of each rank.
        ${run.rank_rows_omitted > 0 && html`
          ${" "}This shows ${count(rows.length)} of ${plural(run.ranks_reported, "rank")}, picked
          evenly, with the busiest and the least busy among them.`}
      </p>
      ${rows.length > MOST_TABLE_ROWS
        ? html`<${ManyRanks} rows=${rows} scale=${scale} />`
        : html`<${Table} label="Ranks" columns=${columnsFor(scale)} rows=${rows} />`}
    </section>`;
}
