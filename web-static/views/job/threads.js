// A run's threads and its OpenMP regions.
import { SpreadBar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Fact, FunctionName } from "../../components/facts.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { coreTime, count, duration, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { imbalanceColumns } from "./functions.js";

/** @typedef {import("../../lib/types.js").Run} Run */

/** @type {import("../../components/table.js").Column<Run["regions"][number]>[]} */
const REGION_COLUMNS = [
  { id: "name", label: "In", kind: "name", cell: (row) => FunctionName({ name: row.function }) },
  figureColumn("mean", "Mean thread", (row) => row.mean_s, seconds),
  figureColumn("max", "Busiest thread", (row) => row.max_s, seconds),
  ...imbalanceColumns("The busiest thread minus the mean", "100% if one thread does it all"),
];

/**
 * @param {Run["thread_rows"]} rows
 * @returns {import("../../components/table.js").Column<Run["thread_rows"][number]>[]}
 */
function threadColumns(rows) {
  const scale = Math.max(...rows.map((row) => row.work_s.max));
  return [
    figureColumn("thread", "Thread", (row) => row.thread, count, "The main thread is 0"),
    {
      id: "name", label: "Busiest in", kind: "name",
      cell: (row) => row.function && FunctionName({ name: row.function }),
    },
    {
      id: "spread", label: "Work: mean, and min to max", kind: "chart",
      cell: (row) => html`<${SpreadBar} spread=${row.work_s} scale=${scale} group="USER" />`,
    },
    figureColumn("work", "Work", (row) => row.work_s.mean, seconds, "On a CPU, and not spinning"),
    figureColumn("spin", "Spin", (row) => row.spin_s, seconds, TERMS.spin),
    figureColumn("blocked", "Blocked", (row) => row.blocked_s, seconds, TERMS.blocked),
    figureColumn("core-wait", "Core wait", (row) => row.core_wait_s, seconds, TERMS.coreWait),
    figureColumn("ranks", "Ranks", (row) => row.ranks, count, "That have such a thread"),
  ];
}

/** @param {import("./links.js").Shown} props */
export function Threads({ run }) {
  return html`
    <${Card} title="Threads" note="Seconds of each working thread, averaged over the ranks.">
      <dl class="facts">
        <${Fact} label="Outside the main threads">${coreTime(run.other_threads_cpu_s)}<//>
        <${Fact} label="Spin" meaning=${TERMS.spin}>${coreTime(run.spin_core_s)}<//>
        <${Fact} label="Serial work" meaning="A main thread's work outside OpenMP's regions">
          ${duration(run.serial_s)}
        <//>
      </dl>
      <${SortedTable} label="Threads" columns=${threadColumns(run.thread_rows)}
        rows=${run.thread_rows} />
    <//>
    ${run.regions.length > 0 && html`
      <${Card} title="OpenMP regions" note="Seconds of work, averaged over the ranks.">
        <${SortedTable} label="OpenMP regions" columns=${REGION_COLUMNS} rows=${run.regions}
          parameter="regions" />
      <//>`}`;
}
