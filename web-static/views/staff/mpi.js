// The MPI calls that take most time, by program and caller.
import { Card } from "../../components/controls.js";
import { html } from "../../lib/html.js";
import { barColumn, EXAMPLES, hoursColumn, JOBS, PROGRAM, Rows, SHARE, USERS } from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/** @typedef {{program: string, call: string, caller: string | null}} Row */

/** @param {Row} row */
function callCell({ call, caller }) {
  return html`
    <bdi class="code">${call}</bdi>
    <span class="note">
      ${caller === null ? "from callers that were not listed" : html`from <bdi>${caller}</bdi>`}
    </span>`;
}

/** @param {{rows: Row[]}} props */
function CallTable({ rows }) {
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    { id: "call", label: "Call", kind: "name", cell: callCell, sortKey: (row) => row.call },
    PROGRAM,
    hoursColumn("core_hours", "Core-hours", "Held by ranks in it, spinning or blocked."),
    { ...SHARE, meaning: "Of all core-hours held under these filters." },
    barColumn(rows, "core_hours", () => "MPI"),
    JOBS, USERS, EXAMPLES,
  ];
  return html`<${Rows} label="MPI calls" columns=${columns} rows=${rows} />`;
}

export function MpiCalls() {
  return html`
    <${Card} title="Which MPI calls dominate?"
      note="Time in a call includes waiting for other ranks, so see also the imbalance.">
      <${Answered} answer=${useQuestion("mpi")} none="No sample fell in an MPI call."
        show=${(/** @type {Row[]} */ rows) => html`<${CallTable} rows=${rows} />`} />
    <//>`;
}
