// What mode counts counted: calls and time, BLAS's matrix sizes, and what it had to leave out.
import { SpreadBar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { plural, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").CountedFunction} Counted */
/** @typedef {import("../../lib/types.js").UncountedFunction} Uncounted */

/** @param {number | null | undefined} count */
function whole(count) {
  return typeof count === "number" ? count.toLocaleString("en-US") : "n/a";
}

/** @param {Counted | Uncounted} row */
function nameCell({ name, library }) {
  return html`<bdi class="code">${name}</bdi><span class="note"><bdi>${library}</bdi></span>`;
}

/** @param {{rows: Counted[], omitted: number, several: boolean}} props */
function CountedTable({ rows, omitted, several }) {
  const scale = Math.max(...rows.map((row) => row.calls.max));
  /** @type {import("../../components/table.js").Column<Counted>[]} */
  const byRank = [
    {
      id: "spread", label: "Mean calls, and min to max", kind: "chart",
      cell: (row) => html`<${SpreadBar} spread=${row.calls} scale=${scale} group=${row.group} />`,
    },
    figureColumn("min", "Min", (row) => row.calls.min, whole, "The fewest calls of a rank"),
    figureColumn("max", "Max", (row) => row.calls.max, whole, "The most calls of a rank"),
    figureColumn("rank", "Rank", (row) => row.calls.max_rank, String, "The rank with the most"),
  ];
  /** @type {import("../../components/table.js").Column<Counted>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: nameCell, sortKey: (row) => row.name },
    {
      ...figureColumn("calls", "Calls", (row) => row.total_calls, whole, "By all ranks"),
      cell: (row) => `${row.exact ? "" : "≥ "}${whole(row.total_calls)}`,
    },
    ...(several ? byRank : []),
    figureColumn("time", "Time", (row) => row.time_s.mean, seconds,
      "The mean rank's sampled seconds inside it, in all threads"),
  ];
  return rows.length > 0 && html`
    <${Card} title="Counted functions" note="≥ marks a count that may be short.">
      <${SortedTable} label="Counted functions" columns=${columns} rows=${rows} order="-time" />
      ${omitted > 0 && html`
        <p class="note">The report leaves out ${plural(omitted, "function")}.</p>`}
    <//>`;
}

/** @param {import("../../lib/types.js").MatrixSize} size */
function describeSize({ least, most }) {
  return least.map((low, i) => (low === most[i] ? low : `${low}–${most[i]}`)).join(" × ");
}

/** @param {{functions: Counted[]}} props */
function Sizes({ functions }) {
  const rows = functions.flatMap(({ name, matrix_sizes: all = [], calls_of_other_sizes: rest }) => [
    ...all.map((size) => ({ name, sizes: describeSize(size), calls: size.calls })),
    ...(rest ? [{ name, sizes: "others", calls: rest }] : []),
  ]);
  /** @type {import("../../components/table.js").Column<(typeof rows)[number]>[]} */
  const columns = [
    { id: "name", label: "Routine", kind: "name", cell: (row) => html`<bdi>${row.name}</bdi>` },
    { id: "sizes", label: "Sizes", kind: "text", cell: (row) => row.sizes },
    figureColumn("calls", "Calls", (row) => row.calls, whole, "By all ranks and threads"),
  ];
  return rows.length > 0 && html`
    <${Card} title="Matrix sizes" note="In the order of the routine's arguments, as m × n × k.">
      <${SortedTable} label="Matrix sizes" columns=${columns} rows=${rows} parameter="sizes" />
    <//>`;
}

/** @param {{title: string, parameter: string, rows: (Counted | Uncounted)[]}} props */
function Reasons({ title, parameter, rows }) {
  /** @type {import("../../components/table.js").Column<Counted | Uncounted>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: nameCell, sortKey: (row) => row.name },
    { id: "why", label: "Because", kind: "name", cell: (row) => row.text },
  ];
  return rows.length > 0 && html`
    <${Card} title=${title}>
      <${SortedTable} label=${title} columns=${columns} rows=${rows} parameter=${parameter} />
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Calls({ run: { counts, ranks_reported: ranks } }) {
  if (!counts || counts.functions.length + counts.not_counted.length === 0) {
    return html`
      <${Notice} title="No calls were counted">
        <p>That needs <code>--profile=counts</code>, and functions in
          ${" "}<code>SITEPROF_FUNCTIONS</code> that the program calls.</p>
      <//>`;
  }
  const { functions, functions_omitted: omitted } = counts;
  return html`
    <${CountedTable} rows=${functions} omitted=${omitted} several=${ranks > 1} />
    <${Sizes} functions=${functions} />
    <${Reasons} title="Not counted" parameter="uncounted" rows=${counts.not_counted} />
    <${Reasons} title="Counts that may be short" parameter="short"
      rows=${functions.filter((row) => !row.exact)} />`;
}
