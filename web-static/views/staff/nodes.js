// Is it the node or the code? Each node's compute time against that of its peers.
import { Card } from "../../components/controls.js";
import { DifferenceBar } from "../../components/difference.js";
import { count, ratio } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { columnsOf, countColumn, EXAMPLES, hoursColumn, Rows } from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/**
 * @typedef {object} Row
 * @property {string} cluster
 * @property {string} node
 * @property {string | null} gpu
 * @property {number} ratio
 * @property {number} comparisons
 * @property {number} slow_comparisons
 * @property {string} verdict
 */

const METHOD = "In each MPI run, a node's median compute time is compared with the other nodes'. "
  + "A GPU's clock is compared with that of the run's other GPUs.";

const TONES = new Map([["slow", "bad"], ["unclear", "warning"], ["fine", "good"]]);

/** So that a healthy machine's small differences look small. */
const LEAST_SCALE = 0.25;

/** @param {Row} row */
function verdictCell({ verdict }) {
  return verdict === "unknown"
    ? html`<span class="note">too few runs</span>`
    : html`<span class="badge ${TONES.get(verdict)}">${verdict}</span>`;
}

/** @param {{rows: Row[]}} props */
function NodeTable({ rows }) {
  const scale = Math.max(LEAST_SCALE, ...rows.map((row) => Math.abs(row.ratio - 1)));
  const ratioColumn = columnsOf(ratio);
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    {
      id: "node", label: "Node", kind: "name", sortKey: (row) => row.node,
      cell: (row) => html`
        <bdi>${row.node}</bdi>
        <span class="note"><bdi>${[row.cluster, row.gpu].filter(Boolean).join(" · ")}</bdi></span>`,
    },
    {
      id: "verdict", label: "Verdict", kind: "text",
      meaning: "Slow: slower in at least 5 comparisons and 75% of all. Unclear: in over half, "
        + "or mostly with the same ranks, whose own work may be the cause.",
      cell: verdictCell,
    },
    ratioColumn("ratio", "Ratio", "Its compute time divided by other nodes'. Over 1 is slower."),
    {
      id: "bar", label: "", kind: "chart",
      cell: (row) => html`<${DifferenceBar} amount=${row.ratio - 1} scale=${scale} />`,
    },
    ratioColumn("recent_ratio", "Last 14 days", "The ratio in the period's last 14 days."),
    {
      id: "slow", label: "Slow in", kind: "number", sortKey: (row) => row.slow_comparisons,
      meaning: "The comparisons, one for each job and program, in which it took over 10% longer.",
      cell: (row) => `${count(row.slow_comparisons)} of ${count(row.comparisons)}`,
    },
    countColumn("programs", "Programs hit"),
    countColumn("users", "Users hit"),
    hoursColumn("core_hours", "Core-hours", "Compute time on it, in the compared runs."),
    { ...EXAMPLES, label: "Slow jobs" },
  ];
  return html`<${Rows} label="Nodes" columns=${columns} rows=${rows} />`;
}

export function Nodes() {
  return html`
    <${Card} title="Is it the node or the code?"
      note=${METHOD}>
      <${Answered} answer=${useQuestion("nodes")}
        none="Nothing to compare: that takes a complete MPI job on several nodes, over a second."
        show=${(/** @type {Row[]} */ rows) => html`<${NodeTable} rows=${rows} />`} />
    <//>`;
}
