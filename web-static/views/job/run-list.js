// Lets the reader choose among a job's runs.
import { useState } from "../../vendor/hooks.js";
import { ShareBar } from "../../components/bars.js";
import { Table } from "../../components/table.js";
import { coreTime, count, duration, percent, plural, timeOfDay } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { currentQuery } from "../../lib/routes.js";
import { endingText, hasParallelRanks } from "./kinds.js";
import { viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").Run} Run */

const FIRST_RUNS = 8;

/** @type {import("../../components/table.js").Column<Run>[]} */
const FIGURES = [
  { id: "start", label: "Started", kind: "number", cell: (run) => timeOfDay(run.start) },
  {
    id: "ranks", label: "Ranks", kind: "number",
    cell: ({ kind, tasks, ranks }) =>
      (kind === "tasks" && tasks ? plural(tasks.count, "task") : count(ranks)),
  },
  { id: "elapsed", label: "Elapsed", kind: "number", cell: (run) => duration(run.elapsed_s) },
  { id: "cpu", label: "CPU time", kind: "number", cell: (run) => coreTime(run.cpu_s) },
  {
    id: "balance", label: "Load balance", kind: "number", meaning: TERMS.loadBalance,
    cell: (run) => hasParallelRanks(run) && percent(run.efficiency?.load_balance_pct),
  },
  { id: "ending", label: "Ending", kind: "text", cell: endingText },
  {
    id: "shares", label: "Where the time went", kind: "chart",
    cell: (run) => run.shares && html`<${ShareBar} shares=${run.shares} />`,
  },
];

/**
 * @param {object} props
 * @param {import("../../lib/types.js").Report} props.report
 * @param {Run} props.current
 */
export function RunList({ report: { runs, runs_omitted: omitted }, current }) {
  const [showAll, setShowAll] = useState(runs.indexOf(current) >= FIRST_RUNS);
  const { view } = currentQuery(["view"]);
  const shown = showAll ? runs : runs.slice(0, FIRST_RUNS);

  /** @param {Run} run */
  const chooser = (run) => html`
    <a class="code clipped" title=${run.command}
      href=${viewUrl({ run: runs.indexOf(run) + 1, view })}>${run.command}</a>`;
  const columns = [{ id: "command", label: "Command", kind: "name", cell: chooser }, ...FIGURES];

  return html`
    <section class="card">
      <h2>${plural(runs.length + omitted.count, "run")}</h2>
      <p class="note">A run is a launch, a pool of workers or a farm of tasks. Choose one.</p>
      <${Table} label="Runs" columns=${columns} rows=${shown} current=${current} />
      ${shown.length < runs.length && html`
        <button type="button" onClick=${() => setShowAll(true)}>
          Show ${count(runs.length - shown.length)} more
        </button>`}
      ${omitted.count > 0 && html`
        <p class="note">The report leaves out ${plural(omitted.count, "smaller run")}.</p>`}
    </section>`;
}
