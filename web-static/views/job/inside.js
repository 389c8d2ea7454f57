// What ran inside a run's library calls.
import { Bar } from "../../components/bars.js";
import { Card, Search } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { finePercent, plural, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";

/** @typedef {import("../../lib/types.js").InnerFunction} InnerFunction */

const FIRST_ROWS = 25;

/** @param {string | undefined} name */
function code(name) {
  return html`<bdi class="code">${name}</bdi>`;
}

/**
 * @param {number} scale the seconds that fill a bar
 * @returns {import("../../components/table.js").Column<InnerFunction>[]}
 */
function columnsFor(scale) {
  return [
    {
      id: "name", label: "Function", kind: "name",
      cell: (row) => html`<${FunctionName} ...${row} />`, sortKey: (row) => row.name,
    },
    figureColumn("share", "Time", (row) => row.share_pct, finePercent,
      "Its total, as a share of a rank's time"),
    {
      id: "bar", label: "Total time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.mean_total_s} scale=${scale} group=${row.group} />`,
    },
    figureColumn("total", "Total", (row) => row.mean_total_s, seconds, TERMS.total),
    figureColumn("self", "Self", (row) => row.mean_self_s, seconds,
      "Time in the function itself, and in code with no name that it called"),
    { id: "caller", label: "Main caller", kind: "name", cell: (row) => code(row.callers[0]?.name) },
    {
      id: "call", label: "Inside", kind: "name", meaning: "The call that the program made",
      cell: (row) => code(row.call), sortKey: (row) => row.call,
    },
  ];
}

/** @param {import("./links.js").Shown} props */
export function Inside({ run: { inside = [], inside_omitted: omitted = 0 } }) {
  const [find, setFind] = useQueryState("find", "");
  const rows = inside.filter(({ call, name }) =>
    `${call} ${name}`.toLowerCase().includes(find.toLowerCase()),
  );
  return html`
    <${Card} title="Inside library calls"
      note="A rank's mean seconds in what its library calls ran. Totals overlap."
      tools=${html`<${Search} label="Filter calls" value=${find} onChange=${setFind} />`}>
      <${SortedTable} label="Inside library calls" columns=${columnsFor(inside[0]?.mean_total_s)}
        rows=${rows} order="-total" firstRows=${FIRST_ROWS} />
      ${rows.length === 0 && html`<p class="empty">No call or function matches.</p>`}
      ${omitted > 0 && html`
        <p class="note">The report leaves out ${plural(omitted, "function")}.</p>`}
    <//>`;
}
