// One regression: its series of runs, the change point, the suspects, and staff's acknowledgement.
import { useState } from "../../vendor/hooks.js";
import { Chart } from "../../components/chart.js";
import { Card } from "../../components/controls.js";
import { Changes } from "../../components/difference.js";
import { Fact } from "../../components/facts.js";
import { Notice, sentence, Unanswered } from "../../components/notice.js";
import { SortedTable } from "../../components/table.js";
import { post, useApi } from "../../lib/api.js";
import { changePercent, duration, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, navigate, siteUrl } from "../../lib/routes.js";
import { columnsOf, jobLink } from "./columns.js";
import { compact, coreHours, day, moment, sumOf } from "./figures.js";
import { MOST_ROWS, staffUrl, useQuestion } from "./question.js";
import { layoutOf, listOf, RegressionState } from "./regressions.js";

/** @typedef {import("./regressions.js").Row} Row */

/**
 * @typedef {Record<"started_at" | "job_id" | "stored_id" | "run", number>
 *   & Record<"elapsed_s" | "net_elapsed_s", number>
 *   & {user_name: string | null, level_s: number | null}} Run
 */

/** A change is only seen beside the runs before it, so this view ignores the dates. */
const AT_ANY_TIME = { since: null, until: null, limit: MOST_ROWS };

/** @type {[name: string, seconds: number][]} */
const UNITS = [["h", 3600], ["min", 60]];

/** @type {import("./columns.js").Column<Run>[]} */
const RUN_COLUMNS = [
  {
    id: "job", label: "Job", kind: "text",
    cell: (run) => jobLink({ id: run.job_id, stored_id: run.stored_id }, { run: run.run }),
  },
  { id: "user", label: "User", kind: "name", cell: (run) => run.user_name },
  columnsOf(moment)("started_at", "Started (UTC)"),
  columnsOf(duration)("net_elapsed_s", "Time", "Elapsed, minus the longest core wait."),
  columnsOf(duration)("level_s", "Typical", "The typical time between the changes around it."),
];

/** @param {{row: Row, runs: Run[]}} props */
function Series({ row, runs }) {
  const [unit, unitSeconds] = UNITS.find(([, size]) => row.before_s >= 2 * size) ?? ["s", 1];
  const times = runs.map((run) => run.net_elapsed_s / unitSeconds);
  const levels = runs.map((run) => run.level_s && run.level_s / unitSeconds);
  const series = [
    { label: "Run", colour: "--link", shape: "points", values: times },
    { label: "Typical", colour: "--slower", values: levels },
  ];
  const marks = [
    { x: row.since, label: `${changePercent(row.change_pct)} ${row.cause ?? ""}` },
    ...(row.gone_at === null ? [] : [{ x: row.gone_at, label: "gone" }]),
  ].filter(({ x }) => x >= runs[0].started_at && x <= runs[runs.length - 1].started_at);

  /** @param {number} index */
  const describe = (index) => `Job ${runs[index].job_id}, ${day(runs[index].started_at)}`;

  /** @param {number} index */
  function open(index) {
    const { job_id: id, stored_id, run } = runs[index];
    navigate(siteUrl(`jobs/${id}`, { stored_id, run }));
  }
  return html`
    <${Chart} label="The time of each run of the series" x=${runs.map((run) => run.started_at)}
      series=${series} marks=${marks} height=${260} onPick=${open} describe=${describe}
      formatY=${(/** @type {number} */ time) => `${compact(time)} ${unit}`} />
    <details>
      <summary>List the runs</summary>
      <${SortedTable} label="Runs" columns=${RUN_COLUMNS} rows=${runs} order="-started_at" />
    </details>`;
}

/** @param {{row: Row}} props */
function History({ row }) {
  /** @type {import("./question.js").Answer<Run>} */
  const { data, failure } = useQuestion("series", { ...AT_ANY_TIME, series: row.series });
  if (!data) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  if (data.rows.length === 0) {
    return html`<p class="empty">None of its runs is still stored and passes the filters.</p>`;
  }
  const held = (sumOf(data.rows, (run) => run.elapsed_s) ?? 0) * row.ranks * row.threads;
  return html`
    <${Series} row=${row} runs=${data.rows} />
    <p class="note quality">
      The plot has ${data.more && "the latest "}${plural(data.rows.length, "run")} that you may
      see, which took ${coreHours(held / 3600)} core-hours. The change is measured on all
      runs of the series.
    </p>`;
}

