// A job with several runs as a whole: its worst ending, all its findings, and its steps.
import { figureColumn, Table } from "../../components/table.js";
import { coreTime, count, duration, finePercent, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { runLink } from "./links.js";
import { typeset } from "./notes.js";

/** @typedef {import("../../lib/types.js").Report} Report */

const MOST_FINDINGS = 5;
const MOST_STEPS = 8;

/**
 * @param {Report} report
 * @param {number | null | undefined} place in the report's list, from 1
 */
function linkTo({ runs }, place) {
  return runLink(place ? runs[place - 1] : undefined);
}

/** @param {{report: Report}} props */
function Steps({ report }) {
  const largest = [...report.steps].sort((a, b) => (b.cpu_s ?? 0) - (a.cpu_s ?? 0));
  const rows = largest.slice(0, MOST_STEPS).sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  /** @type {import("../../components/table.js").Column<(typeof rows)[number]>[]} */
  const columns = [
    { id: "step", label: "Step", kind: "text", cell: (row) => row.name },
    figureColumn("elapsed", "Elapsed", (row) => row.elapsed_s, duration),
    figureColumn("cores", "Cores", (row) => row.cores, count),
    figureColumn("cpu", "CPU time", (row) => row.cpu_s, coreTime),
    figureColumn("share", "Of job", (row) => row.share_pct, finePercent,
      "Its CPU time as a share of the job's allocation"),
    { id: "run", label: "Mostly", kind: "name", cell: (row) => linkTo(report, row.run) },
    { id: "ending", label: "Ending", kind: "text", cell: (row) => row.ending?.text },
  ];
  const rest = largest.length - rows.length;
  return rows.length > 1 && html`
    <${Table} label="Steps" columns=${columns} rows=${rows} allRows=${report.steps} />
    ${rest > 0 && html`<p class="note">And ${plural(rest, "smaller step")}.</p>`}`;
}

/** @param {{report: Report}} props */
export function WholeJob({ report }) {
  const { job, runs, findings = [] } = report;
  if (runs.length < 2 && !job.failure) {
    return null;
  }
  const allocated = job.allocated_core_s ? ` of ${coreTime(job.allocated_core_s)} allocated` : "";
  const worst = job.worst_run ? runs[job.worst_run - 1] : undefined;
  const rest = findings.length - MOST_FINDINGS;
  return html`
    <section class="card" aria-label="The whole job">
      <h2>The whole job</h2>
      <p>It used ${coreTime(job.cpu_s)}${allocated}.</p>
      ${worst && job.worst_run !== job.troubled_run && html`
        <p>${runLink(worst)}, failed: ${worst.outcome}.</p>`}
      ${job.failure && html`
        <p>
          <bdi>${job.failure.program ?? `Step ${job.failure.step_name}`}</bdi>
          ${" "}failed: ${job.failure.ending.text}.
        </p>`}
      ${findings.length > 0 && runs.length > 1 && html`
        <section class="findings">
          <h3>What to do first, in all runs</h3>
          <ol>
            ${findings.slice(0, MOST_FINDINGS).map(({ run, text }) => html`
              <li>${linkTo(report, run)}: ${typeset(text)}</li>`)}
          </ol>
          ${rest > 0 && html`<p class="note">The runs have ${count(rest)} more.</p>`}
        </section>`}
      <${Steps} report=${report} />
    </section>`;
}
