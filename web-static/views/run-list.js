// Lets the reader choose among a job's runs.
import { useState } from "../vendor/hooks.js";
import { ShareBar } from "../components/bars.js";
import { Table } from "../components/table.js";
import { coreTime, count, duration, percent, plural, timeOfDay } from "../lib/format.js";
import { html } from "../lib/html.js";

/** @typedef {import("../lib/types.js").Run} Run */

const FIRST_RUNS = 8;

/** @type {import("../components/table.js").Column<Run>[]} */
const FIGURES = [
  { id: "start", label: "Started", kind: "number", cell: (run) => timeOfDay(run.start) },
  { id: "ranks", label: "Ranks", kind: "number", cell: (run) => count(run.ranks) },
  { id: "elapsed", label: "Elapsed", kind: "number", cell: (run) => duration(run.elapsed_s) },
  { id: "cpu", label: "CPU time", kind: "number", cell: (run) => coreTime(run.cpu_s) },
  {
    id: "balance", label: "Load balance", kind: "number",
    cell: (run) => run.ranks > 1 && percent(run.efficiency?.load_balance_pct),
  },
  {
    id: "shares", label: "Where the time went", kind: "chart",
    cell: (run) => run.shares && html`<${ShareBar} shares=${run.shares} />`,
  },
];

/**
 * @param {object} props
 * @param {import("../lib/types.js").Report} props.report
 * @param {Run} props.current
 * @param {(number: string) => void} props.onChoose takes the run's place in the list, from 1
 */
export function RunList({ report: { runs, runs_omitted: omitted }, current, onChoose }) {
  const [showAll, setShowAll] = useState(runs.indexOf(current) >= FIRST_RUNS);
  const shown = showAll ? runs : runs.slice(0, FIRST_RUNS);

  /** @param {Run} run */
  const chooser = (run) => html`
    <button type="button" class="link code" title=${run.command} aria-pressed=${run === current}
      onClick=${() => onChoose(String(runs.indexOf(run) + 1))}>${run.command}</button>`;
  const columns = [{ id: "command", label: "Command", kind: "name", cell: chooser }, ...FIGURES];

  return html`
    <section class="card">
      <h2>${plural(runs.length + omitted.count, "run")}</h2>
      <p class="note">A run is one launch of a program, across its ranks. Choose one to see it.</p>
      <${Table} label="Runs" columns=${columns} rows=${shown} current=${current} />
      ${shown.length < runs.length && html`
        <button type="button" onClick=${() => setShowAll(true)}>
          Show ${count(runs.length - shown.length)} more
        </button>`}
      ${omitted.count > 0 && html`
        <p class="note">The report leaves out ${plural(omitted.count, "smaller run")}.</p>`}
    </section>`;
}