/** @param {{row: Row}} props */
function Facts({ row }) {
  const interval = `${changePercent(row.change_low_pct)} to ${changePercent(row.change_high_pct)}`;
  const blame = `${duration(row.function_before_s)} → ${duration(row.function_after_s)}`;
  const usage = staffUrl("function", { function: row.function, library: row.library });
  return html`
    <dl class="facts">
      <${Fact} label="Change" meaning="Of a typical run's time, with its 95% interval."
        note=${interval}>${changePercent(row.change_pct)}<//>
      <${Fact} label="A typical run" note="was ${duration(row.before_s)}">
        ${duration(row.after_s)}
      <//>
      <${Fact} label="Since" note=${row.gone_at !== null && `until ${day(row.gone_at)}`}>
        ${day(row.since)}
      <//>
      <${Fact} label="Core-hours ${row.extra_core_hours < 0 ? "saved" : "lost"}"
        note="in ${plural(row.jobs, "job")} of ${listOf(row.users)}">
        ${coreHours(Math.abs(row.extra_core_hours))}
      <//>
      ${row.function && html`
        <${Fact} label="Mostly in" note=${blame}>
          <a class="code" href=${usage}><bdi>${row.function}</bdi></a>
        <//>`}
    </dl>`;
}

/** @param {{row: Row, onChange: () => void}} props */
function Acknowledgement({ row, onChange }) {
  const [problem, setProblem] = useState("");
  const done = row.state === "acknowledged";

  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  async function submit(event) {
    event.preventDefault();
    const note = String(new FormData(event.currentTarget).get("note"));
    const { failure } = await post("acknowledgements", {
      regression: row.id, ...(done ? { undo: 1 } : { note }),
    });
    return failure ? setProblem(`Nothing was changed. ${sentence(failure.message)}`) : onChange();
  }
  return html`
    <form class="tools acknowledge" onSubmit=${submit}>
      ${done ? html`
        <p>
          Acknowledged by <bdi>${row.acknowledged_by}</bdi> on ${day(row.acknowledged_at)}
          ${row.note && html`: <bdi>${row.note}</bdi>`}
        </p>` : html`
        <input name="note" aria-label="Note" placeholder="A note, such as a ticket" />`}
      <button>${done ? "Reopen" : "Acknowledge"}</button>
      ${problem && html`<p class="toned bad" role="alert">${problem}</p>`}
    </form>`;
}

/**
 * A series keeps the builds' ids alone. Their paths come from a comparison of two of its runs.
 * @param {Row["changed"]} changes
 * @param {Row["changed"]} compared
 */
function withPaths(changes, compared) {
  return changes.map((change) => compared.find(({ name, before, after }) =>
    name === change.name && before === change.before && after === change.after) ?? change);
}

/** @param {{row: Row}} props */
function Suspects({ row }) {
  const sides = {
    a: row.job_before, stored_a: row.stored_before, run_a: row.run_before,
    b: row.job_after, stored_b: row.stored_after, run_b: row.run_after,
  };
  const hasBoth = row.job_before !== null && row.job_after !== null;
  const { data } = useApi(hasBoth ? "compare" : null, sides);
  return html`
    <${Card} title="What changed at the same time" note="The likeliest cause comes first."
      tools=${hasBoth && html`
        <a href=${siteUrl("compare", sides)}>Compare a run before with one after</a>`}>
      <${Changes} changes=${withPaths(row.changed, data?.differs ?? [])}
        sides=${["Before", "After"]} />
    <//>`;
}

/** @param {{reader: import("./frame.js").Reader, onChange: () => void}} props */
function Details({ reader, onChange }) {
  const { series, id } = currentQuery(["series", "id"]);
  /** @type {import("./question.js").Answer<Row>} */
  const { data, failure } = useQuestion("regressions", { ...AT_ANY_TIME, series, state: "all" });
  const row = data?.rows.find((one) => String(one.id) === id);
  if (!data) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  if (!row) {
    return html`
      <${Notice} tone="warning" title="There is no such regression that you may see">
        <p>The filters may hide it. <a href=${staffUrl("regressions")}>See the regressions</a></p>
      <//>`;
  }
  const mayAcknowledge = reader.role === "staff" && ["open", "acknowledged"].includes(row.state);
  return html`
    <${Card} tools=${html`<${RegressionState} state=${row.state} />`}
      title="${row.program} became ${row.change_pct > 0 ? "slower" : "faster"}"
      note="${layoutOf(row)} · cluster ${row.cluster} · workload ${row.workload} · id ${row.id}">
      <${Facts} row=${row} />
      ${mayAcknowledge && html`<${Acknowledgement} row=${row} onChange=${onChange} />`}
      <${History} row=${row} />
    <//>
    <${Suspects} row=${row} />`;
}

/** @param {{reader: import("./frame.js").Reader}} props */
export function Regression({ reader }) {
  const [changes, setChanges] = useState(0);
  // A new key makes it ask again.
  return html`
    <${Details} key=${changes} reader=${reader} onChange=${() => setChanges(changes + 1)} />`;
}
