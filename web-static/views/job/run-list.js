// Lets the reader choose among a job's runs.
import { ShareBar } from "../../components/bars.js";
import { figureColumn, onlyWhere, Table } from "../../components/table.js";
import {
  coreTime, count, duration, percent, plural, shortCommand, timeOfDay,
} from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { currentQuery } from "../../lib/routes.js";
import { hasParallelRanks } from "./kinds.js";
import { viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").Report} Report */
/** @typedef {import("../../lib/types.js").Run} Run */

const FIRST_RUNS = 8;
const STEPS_NAMED = 3;

/** @param {Run} run */
function commandCell({ id, command }) {
  return html`
    <a class="code" title=${command} href=${viewUrl({ run: id, ...currentQuery(["view"]) })}>
      <bdi>${shortCommand(command)}</bdi>
    </a>`;
}

/**
 * @param {Report} report
 * @param {Run} run
 */
function stepsOf({ steps }, run) {
  const ids = new Set(run.rank_rows.map(({ step }) => step));
  const names = steps.filter(({ id }) => ids.has(id)).map(({ name }) => name);
  return [...names.slice(0, STEPS_NAMED), ...(names.length > STEPS_NAMED ? ["…"] : [])].join(", ");
}

/**
 * @param {Report} report
 * @returns {import("../../components/table.js").Column<Run>[]}
 */
function columnsFor(report) {
  /** @type {import("../../components/table.js").Column<Run>} */
  const step = { id: "step", label: "Step", kind: "text", cell: (run) => stepsOf(report, run) };
  return [
    figureColumn("run", "Run", (run) => run.number, count),
    { id: "command", label: "Command", kind: "name", cell: commandCell },
    {
      id: "ending", label: "Ending", kind: "text",
      cell: (run) => html`<span class=${run.failed && "toned bad"}>${run.outcome}</span>`,
    },
    ...(report.steps.length > 1 ? [step] : []),
    figureColumn("start", "Started", (run) => run.start, timeOfDay),
    {
      id: "ranks", label: "Ranks", kind: "number",
      cell: ({ kind, tasks, ranks }) =>
        (kind === "tasks" && tasks ? plural(tasks.count, "task") : count(ranks)),
    },
    figureColumn("elapsed", "Elapsed", (run) => run.elapsed_s, duration),
    figureColumn("cpu", "CPU time", (run) => run.cpu_s, coreTime),
    onlyWhere(hasParallelRanks, figureColumn("balance", "Balance",
      (run) => run.efficiency?.load_balance_pct, percent, TERMS.loadBalance)),
    {
      id: "shares", label: "Where the time went", kind: "chart",
      cell: (run) => run.shares && html`<${ShareBar} shares=${run.shares} />`,
    },
  ];
}

/** @param {{report: Report, current: Run}} props */
export function RunList({ report, current }) {
  const { runs, runs_omitted: omitted } = report;
  return html`
    <section class="card run-list">
      <h2>${plural(runs.length + omitted.count, "run")}</h2>
      <p class="note">A run is a launch, a pool of workers or a farm of tasks. Choose one.</p>
      <${Table} label="Runs" columns=${columnsFor(report)} rows=${runs} current=${current}
        firstRows=${Math.max(FIRST_RUNS, runs.indexOf(current) + 1)} />
      ${omitted.count > 0 && html`
        <p class="note">The report leaves out ${plural(omitted.count, "smaller run")}.</p>`}
    </section>`;
}
