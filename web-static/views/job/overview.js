// The first view of a run: its functions, the regions that it named, and its ranks.
import { SpreadBar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { calls, finePercent, percent, plural, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { Functions } from "./functions.js";
import { RoutineNotes } from "./notes.js";
import { OtherThreads } from "./other-threads.js";
import { Ranks } from "./ranks.js";
import { Tasks } from "./tasks.js";

/** @param {{run: import("../../lib/types.js").Run}} props */
function NamedRegions({ run: { named_regions: rows = [], named_regions_omitted: omitted = 0 } }) {
  const scale = Math.max(...rows.map((row) => row.total_s.max));
  /** @type {import("../../components/table.js").Column<(typeof rows)[number]>[]} */
  const columns = [
    { id: "name", label: "Region", kind: "name", cell: (row) => html`<bdi>${row.name}</bdi>` },
    figureColumn("share", "Time", (row) => row.share_pct, finePercent),
    {
      id: "spread", label: "Mean, and min to max", kind: "chart",
      cell: (row) => html`<${SpreadBar} spread=${row.total_s} scale=${scale} group="USER" />`,
    },
    figureColumn("total", "Mean", (row) => row.total_s.mean, seconds),
    figureColumn("max", "Max", (row) => row.total_s.max, seconds),
    figureColumn("imbalance", "Imb. %", (row) => row.imbalance_pct, percent, TERMS.imbalancePct),
    figureColumn("self", "Self", (row) => row.self_s.mean, seconds, "Without the regions in it"),
    figureColumn("calls", "Calls", (row) => row.calls.mean, calls, "By a rank's main thread"),
    figureColumn("others", "Other threads", (row) => row.other_threads_s, seconds,
      "Their time in it, summed over threads and ranks"),
  ];
  return rows.length > 0 && html`
    <${Card} title="Named regions" note="Elapsed seconds of a rank's main thread.">
      <${SortedTable} label="Named regions" columns=${columns} rows=${rows} parameter="regions" />
      ${omitted > 0 && html`
        <p class="note">The report leaves out ${plural(omitted, "region")}.</p>`}
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Overview({ run }) {
  const rows = run.kind === "tasks" && run.tasks
    ? html`<${Tasks} tasks=${run.tasks} />`
    : html`<${Ranks} run=${run} />`;
  return html`
    <${Functions} run=${run} /><${OtherThreads} run=${run} /><${NamedRegions} run=${run} />
    ${rows}<${RoutineNotes} title="More of this run" notes=${run.notes} />
    ${run.next_experiment && html`
      <${Card} title="The next experiment">
        <p>${run.next_experiment.text}</p>
        <p><code>${run.next_experiment.command}</code></p>
      <//>`}`;
}
