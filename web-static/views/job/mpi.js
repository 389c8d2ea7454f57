// A run's MPI calls: from where they were made and, in mode full, what they moved between whom.
import { Bar, SpreadBar } from "../../components/bars.js";
import { Card, Select } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable, Table } from "../../components/table.js";
import { bytes, calls as meanCalls, count, plural, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { Matrix } from "./matrix.js";

/** @typedef {import("../../lib/types.js").MpiCall} MpiCall */

/** @param {{calls: import("../../lib/types.js").Run["calls"]}} props */
function Callers({ calls }) {
  const rows = calls.filter(({ group }) => group === "MPI");
  /** @type {import("../../components/table.js").Column<(typeof rows)[number]>[]} */
  const columns = [
    {
      id: "call", label: "Call", kind: "name", sortKey: (row) => row.callee,
      cell: (row) => FunctionName({ name: row.callee }),
    },
    {
      id: "caller", label: "From", kind: "name", sortKey: (row) => row.caller,
      cell: (row) => FunctionName({ name: row.caller }),
    },
    {
      id: "bar", label: "Time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.mean_s} scale=${rows[0].mean_s} group="MPI" />`,
    },
    figureColumn("mean", "Mean", (row) => row.mean_s, seconds),
  ];
  return html`
    <${Card} title="MPI calls by caller" note="Seconds of a rank, from its samples.">
      ${rows.length > 0
        ? html`<${SortedTable} label="MPI calls by caller" columns=${columns} rows=${rows}
            order="-mean" parameter="callers" firstRows=${8} />`
        : html`<p>No sample fell in an MPI call.</p>`}
    <//>`;
}

/** @param {{calls: MpiCall[], ranks: number}} props */
function Counts({ calls, ranks }) {
  const scale = Math.max(...calls.map((row) => row.time_s.max));
  /** @type {import("../../components/table.js").Column<MpiCall>[]} */
  const columns = [
    { id: "name", label: "Call", kind: "name", cell: FunctionName, sortKey: (row) => row.name },
    {
      id: "spread", label: "Mean, and min to max", kind: "chart",
      cell: (row) => html`<${SpreadBar} spread=${row.time_s} scale=${scale} group="MPI" />`,
    },
    figureColumn("mean", "Mean", (row) => row.time_s.mean, seconds),
    figureColumn("max", "Max", (row) => row.time_s.max, seconds),
    figureColumn("wait", "Waiting", (row) => row.wait_s?.mean, seconds,
      "In a collective: an estimate of the mean time spent waiting for late ranks"),
    figureColumn("calls", "Calls", (row) => row.calls.mean, meanCalls,
      "The mean over the ranks, rounded up"),
    figureColumn("all-calls", "In all", (row) => row.total_calls, count, "The calls of all ranks"),
    figureColumn("bytes", "Bytes", (row) => row.bytes?.mean, bytes, "The mean over the ranks"),
  ];
  return html`
    <${Card} title="MPI calls"
      note="Per rank, from ${plural(ranks, "rank")}. Times are elapsed, core wait included.">
      <${SortedTable} label="MPI calls" columns=${columns} rows=${calls} order="-mean"
        firstRows=${8} />
    <//>`;
}

/** @param {{calls: MpiCall[]}} props those that have sizes */
function Sizes({ calls }) {
  const [name, setName] = useQueryState("call", calls[0].name);
  const call = calls.find((one) => one.name === name) ?? calls[0];
  const scale = Math.max(...call.sizes.map(({ messages }) => messages));
  /** @type {import("../../components/table.js").Column<MpiCall["sizes"][number]>[]} */
  const columns = [
    figureColumn("from", "From", (row) => row.min_bytes, bytes),
    figureColumn("to", "To", (row) => row.max_bytes, bytes),
    figureColumn("messages", "Messages", (row) => row.messages, count),
    {
      id: "time", label: "How many", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.messages} scale=${scale} group="MPI" />`,
    },
  ];
  return html`
    <${Card} title="Message sizes" note="The messages of all ranks." tools=${html`
        <${Select} label="Call" options=${calls.map((one) => [one.name, one.name])}
          value=${call.name} onChange=${setName} />`}>
      <${Table} label="Message sizes" columns=${columns} rows=${call.sizes} />
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Mpi({ run: { calls, mpi_traffic: traffic } }) {
  if (!traffic || traffic.not_counted) {
    return html`
      <${Callers} calls=${calls} />
      <${Notice} title="Messages were not counted">
        <p>
          ${traffic ? html`<em>Counts</em>, above, says why.` : html`
            Run the job with <code>--profile=full</code> to see counts, message sizes and the
            communication matrix.`}
        </p>
      <//>`;
  }
  const sized = traffic.calls.filter(({ sizes }) => sizes?.length > 0);
  return html`
    <${Counts} calls=${traffic.calls} ranks=${traffic.ranks_counted} />
    <${Matrix} matrix=${traffic.matrix} />
    ${sized.length > 0 && html`<${Sizes} calls=${sized} />`}
    <${Callers} calls=${calls} />`;
}
