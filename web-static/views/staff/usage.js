// One function or library, and the programs, users and jobs behind it.
import { Card, Switch } from "../../components/controls.js";
import { finePercent, shortBuild } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, useQueryState } from "../../lib/routes.js";
import {
  barColumn, CORE_HOURS, dayColumn, EXAMPLES, JOBS, PROGRAM, Rows, USER, USERS,
} from "./columns.js";
import { finestPeriod, PeriodChart } from "./periods.js";
import { Answered, MOST_ROWS, staffUrl, useQuestion } from "./question.js";

/** @typedef {import("./hotspots.js").Row} Hotspot */

/** @type {import("./columns.js").Column<any>} */
const PROGRAM_TO_USERS = {
  ...PROGRAM,
  cell: ({ program }) => html`
    <a href=${hereWith({ program, by: "user" })}><bdi>${program}</bdi></a>`,
};

/** @type {import("./columns.js").Column<any>} */
const USER_TO_JOBS = {
  ...USER,
  kind: "name",
  cell: ({ user_name: name, uid, cluster }) => html`
    <a href=${hereWith({ user: name ?? uid, by: "job" })}><bdi>${name ?? uid}</bdi></a>
    <span class="note"><bdi>${cluster}</bdi></span>`,
};

/** @type {import("./columns.js").Column<any>} */
const WHICH_FILE = {
  id: "file", label: "In", kind: "name",
  cell: ({ library, path, build_id: build }) => html`
    <bdi>${path ?? library}</bdi><span class="note code">${shortBuild(build, 12)}</span>`,
};

/** @param {{rows: any[], by: string, group: string}} props */
function UsageTable({ rows, by, group }) {
  const files = new Set(rows.map((row) => `${row.library} ${row.build_id ?? row.path}`));
  const hours = [
    ...(files.size > 1 ? [WHICH_FILE] : []), CORE_HOURS, barColumn(rows, "core_hours", () => group),
  ];
  const columns = new Map([
    ["program", [PROGRAM_TO_USERS, ...hours, JOBS, USERS, EXAMPLES]],
    ["user", [USER_TO_JOBS, ...hours, JOBS, EXAMPLES]],
    ["job", [{ ...EXAMPLES, label: "Job" }, PROGRAM, USER, dayColumn("day", "Day"), ...hours]],
  ]);
  return html`<${Rows} label="Usage" columns=${columns.get(by)} rows=${rows} />`;
}

/** @param {{trend: import("./hotspots.js").Trend, by: string}} props */
function TrendChart({ trend, by }) {
  /** @type {import("./periods.js").Measure<(typeof trend)[0]>[]} */
  const measures = [
    { label: "Share", colour: "--etc", shape: "area", valueOf: (point) => point.share_pct },
  ];
  return html`
    <h3>Its share of the core-hours in each ${by}</h3>
    <${PeriodChart} label="Its share over time" rows=${trend} by=${by} measures=${measures}
      height=${170} formatY=${finePercent} />`;
}

export function Usage() {
  const subject = currentQuery(["function", "library", "build_id"]);
  const [by, setBy] = useQueryState("by", "program");
  const answer = useQuestion("usage", { ...subject, by });
  /** @type {import("./question.js").Answer<Hotspot>} */
  const hotspots = useQuestion(subject.function && "hotspots", {
    library: subject.library, limit: MOST_ROWS,
  });
  const hotspot = hotspots.data?.rows.find(
    (row) => row.function === subject.function && row.library === subject.library);
  const note = subject.function ? subject.library && `In ${subject.library}.` : html`
    ${subject.build_id ? `Build ${subject.build_id}. ` : "All builds. "}
    <a href=${staffUrl("hotspots", { library: subject.library })}>See its hottest functions</a>`;
  return html`
    <${Card} title=${html`Who uses <bdi class="code">${subject.function ?? subject.library}</bdi>?`}
      note=${note} tools=${html`
        <${Switch} label="By" value=${by} onChange=${setBy}
          options=${[["program", "Programs"], ["user", "Users"], ["job", "Jobs"]]} />`}>
      ${hotspots.data && hotspot?.trend && hotspot.trend.length > 1 && html`
        <${TrendChart} trend=${hotspot.trend} by=${finestPeriod(hotspots.data, "month")} />`}
      <${Answered} answer=${answer} none="No time of these jobs is counted for it."
        show=${(/** @type {unknown[]} */ rows) => html`
          <${UsageTable} rows=${rows} by=${by} group=${hotspot?.function_group ?? "ETC"} />`} />
    <//>`;
}
