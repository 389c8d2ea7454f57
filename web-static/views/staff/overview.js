// Where the core-hours go and where they are lost: in all, over time and by program.
import { Legend, ShareBar } from "../../components/bars.js";
import { Card, Switch } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { ACTIVITIES } from "../../lib/activities.js";
import { count, finePercent, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { Attention } from "./attention.js";
import {
  CORE_HOURS, EXAMPLES, GPU_LOST, GPU_USED, gpuColumns, hoursColumn, JOBS, ORDERS, PROGRAM, Rows,
  SHARE, USERS,
} from "./columns.js";
import { compact, coreHours } from "./figures.js";
import { finestPeriod, PeriodChart, PeriodSwitch } from "./periods.js";
import { Answered, MOST_ROWS, staffUrl, useQuestion } from "./question.js";

/** @typedef {"imbalance_core_hours" | "unused_core_hours" | "gain_core_hours"} Loss */

/**
 * @typedef {import("../../lib/types.js").Shares & Record<Loss, number | null> & {period: string}
 *   & Record<"jobs" | "runs" | "core_hours" | "held_core_hours", number>
 *   & Record<"gpu_hours" | "gpu_used_hours" | "gpu_lost_hours", number | null>} Row
 */

/** @type {{field: Loss, label: string, meaning: string, view: string, colour: string}[]} */
const LOSSES = [
  {
    field: "gain_core_hours", label: "Saving", view: "advice", colour: "--petsc",
    meaning: "Core-hours that each run's largest finding would save. It overlaps the other two.",
  },
  {
    field: "imbalance_core_hours", label: "Imbalance", view: "imbalance", colour: "--blas",
    meaning: "Core-hours in which ranks waited for the slowest one.",
  },
  {
    field: "unused_core_hours", label: "Unused", view: "advice", colour: "--muted",
    meaning: "Core-hours that were allocated, and on which nothing ran.",
  },
];

const HELD = "Used is CPU time of all threads. Held is at least a core for each rank, even one "
  + "that sleeps; the shares above are of that.";

/**
 * @param {Row} row
 * @param {import("../../lib/activities.js").ActivityId} activity
 */
function hoursIn(row, activity) {
  const share = row[`${activity}_pct`];
  return share === null ? null : (share * row.held_core_hours) / 100;
}

/** @param {{row: Row}} props */
function Totals({ row }) {
  return html`
    ${row.compute_pct !== null && html`<${ShareBar} shares=${row} /><${Legend} shares=${row} />`}
    <dl class="facts">
      <${Fact} label="Core-hours" meaning=${HELD}
        note="used, of ${coreHours(row.held_core_hours)} held">
        ${coreHours(row.core_hours)}
      <//>
      <${Fact} label="Jobs" note=${plural(row.runs, "run")}>${count(row.jobs)}<//>
      ${LOSSES.map(({ field, label, meaning, view }) => html`
        <${Fact} label=${label} meaning=${meaning} note="core-hours">
          <a href=${staffUrl(view)}>${coreHours(row[field])}</a>
        <//>`)}
      ${row.gpu_hours !== null && html`
        <${Fact} label="GPU-hours" meaning=${GPU_USED}
          note="used, of ${coreHours(row.gpu_hours)} held">${coreHours(row.gpu_used_hours)}<//>
        <${Fact} label="Idle GPUs" meaning=${GPU_LOST} note="GPU-hours lost">
          <a href=${staffUrl("advice", { order: "gpus" })}>${coreHours(row.gpu_lost_hours)}</a>
        <//>`}
    </dl>`;
}

/** @type {import("./periods.js").Measure<Row>[]} */
const GPU_HOURS = [
  { label: "Used", colour: "--gpu", shape: "area", valueOf: (row) => row.gpu_used_hours },
  { label: "Lost", colour: "--idle", shape: "area", valueOf: (row) => row.gpu_lost_hours },
];

/** @param {{rows: Row[], by: string}} props */
function Charts({ rows, by }) {
  /** @type {import("./periods.js").Measure<Row>[]} */
  const spent = ACTIVITIES.map(({ id, label }) => (
    { label, colour: `--${id}`, shape: "area", valueOf: (row) => hoursIn(row, id) }));
  /** @type {import("./periods.js").Measure<Row>[]} */
  const lost = LOSSES.map(({ field, label, colour }) => (
    { label, colour, valueOf: (row) => row[field] }));
  const shared = { rows, by, formatY: compact, height: 200 };
  return html`
    <div class="side-by-side">
      <div>
        <h3>Core-hours held in each ${by}</h3>
        <${PeriodChart} label="Core-hours spent over time" measures=${spent} ...${shared} />
      </div>
      <div>
        <h3>Core-hours lost in each ${by}</h3>
        <${PeriodChart} label="Core-hours lost over time" measures=${lost} ...${shared} />
      </div>
    </div>
    ${rows.some((row) => row.gpu_hours !== null) && html`
      <h3>GPU-hours in each ${by}</h3>
      <${PeriodChart} label="GPU-hours over time" measures=${GPU_HOURS} ...${shared} />`}`;
}

/** @param {{reply: import("./question.js").Reply<Row>}} props */
function OverTime({ reply }) {
  const [by, setBy] = useQueryState("by", finestPeriod(reply, "week"));
  const answer = useQuestion("overview", { by, limit: MOST_ROWS });
  return html`
    <${Card} title="Over time"
      tools=${html`<${PeriodSwitch} by=${by} onChange=${setBy} forChart />`}>
      <${Answered} answer=${answer}
        show=${(/** @type {Row[]} */ rows) => html`<${Charts} rows=${rows} by=${by} />`} />
    <//>`;
}

/** @type {import("./columns.js").Column<any>[]} */
const PROGRAM_COLUMNS = [
  PROGRAM, CORE_HOURS, SHARE,
  {
    id: "shares", label: "Time", kind: "chart",
    cell: (row) => html`
      <div role="img" aria-label=${describeShares(row)}><${ShareBar} shares=${row} /></div>`,
  },
  ...LOSSES.map(({ field, label, meaning }) => hoursColumn(field, label, meaning)),
];

/** @param {Row} row */
function describeShares(row) {
  return ACTIVITIES.map(({ id, label }) => `${label} ${finePercent(row[`${id}_pct`])}`).join(", ");
}

/** @param {{hasGpus: boolean}} props */
function Programs({ hasGpus }) {
  const [order, setOrder] = useQueryState("order", "cores");
  const tools = (hasGpus || order !== "cores") && html`
    <${Switch} label="Most" value=${order} onChange=${setOrder} options=${ORDERS} />`;
  return html`
    <${Card} title="Programs" tools=${tools}>
      <${Answered} answer=${useQuestion("programs", { order })}
        none="No program ${order === "gpus" ? "had GPUs" : "was profiled"} in these jobs."
        show=${(/** @type {unknown[]} */ rows) => html`
          <${Rows} label="Programs" rows=${rows}
            columns=${[...PROGRAM_COLUMNS, ...gpuColumns(rows), JOBS, USERS, EXAMPLES]} />`} />
    <//>`;
}

/** @param {{reader: import("./frame.js").Reader}} props */
export function Overview({ reader }) {
  const answer = useQuestion("overview", { by: "all" });
  return html`
    <section class="card verdict">
      <h2>Where the core-hours go</h2>
      <${Answered} answer=${answer} none="No program was profiled in these jobs."
        show=${(/** @type {Row[]} */ rows) => html`<${Totals} row=${rows[0]} />`} />
    </section>
    ${answer.data?.since && html`
      <${Attention} reader=${reader} />
      <${OverTime} reply=${answer.data} />
      <${Programs} hasGpus=${answer.data.rows[0]?.gpu_hours > 0} />`}`;
}
