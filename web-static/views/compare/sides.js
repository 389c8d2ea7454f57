// Choosing the two runs of a comparison. A side is "a" or "b", as in the address's parameters.
import { Legend, ShareBar } from "../../components/bars.js";
import { Card, Field, Select } from "../../components/controls.js";
import { sentence, Unanswered } from "../../components/notice.js";
import { figureColumn, Table } from "../../components/table.js";
import { useApi } from "../../lib/api.js";
import { dateTime, duration, jobLabel, plural, userLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, navigate, siteUrl } from "../../lib/routes.js";
import { rowNoun } from "../job/kinds.js";

/** @typedef {import("../../lib/types.js").Report} Report */
/** @typedef {import("../../lib/api.js").JobRow} JobRow */
/** @typedef {import("../../lib/api.js").Answer<{rows: JobRow[]}>} JobsAnswer */
/** @typedef {Partial<Record<"job" | "stored" | "run", string | number | null>>} Choice */

const CANDIDATES = 15;

/** @param {string} side */
function choiceOf(side) {
  const [job, stored, run] = Object.values(currentQuery([side, `stored_${side}`, `run_${side}`]));
  return { job, stored, run };
}

/**
 * @param {string} side
 * @param {Choice} choice
 */
function choosing(side, { job, stored, run }) {
  return { [side]: job, [`stored_${side}`]: stored, [`run_${side}`]: run, zoom: null };
}

/**
 * What the address leaves open is chosen differently for A and for B. So the runs that were
 * compared are named.
 * @param {Record<"a" | "b", import("./compare.js").ComparedRun>} [compared]
 */
export function swapped(compared) {
  /** @param {"a" | "b"} side */
  const named = (side) => ({
    ...choiceOf(side),
    ...(compared && { stored: compared[side].stored_id, run: compared[side].run_id }),
  });
  return { ...choosing("a", named("b")), ...choosing("b", named("a")) };
}

/** @param {{side: string, report: Report, name: string}} props the run's id or number */
function ChosenRun({ side, report: { job, runs }, name }) {
  const choice = choiceOf(side);
  const run = runs.find(({ id, number }) => name === id || name === String(number));
  if (!run) {
    return html`<p class="note">This job has ${plural(runs.length, "profiled run")}.</p>`;
  }
  const page = siteUrl(`jobs/${jobLabel(job)}`, { stored_id: job.stored_id, run: run.id });
  const details = [
    `${userLabel(job)} on ${job.cluster}`, dateTime(run.start),
    `${duration(run.elapsed_s)} with ${plural(run.ranks, rowNoun(run))}`,
  ];
  return html`
    <p><a class="code" href=${page}><bdi>${run.command}</bdi></a></p>
    <p class="note">${details.join(" · ")}</p>
    ${runs.length > 1 && html`
      <${Select} label="Run" value=${run.id}
        options=${runs.map(({ id, number, program }) => [id, `${number}: ${program}`])}
        onChange=${(/** @type {string} */ next) => (
          navigate(hereWith(choosing(side, { ...choice, run: next }))))} />`}
    ${run.shares && html`<${ShareBar} shares=${run.shares} /><${Legend} shares=${run.shares} />`}`;
}

/** @param {{side: string, compared?: import("./compare.js").ComparedRun}} props */
export function Side({ side, compared }) {
  const { job, stored, run } = choiceOf(side);
  /** @type {import("../../lib/api.js").Answer<Report>} */
  const { data, failure } = useApi(job && `jobs/${encodeURIComponent(job)}`, {
    stored_id: stored, ...currentQuery(["cluster"]),
  });
  /** @param {string} id */
  const choose = (id) => navigate(hereWith(choosing(side, { job: id })));
  return html`
    <${Card} title=${side === "a" ? "A: the baseline" : "B: the other"} tools=${html`
      <${Field} label="Job ${side.toUpperCase()}" value=${job} onChange=${choose} />`}>
      ${!job && html`<p class="note">Enter a job's id, or choose one below.</p>`}
      ${job && !data && !failure && html`<${Unanswered} />`}
      ${failure && html`<p class="note">${sentence(failure.message)}</p>`}
      ${data && html`
        <${ChosenRun} side=${side} report=${data} name=${compared?.run_id ?? run ?? "1"} />`}
    <//>`;
}

/** @param {{side: string, jobs: JobRow[]}} props */
function CandidateTable({ side, jobs }) {
  /** @type {import("../../components/table.js").Column<JobRow>[]} */
  const columns = [
    {
      id: "job", label: "Job", kind: "text",
      cell: (job) => html`
        <a href=${hereWith(choosing(side, { job: jobLabel(job), stored: job.stored_id }))}>
          ${jobLabel(job)}
        </a>`,
    },
    {
      id: "name", label: "Name and program", kind: "name",
      cell: (job) => html`
        <bdi>${job.name}</bdi><span class="note"><bdi>${job.program}</bdi></span>`,
    },
    { id: "user", label: "User", kind: "text", cell: userLabel },
    figureColumn("start", "Started", (job) => job.start, dateTime),
    figureColumn("elapsed", "Elapsed", (job) => job.elapsed_s, duration),
  ];
  return jobs.length > 0
    ? html`<${Table} label="Jobs" columns=${columns} rows=${jobs} />`
    : html`<p class="empty">There is none to choose. Any job's id can be entered above.</p>`;
}

/**
 * The latest jobs; once one side is chosen, those of its program.
 * @param {{side: string}} props that is yet to be chosen
 */
export function Candidates({ side }) {
  const { job } = choiceOf(side === "a" ? "b" : "a");
  /** @type {JobsAnswer} */
  const found = useApi(job && "jobs", { job, limit: 1 });
  const chosen = found.data?.rows[0];
  const ready = !job || found.data || found.failure;
  /** @type {JobsAnswer} */
  const { data, failure } = useApi(ready ? "jobs" : null, {
    program: chosen?.program, limit: CANDIDATES,
  });
  const jobs = data?.rows.filter((row) => row.runs && row.stored_id !== chosen?.stored_id);
  const which = chosen?.program ? `jobs of ${chosen.program}` : "jobs";
  return html`
    <${Card} title="Choose ${side.toUpperCase()} among the latest ${which}">
      ${jobs
        ? html`<${CandidateTable} side=${side} jobs=${jobs} />`
        : html`<${Unanswered} failure=${failure} />`}
    <//>`;
}
