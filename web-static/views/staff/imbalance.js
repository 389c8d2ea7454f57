// Where ranks wait for the slowest one, by run, program or user.
import { Card, Switch } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import {
  barColumn, countColumn, dayColumn, EXAMPLES, hoursColumn, jobLink, JOBS, percentColumn, PROGRAM,
  Rows, USER,
} from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/**
 * @typedef {object} Row
 * @property {string | null} function
 * @property {string | null} library
 * @property {number} run
 * @property {number | null} slowest_rank
 * @property {string | null} slowest_node
 * @property {import("./columns.js").Example[] | null} examples
 */

/** @type {import("./columns.js").Column<Row>} */
const JOB = {
  id: "job", label: "Job", kind: "text",
  cell: ({ examples, run }) => (examples?.length ? jobLink(examples[0], { run }) : "deleted"),
};

/** @type {import("./columns.js").Column<Row>} */
const FUNCTION = {
  id: "function", label: "Mostly in", kind: "name",
  meaning: "The function outside MPI with the most imbalance.",
  cell: (row) => (row.function === null
    ? "n/a"
    : html`<${FunctionName} name=${row.function} library=${row.library} />`),
};

/** @type {import("./columns.js").Column<Row>} */
const SLOWEST = {
  id: "slowest", label: "Slowest", kind: "text",
  cell: ({ slowest_rank: rank, slowest_node: node }) => html`
    rank ${rank ?? "n/a"}<span class="note below"><bdi>${node}</bdi></span>`,
};

/** @param {{rows: Row[], by: string}} props */
function ImbalanceTable({ rows, by }) {
  const lost = [
    hoursColumn("lost_core_hours", "Core-hours", "Lost to waiting for the slowest rank."),
    barColumn(rows, "lost_core_hours", () => "MPI"),
    percentColumn("lost_pct", "Lost", "Of these runs' elapsed time, times their threads."),
    FUNCTION,
  ];
  const ranks = countColumn("ranks", "Ranks");
  const columns = new Map([
    ["program", [PROGRAM, ...lost, JOBS, EXAMPLES]],
    ["user", [USER, ...lost, JOBS, EXAMPLES]],
    ["run", [JOB, PROGRAM, USER, ...lost, ranks, SLOWEST, dayColumn("day", "Day")]],
  ]);
  return html`<${Rows} label="Imbalance" columns=${columns.get(by)} rows=${rows} />`;
}

export function Imbalance() {
  const [by, setBy] = useQueryState("by", "program");
  return html`
    <${Card} title="Where does imbalance cost most?"
      note="The slowest rank's time outside MPI minus the mean, times the run's working threads."
      tools=${html`
        <${Switch} label="By" value=${by} onChange=${setBy}
          options=${[["program", "Programs"], ["user", "Users"], ["run", "Runs"]]} />`}>
      <${Answered} answer=${useQuestion("imbalance", { by })}
        none="No run of ranks had an imbalance over 0.1 s and twice its sampling noise."
        show=${(/** @type {Row[]} */ rows) => html`<${ImbalanceTable} rows=${rows} by=${by} />`} />
    <//>`;
}
