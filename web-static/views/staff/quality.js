// Can the data be trusted? What is missing from the profiles, and what they cost.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { SortedTable } from "../../components/table.js";
import { count, orNotAvailable, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { columnsOf, CORE_HOURS, countColumn, dayColumn, EXAMPLES, JOBS } from "./columns.js";
import { sumOf } from "./figures.js";
import { PeriodSwitch } from "./periods.js";
import { Answered, MOST_ROWS, useQuestion } from "./question.js";

/** @typedef {Record<string, number | null>} Row */

const smallPercent = orNotAvailable((value) => `${value.toFixed(2)}%`);

/** Each is counted among `whole`. */
const GAPS = [
  {
    field: "incomplete_jobs", label: "Incomplete jobs", whole: "jobs", noun: "job",
    meaning: "Running, or with a node or rank that never reported.",
  },
  {
    field: "ranks_missing", label: "Ranks missing", whole: "ranks", noun: "rank",
    meaning: "Ranks of which no profile came.",
  },
];

/** Each is a share of `whole`. */
const SHARES = [
  {
    field: "stacks_cut_pct", label: "Stacks cut", whole: "samples",
    meaning: "Samples whose stack could not be followed to its start.",
  },
  {
    field: "unnamed_pct", label: "Unnamed", whole: "core_hours",
    meaning: "CPU time in functions without a name, or with no known stack.",
  },
  {
    field: "overhead_pct", label: "Overhead", whole: "core_hours",
    meaning: "What profiling cost, as a share of the CPU time.",
  },
];

const COLUMNS = [
  dayColumn("period", "From"), JOBS, CORE_HOURS,
  ...GAPS.map(({ field, label, meaning }) => countColumn(field, label, meaning)),
  countColumn("samples", "Samples"),
  columnsOf(smallPercent)("samples_dropped_pct", "Dropped", "Samples for which there was no room."),
  ...SHARES.map(({ field, label, meaning }) => columnsOf(smallPercent)(field, label, meaning)),
  EXAMPLES,
];

/**
 * @param {Row[]} rows
 * @param {string} field
 * @param {string} whole
 */
function overallShare(rows, field, whole) {
  const known = rows.filter((row) => row[field] !== null);
  const total = sumOf(known, (row) => row[whole]);
  const weighted = sumOf(known, (row) => (row[field] ?? 0) * (row[whole] ?? 0)) ?? 0;
  return total ? weighted / total : null;
}

/** @param {{rows: Row[]}} props */
function Periods({ rows }) {
  return html`
    <dl class="facts">
      ${GAPS.map(({ field, label, meaning, whole, noun }) => html`
        <${Fact} label=${label} meaning=${meaning}
          note="of ${plural(sumOf(rows, (row) => row[whole]) ?? 0, noun)}">
          ${count(sumOf(rows, (row) => row[field]))}
        <//>`)}
      ${SHARES.map(({ field, label, meaning, whole }) => html`
        <${Fact} label=${label} meaning=${meaning} note="of the ${whole.replace("_", "-")}">
          ${smallPercent(overallShare(rows, field, whole))}
        <//>`)}
    </dl>
    <${SortedTable} label="Data quality" columns=${COLUMNS} rows=${rows} order="-period" />`;
}

export function Quality() {
  const [by, setBy] = useQueryState("by", "week");
  return html`
    <${Card} title="Can the data be trusted?"
      tools=${html`<${PeriodSwitch} by=${by} onChange=${setBy} />`}>
      <${Answered} answer=${useQuestion("quality", { by, limit: MOST_ROWS })}
        none="No program was profiled in these jobs."
        show=${(/** @type {Row[]} */ rows) => html`<${Periods} rows=${rows} />`} />
    <//>`;
}
