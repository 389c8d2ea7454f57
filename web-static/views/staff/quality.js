// Can the data be trusted? What is missing from the profiles, and what they cost.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { SortedTable } from "../../components/table.js";
import { count, orNotAvailable, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, siteUrl, useQueryState } from "../../lib/routes.js";
import { columnsOf, CORE_HOURS, countColumn, dayColumn, EXAMPLES, JOBS } from "./columns.js";
import { startOf } from "./figures.js";
import { DAY_MS, nextPeriod, PeriodSwitch } from "./periods.js";
import { Answered, FILTERS, MOST_ROWS, useQuestion } from "./question.js";

/** @typedef {Record<string, any>} Row */

const smallPercent = orNotAvailable((value) => `${value.toFixed(2)}%`, "%");

const INCOMPLETE = "Running, or with a node or rank that never reported.";
const MISSING = "Ranks of which no profile came.";

const SHARES = [
  {
    field: "stacks_cut_pct", label: "Stacks cut", note: "of the samples",
    meaning: "Samples whose stack could not be followed to its start.",
  },
  {
    field: "unnamed_pct", label: "Unnamed", note: "of the core-hours",
    meaning: "CPU time in functions without a name, or with no known stack.",
  },
  {
    field: "overhead_pct", label: "Overhead", note: "where it was measured",
    meaning: "What profiling cost, as a share of the CPU time of the jobs that measured it.",
  },
];

/**
 * Leads to the list of these very jobs.
 * @param {Row} row
 * @param {string} by
 * @param {import("./question.js").Reply<Row>} reply
 */
function incompleteLink({ incomplete_jobs: jobs, period }, by, reply) {
  const periodEnd = new Date(nextPeriod(startOf(period), by).getTime() - DAY_MS).toISOString();
  const [, since] = [period, reply.since].sort();
  const [until] = by === "all" ? [reply.until] : [periodEnd.slice(0, 10), reply.until].sort();
  const list = siteUrl("", { ...currentQuery(FILTERS), since, until, zone: "UTC", complete: "no" });
  return jobs > 0 ? html`<a href=${list}>${count(jobs)}</a>` : count(jobs);
}

/** @param {{reply: import("./question.js").Reply<Row>}} props of one row, for all the days */
function Totals({ reply }) {
  const [row] = reply.rows;
  return html`
    <dl class="facts">
      <${Fact} label="Incomplete jobs" meaning=${INCOMPLETE} note="of ${plural(row.jobs, "job")}">
        ${incompleteLink(row, "all", reply)}
      <//>
      <${Fact} label="Ranks missing" meaning=${MISSING} note="of ${plural(row.ranks, "rank")}">
        ${count(row.ranks_missing)}
      <//>
      ${SHARES.map(({ field, ...fact }) => html`
        <${Fact} ...${fact}>${smallPercent(row[field])}<//>`)}
    </dl>`;
}

/** @param {{reply: import("./question.js").Reply<Row>, by: string}} props */
function Periods({ reply, by }) {
  const shareColumn = columnsOf(smallPercent);
  const columns = [
    dayColumn("period", "From"), JOBS, CORE_HOURS,
    {
      ...countColumn("incomplete_jobs", "Incomplete jobs", INCOMPLETE),
      cell: (/** @type {Row} */ row) => incompleteLink(row, by, reply),
    },
    countColumn("ranks_missing", "Ranks missing", MISSING),
    countColumn("samples", "Samples"),
    shareColumn("samples_dropped_pct", "Dropped", "Samples for which there was no room."),
    ...SHARES.map(({ field, label, meaning }) => shareColumn(field, label, meaning)),
    EXAMPLES,
  ];
  return html`
    <${SortedTable} label="Data quality" columns=${columns} rows=${reply.rows} order="-period" />`;
}

export function Quality() {
  const [by, setBy] = useQueryState("by", "week");
  const whole = useQuestion("quality", { by: "all" }).data;
  const answer = useQuestion("quality", { by, limit: MOST_ROWS });
  return html`
    <${Card} title="Can the data be trusted?"
      tools=${html`<${PeriodSwitch} by=${by} onChange=${setBy} />`}>
      ${whole && whole.rows.length > 0 && html`<${Totals} reply=${whole} />`}
      <${Answered} answer=${answer} none="No program was profiled in these jobs."
        show=${() => html`<${Periods} reply=${answer.data} by=${by} />`} />
    <//>`;
}
