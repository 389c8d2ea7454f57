// A run's memory: over time, by node and by rank.
import { Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { count, memory } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { ByRank } from "./by-rank.js";
import { SliceChart } from "./slices.js";

/** @type {import("./slices.js").SliceSeries[]} */
const SERIES = [
  { label: "Mean rank", colour: "--compute", shape: "area", valueOf: (at) => at.rss_kib?.mean },
  { label: "Largest rank", colour: "--text", shape: "dashes", valueOf: (at) => at.rss_kib?.max },
];

/** @type {import("../../components/table.js").Column<import("../../lib/types.js").NodeRow>[]} */
const NODE_COLUMNS = [
  { id: "node", label: "Node", kind: "text", cell: (row) => row.node, sortKey: (row) => row.node },
  figureColumn("ranks", "Ranks", (row) => row.ranks, count),
  figureColumn("cpus", "CPUs", (row) => row.cpus, count, "Allocated"),
  figureColumn("peak", "Peak", (row) => row.peak_rss_kib, memory, "Of all the step's processes"),
  figureColumn("counted", "Counted", (row) => row.limited_peak_kib, memory,
    "The peak of the memory that counts against the limit"),
  figureColumn("limit", "Limit", (row) => row.memory_limit_kib, memory),
];

/** @param {import("./links.js").Shown} props */
export function Memory({ run }) {
  const { peak_rss_kib: peak, largest_node: node, timeline } = run;
  const limit = node?.memory_limit_kib ? `, limit ${memory(node.memory_limit_kib)}` : "";
  /** @type {import("./by-rank.js").Column[]} */
  const columns = [
    {
      id: "time", label: "Peak memory", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.peak_rss_kib} scale=${peak?.max ?? 0} />`,
    },
    figureColumn("peak", "Peak", (row) => row.peak_rss_kib, memory, TERMS.peakMemory),
    { id: "cpus", label: "May run on CPUs", kind: "text", cell: (row) => row.cpus ?? "n/a" },
  ];
  return html`
    <${Card} title="Memory">
      <dl class="facts">
        <${Fact} label="Largest rank" note=${peak && `rank ${peak.max_rank}`}
          meaning=${TERMS.peakMemory}>${memory(peak?.max)}<//>
        <${Fact} label="Mean rank">${memory(peak?.mean)}<//>
        <${Fact} label="Smallest rank" note=${peak && `rank ${peak.min_rank}`}>
          ${memory(peak?.min)}
        <//>
        <${Fact} label="Fullest node" note=${!!node?.peak_rss_kib && `${node.node}${limit}`}>
          ${memory(node?.peak_rss_kib)}
        <//>
      </dl>
      ${timeline?.slices.some((slice) => slice.rss_kib) && html`
        <${SliceChart} label="Memory over time" timeline=${timeline} series=${SERIES}
          formatY=${memory} binary />`}
    <//>
    <${Card} title="Memory by node"
      note=${run.node_rows.length < run.nodes && `The first ${count(run.node_rows.length)}.`}>
      <${SortedTable} label="Memory by node" columns=${NODE_COLUMNS} rows=${run.node_rows}
        order="-peak" firstRows=${8} />
    <//>
    <${ByRank} title="Memory by rank" run=${run} columns=${columns} order="-peak" />`;
}
