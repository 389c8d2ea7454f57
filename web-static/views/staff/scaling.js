// Where each workload stops scaling.
import { Chart } from "../../components/chart.js";
import { Card } from "../../components/controls.js";
import { Table } from "../../components/table.js";
import { count, duration, percent, plural, ratio } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { columnsOf, countColumn, EXAMPLES, filterLink } from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/**
 * @typedef {object} Row
 * @property {number} place
 * @property {string} program
 * @property {string} workload
 * @property {number} threads
 * @property {string | null} cpu_model
 * @property {number} ranks
 * @property {number} efficiency_pct
 * @property {boolean} scales
 */

const ENOUGH_PCT = 70;

/** @type {import("./columns.js").Column<any>[]} */
const COLUMNS = [
  countColumn("ranks", "Ranks"),
  columnsOf(duration)("elapsed_s", "Elapsed", "The mean of its runs."),
  columnsOf(ratio)("speedup", "Speed-up", "Relative to the fewest ranks."),
  {
    ...columnsOf(percent)("efficiency_pct", "Efficiency", "The speed-up, as a share of the ideal."),
    cell: (row) => html`
      <span class=${row.scales ? undefined : "toned bad"}>${percent(row.efficiency_pct)}</span>`,
  },
  countColumn("runs", "Runs"),
  EXAMPLES,
];

/** @param {Row[]} rows */
function verdictOf(rows) {
  const stop = rows.findIndex(({ scales }) => !scales);
  if (stop < 0) {
    return `scales to ${plural(rows[rows.length - 1].ranks, "rank")}, the most that ran`;
  }
  return `stops scaling after ${plural(rows[stop - 1].ranks, "rank")}`;
}

/** @param {{rows: Row[]}} props one workload's, by rising ranks */
function Workload({ rows }) {
  const [{ program, workload, threads, cpu_model: model }] = rows;
  const details = [`Workload ${workload}`, `${plural(threads, "thread")} a rank`, model];
  const series = [
    { label: "Efficiency", colour: "--link", values: rows.map((row) => row.efficiency_pct) },
    { label: "Threshold", colour: "--muted", shape: "dashes", values: rows.map(() => ENOUGH_PCT) },
  ];
  return html`
    <section class="workload">
      <h3>${filterLink("program", program)} ${verdictOf(rows)}</h3>
      <p class="note"><bdi>${details.filter(Boolean).join(" · ")}</bdi></p>
      <div class="side-by-side">
        <${Chart} label="Efficiency by ranks" x=${rows.map(({ ranks }) => ranks)} logX
          series=${series} formatX=${count} formatY=${percent}
          describe=${(/** @type {number} */ index) => plural(rows[index].ranks, "rank")} />
        <div class="stacked">
          <${Table} label="Scaling of ${program}" columns=${COLUMNS} rows=${rows} />
        </div>
      </div>
    </section>`;
}

/** @param {Row[]} rows */
function workloadsOf(rows) {
  return [...new Set(rows.map(({ place }) => place))].map((place) => html`
    <${Workload} rows=${rows.filter((row) => row.place === place)} />`);
}

export function Scaling() {
  return html`
    <${Card} title="Where does a program stop scaling?"
      note="The same input at several rank counts. Scaling stops below ${ENOUGH_PCT}% efficiency.">
      <${Answered} answer=${useQuestion("scaling")} show=${workloadsOf}
        none="No workload has ended normally at two rank counts, with the same threads and CPU." />
    <//>`;
}
