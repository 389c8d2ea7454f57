// The programs whose floating-point code leaves the vector units idle.
import { Card } from "../../components/controls.js";
import { html } from "../../lib/html.js";
import {
  barColumn, CORE_HOURS, EXAMPLES, hoursColumn, JOBS, percentColumn, PROGRAM, Rows, USERS,
} from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/** @typedef {{program: string, narrow_core_hours: number}} Row */

const OF_PROGRAM = "Floating-point code of this width, as a share of the program's core-hours.";

/** @param {{rows: Row[]}} props */
function WidthTable({ rows }) {
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    PROGRAM,
    hoursColumn("narrow_core_hours", "Narrow core-hours",
      "In floating-point code that is scalar, or 128 bits wide on a CPU with wider vectors."),
    barColumn(rows, "narrow_core_hours", () => "USER"),
    CORE_HOURS,
    percentColumn("scalar_pct", "Scalar", OF_PROGRAM),
    percentColumn("bits_128_pct", "128 bits", OF_PROGRAM),
    percentColumn("bits_256_pct", "256 bits", OF_PROGRAM),
    percentColumn("bits_512_pct", "512 bits", OF_PROGRAM),
    JOBS, USERS, EXAMPLES,
  ];
  return html`<${Rows} label="Vectors" columns=${columns} rows=${rows} />`;
}

export function Vectors() {
  return html`
    <${Card} title="Which programs leave the vector units idle?"
      note="Code that waits for memory gains little from wider vectors. A job's Loops show more.">
      <${Answered} answer=${useQuestion("vectors")} none="No floating-point code was decoded."
        show=${(/** @type {Row[]} */ rows) => html`<${WidthTable} rows=${rows} />`} />
    <//>`;
}
