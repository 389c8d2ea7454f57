// What is slower than it was: the site events, and each series that changed.
import { Card, Switch } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { changePercent, duration, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { countColumn, dayColumn, hoursColumn, Rows } from "./columns.js";
import { coreHours, day } from "./figures.js";
import { Answered, noRegression, staffUrl, useQuestion } from "./question.js";

/**
 * A regression, as docs/regressions.md describes it.
 * @typedef {Record<"series" | "state" | "cluster" | "program" | "workload", string>
 *   & Record<"id" | "since" | "ranks" | "threads" | "nodes" | "runs" | "jobs", number>
 *   & Record<"before_s" | "after_s" | "change_pct" | "extra_core_hours", number>
 *   & Record<"change_low_pct" | "change_high_pct" | "gone_at" | "acknowledged_at", number | null>
 *   & Record<"function_before_s" | "function_after_s", number | null>
 *   & Record<`${"job" | "stored" | "run"}_${"before" | "after"}`, number | null>
 *   & Record<"function" | "library" | "cause" | "acknowledged_by" | "note", string | null>
 *   & {users: string[], changed: import("../../components/difference.js").Change[]}} Row
 */

/**
 * @typedef {Pick<Row, "cause" | "since" | "function" | "users" | "change_pct" | "extra_core_hours">
 *   & {series: number, programs: string[], regressions: number[]}} SiteEvent
 */

const STATES = [
  ["open", "Open"], ["new", "Newly found"], ["acknowledged", "Acknowledged"], ["gone", "Gone"],
  ["improvement", "Faster"], ["all", "All"],
];

const TONES = new Map([["open", "bad"], ["acknowledged", "warning"], ["gone", "plain"]]);

const NAMES_SHOWN = 5;

/** @param {{state: string}} props */
export function RegressionState({ state }) {
  return html`<span class="badge ${TONES.get(state) ?? "good"}">${state}</span>`;
}

/** @param {string[]} names */
export function listOf(names) {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** @param {Row} row */
export function layoutOf({ ranks, threads, nodes }) {
  const each = threads > 1 ? ` × ${threads} threads` : "";
  return `${plural(ranks, "rank")}${each} on ${plural(nodes, "node")}`;
}

/** @type {import("./columns.js").Column<Row>[]} */
const COLUMNS = [
  {
    id: "program", label: "Series", kind: "name", sortKey: (row) => row.program,
    meaning: "Runs of one program with the same input and layout, whoever ran them.",
    cell: (row) => html`
      <a href=${staffUrl("regression", { series: row.series, id: row.id })}>
        <bdi>${row.program}</bdi>
      </a>
      <span class="note">${layoutOf(row)}</span>`,
  },
  {
    id: "change", label: "Change", kind: "number", sortKey: (row) => row.change_pct,
    figure: (row) => row.change_pct, unit: "%",
    cell: (row) => html`
      <strong>${changePercent(row.change_pct)}</strong>
      <span class="note below">${duration(row.before_s)} → ${duration(row.after_s)}</span>`,
  },
  dayColumn("since", "Since"),
  {
    id: "state", label: "State", kind: "text",
    cell: ({ state, note }) => html`
      <${RegressionState} state=${state} />
      ${note && html`<span class="note remark"><bdi>${note}</bdi></span>`}`,
  },
  {
    id: "function", label: "Mostly in", kind: "name",
    cell: (row) => (row.function === null
      ? "n/a"
      : html`<${FunctionName} name=${row.function} library=${row.library} />`),
  },
  {
    id: "cause", label: "Suspect", kind: "name",
    meaning: "The likeliest of the things that changed at the same time.",
    cell: ({ cause }) => html`<bdi>${cause ?? "none found"}</bdi>`,
  },
  countColumn("runs", "Runs"),
  hoursColumn("extra_core_hours", "Core-hours", "Extra, compared with the earlier typical time."),
];

/** @param {{event: SiteEvent}} props */
function EventNotice({ event }) {
  const faster = event.change_pct < 0;
  return html`
    <section class="notice ${faster ? "good" : "warning"}">
      <h2>Site event: <bdi>${event.cause ?? "no known cause"}</bdi></h2>
      <p>
        From ${day(event.since)}, ${plural(event.series, "series", "series")} changed by a median
        of <strong>${changePercent(event.change_pct)}</strong>
        ${event.function && html`, mostly in <bdi class="code">${event.function}</bdi>`}. That
        has ${faster ? "saved" : "cost"}${" "}
        <strong>${coreHours(Math.abs(event.extra_core_hours))} core-hours</strong>.
      </p>
      <p class="note">
        Programs: <bdi>${listOf(event.programs)}</bdi>. Users: <bdi>${listOf(event.users)}</bdi>.
      </p>
    </section>`;
}

export function Regressions() {
  const [state, setState] = useQueryState("state", "open");
  /** @type {import("./question.js").Answer<SiteEvent>} */
  const events = useQuestion("site-events", { state });
  return html`
    ${events.data?.rows.map((event) => html`<${EventNotice} event=${event} />`)}
    <${Card} title="What is slower than it was?"
      note="Lasting changes in the time of runs that do the same work. Open one to see its runs."
      tools=${html`
        <${Switch} label="State" options=${STATES} value=${state} onChange=${setState} />`}>
      <${Answered} answer=${useQuestion("regressions", { state })}
        none=${state === "new"
          ? "No open regression was found in these days."
          : noRegression(state === "open" ? "open regression" : "such change")}
        show=${(/** @type {Row[]} */ rows) => html`
          <${Rows} label="Regressions" columns=${COLUMNS} rows=${rows} />`} />
    <//>`;
}
