// The tasks of a farm or a loop: how long they took, and which held the others up.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { figureColumn, Table } from "../../components/table.js";
import { coreTime, count, duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {NonNullable<import("../../lib/types.js").Run["tasks"]>} TaskFigures */

/** @type {import("../../components/table.js").Column<TaskFigures["stragglers"][number]>[]} */
const STRAGGLERS = [
  {
    id: "command", label: "Straggler", kind: "name", meaning: "It took over twice the median",
    cell: (row) => html`<bdi class="code">${row.command}</bdi>`,
  },
  { id: "node", label: "Node", kind: "text", cell: (row) => row.node },
  figureColumn("elapsed", "Elapsed", (row) => row.elapsed_s, duration),
];

/** @param {number} time */
function taskTime(time) {
  return time < 0.1 ? `${Math.round(1000 * time)} ms` : duration(time);
}

/** @param {{tasks: TaskFigures}} props */
export function Tasks({ tasks }) {
  const range = `${taskTime(tasks.shortest_s)} to ${taskTime(tasks.longest_s)}`;
  return html`
    <${Card} title="Tasks">
      <dl class="facts">
        <${Fact} label="Tasks" note="${count(tasks.at_once)} at a time">${count(tasks.count)}<//>
        <${Fact} label="Median" note=${range}>${taskTime(tasks.median_s)}<//>
        <${Fact} label="Failed">${count(tasks.failed_count)}<//>
        <${Fact} label="Idle at the end" note="after the last one started">
          ${coreTime(tasks.tail_idle_core_s)}
        <//>
      </dl>
      ${tasks.stragglers.length > 0 && html`
        <${Table} label="Stragglers" columns=${STRAGGLERS} rows=${tasks.stragglers} />`}
    <//>`;
}
