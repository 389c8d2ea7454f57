// The hottest functions, and how their shares have moved.
import { Card, Field } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { orNotAvailable, signed } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { barColumn, columnsOf, CORE_HOURS, JOBS, PROGRAMS, Rows, SHARE, USERS } from "./columns.js";
import { Answered, staffUrl, useQuestion } from "./question.js";

/** @typedef {{period: string, share_pct: number | null}[]} Trend */

/**
 * @typedef {object} Row
 * @property {string} function
 * @property {string | null} library
 * @property {string} function_group
 * @property {Trend | null} trend
 */

/** @param {{trend: Trend}} props */
function Sparkline({ trend }) {
  const shares = trend.map((point) => point.share_pct ?? 0);
  const most = Math.max(...shares) || 1;
  const points = shares.map((share, i) => `${i},${1 - share / most}`).join(" ");
  const last = shares.length - 1;
  return last > 0 && html`
    <svg class="sparkline" viewBox="0 0 ${last} 1" preserveAspectRatio="none" aria-hidden="true">
      <polygon points="0,1 ${points} ${last},1" /><polyline points=${points} />
    </svg>`;
}

/** @param {Row} row */
function nameCell({ function: name, library, function_group: group }) {
  return html`
    <a class="function" href=${staffUrl("function", { function: name, library })}>
      <${FunctionName} name=${name} library=${library} group=${group} />
    </a>`;
}

/** @param {{rows: Row[]}} props */
function HotspotTable({ rows }) {
  /** @type {import("./columns.js").Column<Row>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: nameCell, sortKey: (row) => row.function },
    CORE_HOURS, SHARE,
    barColumn(rows, "core_hours", (row) => row.function_group),
    {
      id: "trend", label: "Trend", kind: "text",
      meaning: "Its share by month, or by day in a span of 31 days or fewer.",
      cell: (row) => html`
        <div data-group=${row.function_group}><${Sparkline} trend=${row.trend ?? []} /></div>`,
    },
    columnsOf(orNotAvailable((points) => signed(points, 1)))("trend_pct", "Change",
      "Its share in the later half of the trend minus the earlier half, in percentage points."),
    JOBS, PROGRAMS, USERS,
  ];
  return html`<${Rows} label="Hotspots" columns=${columns} rows=${rows} />`;
}

/** @param {{library: string}} props */
function NoFunction({ library }) {
  return html`
    No function of <bdi>${library}</bdi> is listed. Time inside a library counts for the call that
    the program made, which may be another library's.${" "}
    <a href=${staffUrl("libraries", { library })}>See the time in its own code</a>`;
}

export function Hotspots() {
  const [library, setLibrary] = useQueryState("library", "");
  return html`
    <${Card} title="Which functions are hottest?" note="${TERMS.self} Open one to see who runs it."
      tools=${html`<${Field} label="Library" value=${library} onChange=${setLibrary} />`}>
      <${Answered} answer=${useQuestion("hotspots", { library })}
        none=${library ? html`<${NoFunction} library=${library} />` : "No CPU time was sampled."}
        show=${(/** @type {Row[]} */ rows) => html`<${HotspotTable} rows=${rows} />`} />
    <//>`;
}
