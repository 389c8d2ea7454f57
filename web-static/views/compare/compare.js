// Two runs side by side: which functions and calls take longer, and what differs in their set-up.
import { useMemo } from "../../vendor/hooks.js";
import { Card } from "../../components/controls.js";
import { Changes, DifferenceBar } from "../../components/difference.js";
import { FunctionName } from "../../components/facts.js";
import { FlameGraph } from "../../components/flame.js";
import { Notice, Unanswered } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { useApi } from "../../lib/api.js";
import { duration, seconds, signed } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, useTitle } from "../../lib/routes.js";
import { compareTrees } from "../../lib/tree.js";
import { Candidates, Side, swapped } from "./sides.js";

/**
 * @typedef {Record<"job" | "stored_id" | "run" | "start" | "elapsed_s" | "net_elapsed_s", number>
 *   & Record<"program" | "command" | "run_id", string>} ComparedRun
 */

/**
 * @typedef {Record<"a_s" | "b_s" | "difference_s" | "error_s", number>
 *   & {function: string, library: string | null, group: string, significant: boolean}} Row
 */

/**
 * @typedef {object} Comparison
 * @property {ComparedRun} a
 * @property {ComparedRun} b
 * @property {string[]} reasons
 * @property {number | null} difference_s
 * @property {number | null} difference_pct
 * @property {Row[]} rows
 * @property {Row[]} kernel_rows
 * @property {import("../../components/difference.js").Change[]} differs
 */

const PARAMETERS = ["a", "b", "run_a", "run_b", "stored_a", "stored_b", "cluster"];

/** @param {Comparison} comparison */
function headlineOf({ difference_s: gap, difference_pct: share }) {
  if (gap === null || share === null) {
    return "The time of one of the runs is not known";
  }
  const way = gap < 0 ? "less" : "longer";
  return `B took ${duration(Math.abs(gap))} ${way} than A (${signed(share, 1)}%)`;
}

/** @param {{comparison: Comparison}} props */
function Verdict({ comparison }) {
  const { a, b, rows, reasons } = comparison;
  const most = rows.find(({ significant }) => significant);
  return html`
    ${reasons.length > 0 && html`
      <${Notice} tone="warning" title="These runs are not comparable">
        <ul>${reasons.map((reason) => html`<li>${reason}</li>`)}</ul>
        <p>They may not have done the same work, so a difference below need not be one of speed.</p>
      <//>`}
    <section class="card verdict">
      <h2>${headlineOf(comparison)}</h2>
      <p>
        ${most ? html`
          The largest difference is in <bdi class="code">${most.function}</bdi>:${" "}
          ${duration(most.a_s)} in A, and ${duration(most.b_s)} in B.`
          : "No function differs by more than its sampling error and 1% of A's time."}
        ${" "}<span class="note">
          Core wait is left out: without it A took ${duration(a.net_elapsed_s)}, and B${" "}
          ${duration(b.net_elapsed_s)}.
        </span>
      </p>
    </section>`;
}

/** @param {{rows: Row[], ofKernels?: boolean}} props */
function FunctionDifferences({ rows, ofKernels = false }) {
  const scale = Math.max(...rows.map((row) => Math.abs(row.difference_s) + row.error_s));
  /** @type {import("../../components/table.js").Column<Row>[]} */
  const columns = [
    {
      id: "name", label: ofKernels ? "Kernel" : "Function", kind: "name",
      sortKey: (row) => row.function,
      cell: ({ function: name, library, group }) => (ofKernels
        ? html`<bdi class="code">${name}</bdi>`
        : html`<${FunctionName} name=${name} library=${library} group=${group} />`),
    },
    figureColumn("a", "A (s)", (row) => row.a_s, seconds, TERMS.self),
    figureColumn("b", "B (s)", (row) => row.b_s, seconds, TERMS.self),
    {
      ...figureColumn("difference", "B − A (s)", (row) => row.difference_s, seconds),
      cell: ({ difference_s: gap, significant }) => (significant
        ? html`<strong>${signed(gap, 2)}</strong>`
        : html`<span class="noise">${signed(gap, 2)}</span>`),
    },
    figureColumn("error", "Error (s)", (row) => row.error_s, (error) => `±${seconds(error)}`,
      "The 95% sampling error. It does not cover what varies from one run to the next."),
    {
      id: "bar", label: "Shorter or longer in B", kind: "chart",
      cell: (row) => html`
        <${DifferenceBar} amount=${row.difference_s} error=${row.error_s} scale=${scale} />`,
    },
  ];
  return html`
    <${Card} title=${ofKernels ? "By kernel" : "By function"}
      note="Mean self time. A difference in italics is within its error, or under 1% of A's time.">
      ${rows.length === 0 ? html`<p class="empty">No time was sampled in either run.</p>` : html`
        <${SortedTable} label=${ofKernels ? "Differences of kernels" : "Differences"}
          columns=${columns} rows=${rows} firstRows=${10} />`}
    <//>`;
}

/**
 * @param {ComparedRun} compared
 * @returns {import("../../lib/api.js").Answer<import("../../lib/tree.js").TreeAnswer>}
 */
function useTree({ job, stored_id, run_id: run }) {
  return useApi(`trees/${job}`, { stored_id, run });
}

/** @param {{a: ComparedRun, b: ComparedRun}} props */
function CallDifferences({ a, b }) {
  const base = useTree(a);
  const other = useTree(b);
  const tree = useMemo(
    () => base.data && other.data && compareTrees(base.data, other.data), [base.data, other.data]);
  return html`
    <${Card} title="By call path">
      ${tree
        ? html`<${FlameGraph} tree=${tree} compared=${["A", "B"]} />`
        : html`<${Unanswered} failure=${base.failure ?? other.failure} />`}
    <//>`;
}

/** @param {{comparison: Comparison}} props */
function Differences({ comparison }) {
  return html`
    <${Verdict} comparison=${comparison} />
    <${FunctionDifferences} rows=${comparison.rows} />
    ${comparison.kernel_rows.length > 0
      && html`<${FunctionDifferences} rows=${comparison.kernel_rows} ofKernels />`}
    <${CallDifferences} a=${comparison.a} b=${comparison.b} />
    <${Card} title="What differs in their set-up">
      <${Changes} changes=${comparison.differs} sides=${["A", "B"]} />
    <//>`;
}

export function CompareView() {
  const query = currentQuery(PARAMETERS);
  const both = query.a && query.b;
  /** @type {import("../../lib/api.js").Answer<Comparison>} */
  const { data, failure } = useApi(both ? "compare" : null, query);
  useTitle(both ? `Jobs ${query.a} and ${query.b}` : "Compare two jobs");
  return html`
    <header class="card-head">
      <h1>Compare two jobs</h1>
      ${(data || failure) && html`<a href=${hereWith(swapped(data))}>Swap A and B</a>`}
    </header>
    <div class="side-by-side">
      <${Side} side="a" compared=${data?.a} />
      <${Side} side="b" compared=${data?.b} />
    </div>
    ${!both && html`<${Candidates} side=${query.a ? "b" : "a"} />`}
    ${both && (data
      ? html`<${Differences} comparison=${data} />`
      : html`<${Unanswered} failure=${failure} />`)}`;
}
