// Answers with a row for each day, week or month, and charts of them.
import { Chart } from "../../components/chart.js";
import { Switch } from "../../components/controls.js";
import { html } from "../../lib/html.js";
import { day, startOf } from "./figures.js";

/** @typedef {{period: string}} Row */

/**
 * @template R
 * @typedef {Omit<import("../../components/chart.js").Series, "values">
 *   & {valueOf: (row: R) => number | null}} Measure
 */

export const DAY_MS = 86_400_000;
const MOST_DAYS_BY_DAY = 31;

/**
 * "day" for an answer of few days, by the rule that the server has for a hotspot's trend.
 * @param {{since: string | null, until: string | null}} reply
 * @param {string} otherwise
 */
export function finestPeriod({ since, until }, otherwise) {
  const days = 1 + (Date.parse(until ?? "") - Date.parse(since ?? "")) / DAY_MS;
  return days <= MOST_DAYS_BY_DAY ? "day" : otherwise;
}

const PERIODS = [["day", "Day"], ["week", "Week"], ["month", "Month"], ["all", "All"]];

/** @param {{by: string, onChange: (by: string) => void, forChart?: boolean}} props */
export function PeriodSwitch({ by, onChange, forChart }) {
  const options = PERIODS.filter(([period]) => !forChart || period !== "all");
  return html`<${Switch} label="Period" value=${by} onChange=${onChange} options=${options} />`;
}

/**
 * @param {Date} start
 * @param {string} by
 */
export function nextPeriod(start, by) {
  const next = new Date(start);
  if (by === "month") {
    next.setUTCMonth(next.getUTCMonth() + 1);
  } else {
    next.setUTCDate(next.getUTCDate() + (by === "week" ? 7 : 1));
  }
  return next;
}

/**
 * Where each row's period begins, and where it ends if no other begins there.
 * @template {Row} R
 * @param {R[]} rows
 * @param {string} by
 * @returns {{x: number, row: R | null}[]}
 */
function edgesOf(rows, by) {
  return rows.flatMap((row, i) => {
    const start = startOf(row.period);
    const end = nextPeriod(start, by);
    const last = i + 1 === rows.length;
    const opening = { x: start.getTime() / 1000, row };
    const closing = { x: end.getTime() / 1000, row: last ? row : null };
    return last || startOf(rows[i + 1].period) > end ? [opening, closing] : [opening];
  });
}

/**
 * Other props go to the chart.
 * @template {Row} R
 * @param {object} props
 * @param {R[]} props.rows
 * @param {string} props.by
 * @param {Measure<R>[]} props.measures
 */
export function PeriodChart({ rows, by, measures, ...chart }) {
  const edges = edgesOf(rows, by);
  const series = measures.map(({ valueOf, ...look }) => ({
    ...look,
    values: edges.map(({ row }) => (row ? valueOf(row) : 0)),
  }));
  /** @param {number} index */
  function describe(index) {
    const { x, row } = edges[index];
    const period = by === "day" ? day(x) : `The ${by} from ${day(x)}`;
    return row ? period : "No jobs";
  }
  return html`
    <${Chart} x=${edges.map(({ x }) => x)} series=${series} steps describe=${describe}
      ...${chart} />`;
}
