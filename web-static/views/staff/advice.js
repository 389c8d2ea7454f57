// Who would gain from help: the reports' findings, added up by user and program.
import { Card, Select } from "../../components/controls.js";
import { FINDINGS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import {
  barColumn, dayColumn, EXAMPLES, hoursColumn, JOBS, PROGRAM, Rows, USER,
} from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/**
 * @typedef {import("./columns.js").Owner
 *   & {program: string, finding: string, gain_core_hours: number | null}} Row
 */

/** @param {{rows: Row[]}} props */
function AdviceTable({ rows }) {
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    USER,
    hoursColumn("gain_core_hours", "Saving", "Core-hours that following the advice would save."),
    barColumn(rows, "gain_core_hours", () => "ETC"),
    PROGRAM,
    {
      id: "finding", label: "Finding", kind: "name", sortKey: (row) => row.finding,
      cell: ({ finding }) => html`${FINDINGS.get(finding)}<span class="note">${finding}</span>`,
    },
    hoursColumn("core_hours", "Used", "Core-hours of the runs that had the finding."),
    JOBS, dayColumn("last_seen", "Last seen"), EXAMPLES,
  ];
  return html`<${Rows} label="Advice" columns=${columns} rows=${rows} />`;
}

/** @param {{reader: import("./frame.js").Reader}} props */
export function Advice({ reader }) {
  const [finding, setFinding] = useQueryState("finding", "");
  return html`
    <${Card} title=${reader.role === "user" ? "What could you save?" : "Who would gain from help?"}
      note="A job's page has the evidence and the step to take. Savings overlap."
      tools=${html`
        <${Select} label="Finding" value=${finding} onChange=${setFinding}
          options=${[["", "Any"], ...FINDINGS]} />`}>
      <${Answered} answer=${useQuestion("advice", { finding })}
        none="No run had ${finding ? "this" : "a"} finding."
        show=${(/** @type {Row[]} */ rows) => html`<${AdviceTable} rows=${rows} />`} />
    <//>`;
}
