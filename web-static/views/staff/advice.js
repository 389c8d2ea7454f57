// Who would gain from help: the reports' findings, added up by user and program.
import { Card, Select, Switch } from "../../components/controls.js";
import { FINDINGS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { hereWith, useQueryState } from "../../lib/routes.js";
import {
  barColumn, dayColumn, EXAMPLES, gpuColumns, hoursColumn, JOBS, ORDERS, PROGRAM, PROGRAMS, Rows,
  USER,
} from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/**
 * @typedef {import("./columns.js").Owner
 *   & {program: string, finding: string, gain_core_hours: number | null}} Row
 */

/** @param {{rows: Row[], byGpus: boolean}} props */
function AdviceTable({ rows, byGpus }) {
  const [saving, unit] = byGpus ? ["gain_gpu_hours", "GPU"] : ["gain_core_hours", "Core"];
  const used = hoursColumn("core_hours", "Used", "Core-hours of the runs that had the finding.");
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    USER,
    hoursColumn(saving, "Saving", `${unit}-hours that following the advice would save.`),
    barColumn(rows, saving, () => (byGpus ? "CUDA" : "ETC")),
    PROGRAM,
    {
      id: "finding", label: "Finding", kind: "name", sortKey: (row) => row.finding,
      cell: ({ finding }) => html`${FINDINGS.get(finding)}<span class="note">${finding}</span>`,
    },
    ...(byGpus ? gpuColumns(rows) : [used]),
    JOBS, dayColumn("last_seen", "Last seen"), EXAMPLES,
  ];
  return html`<${Rows} label="Advice" columns=${columns} rows=${rows} />`;
}

/** @param {{rows: unknown[]}} props */
function UserTable({ rows }) {
  /** @type {import("./columns.js").Column<any>[]} */
  const columns = [
    {
      ...USER,
      cell: ({ user_name: name, uid, cluster }) => html`
        <a href=${hereWith({ user: name ?? uid, by: null })}><bdi>${name ?? uid}</bdi></a>
        <span class="note below"><bdi>${cluster}</bdi></span>`,
    },
    hoursColumn("gain_core_hours", "Saving", "Core-hours that each run's largest finding saves."),
    barColumn(rows, "gain_core_hours", () => "ETC"),
    hoursColumn("core_hours", "Used", "Core-hours of all the user's runs."),
    JOBS, PROGRAMS, EXAMPLES,
  ];
  return html`<${Rows} label="Savings" columns=${columns} rows=${rows} />`;
}

function ByUser() {
  return html`
    <${Answered} answer=${useQuestion("savings")} none="No finding would save core-hours."
      show=${(/** @type {unknown[]} */ rows) => html`<${UserTable} rows=${rows} />`} />`;
}

/** @param {{finding: string, order: string}} props */
function ByFinding({ finding, order }) {
  return html`
    <${Answered} answer=${useQuestion("advice", { finding, order })}
      none="No run had ${finding ? "this" : "a"} finding${order === "gpus" ? " about GPUs" : ""}."
      show=${(/** @type {Row[]} */ rows) => html`
        <${AdviceTable} rows=${rows} byGpus=${order === "gpus"} />`} />`;
}

/** @param {{reader: import("./frame.js").Reader}} props */
export function Advice({ reader }) {
  const [finding, setFinding] = useQueryState("finding", "");
  const [by, setBy] = useQueryState("by", "finding");
  const [order, setOrder] = useQueryState("order", "cores");
  const byUser = by === "user";
  const tools = html`
    ${!byUser && html`
      <${Select} label="Finding" value=${finding} onChange=${setFinding}
        options=${[["", "Any"], ...FINDINGS]} />
      <${Switch} label="Saving of" value=${order} onChange=${setOrder} options=${ORDERS} />`}
    ${reader.role !== "user" && html`
      <${Switch} label="By" value=${by} onChange=${setBy}
        options=${[["finding", "Findings"], ["user", "Users"]]} />`}`;
  const overlap = byUser ? "A run counts with its largest finding." : "Savings overlap.";
  return html`
    <${Card} title=${reader.role === "user" ? "What could you save?" : "Who would gain from help?"}
      note="A job's page has the evidence and the step to take. ${overlap}" tools=${tools}>
      ${byUser ? html`<${ByUser} />` : html`<${ByFinding} finding=${finding} order=${order} />`}
    <//>`;
}
