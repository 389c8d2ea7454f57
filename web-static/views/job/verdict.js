// What bounds a run, what to do about it, and its main figures.
import { Legend, ShareBar } from "../../components/bars.js";
import { Fact } from "../../components/facts.js";
import { coreTime, count, duration, memory, percent, plural } from "../../lib/format.js";
import { TERMS, VERDICTS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { hasParallelRanks, rowNoun } from "./kinds.js";

/** @typedef {import("../../lib/types.js").Run} Run */

const NOTABLE_WAIT_SHARE = 0.05;
const NOTABLE_UNNAMED_PCT = 5;
const ROW_HEADINGS = { rank: "Ranks", worker: "Workers", task: "Tasks" };

/** @param {{run: Run}} props */
function RunFacts({ run }) {
  const parallel = hasParallelRanks(run);
  const runtime = run.interpreter && `${run.interpreter.language} ${run.interpreter.version}`;
  const layout = [plural(run.nodes, "node"), run.mpi, runtime].filter(Boolean).join(", ");
  const allocated = run.allocated_core_s;
  const allocation = allocated !== null && `${coreTime(allocated)} allocated`;
  const peak = run.peak_rss_kib;
  return html`
    <dl class="facts">
      <${Fact} label="Elapsed" note=${run.outcome}>${duration(run.elapsed_s)}<//>
      <${Fact} label="${ROW_HEADINGS[rowNoun(run)]} × threads" note=${layout}>
        ${count(run.tasks?.count ?? run.ranks)} × ${count(run.threads)}
      <//>
      <${Fact} label="CPU time" meaning=${TERMS.cpuTime} note=${allocation}>
        ${coreTime(run.cpu_s)}
      <//>
      <${Fact} label="Peak memory" meaning=${TERMS.peakMemory}
        note=${parallel && peak && `on rank ${peak.max_rank}`}>
        ${memory(peak?.max)}
      <//>
      ${parallel && html`
        <${Fact} label="Load balance" meaning=${TERMS.loadBalance} note="mean ÷ max work">
          ${percent(run.efficiency?.load_balance_pct)}
        <//>`}
      ${parallel && run.uses_mpi && html`
        <${Fact} label="Parallel efficiency" meaning=${TERMS.parallel} note="time outside MPI">
          ${percent(run.efficiency?.parallel_pct)}
        <//>`}
    </dl>`;
}

/**
 * Keeps a line from ending inside an option, or between a figure and its unit.
 * @param {string} text
 */
export function keepTogether(text) {
  return text
    .split(/(--[\w-]{1,24}|\d (?:s|min|h|[KMG]iB)\b)/)
    .map((part, index) => (index % 2 ? html`<span class="unbroken">${part}</span>` : part));
}

/** @param {{findings: import("../../lib/types.js").Finding[]}} props */
function Findings({ findings }) {
  if (findings.length === 0) {
    return null;
  }
  return html`
    <section class="findings">
      <h3>What to do first</h3>
      <ol>${findings.map((finding) => html`<li>${keepTogether(finding.text)}</li>`)}</ol>
    </section>`;
}

/** @typedef {{run: Run, overheadSeconds: number | null}} Props the overhead is the whole job's */

/** @param {Props} props */
function Quality({ run, overheadSeconds: overhead }) {
  const { ranks, ranks_reported: reported, quality } = run;
  const rate = quality.rate_hz === null ? "" : ` at ${count(quality.rate_hz)} Hz`;
  const error = quality.share_error_pct;
  const outside = run.outside?.share_pct ?? 0;
  const parts = [
    run.kind !== "tasks" && `${count(reported)} of ${plural(ranks, rowNoun(run))}`,
    `${plural(quality.samples, "sample")}${rate}`,
    error !== null
      && `shares within ±${Math.max(error, 0.1).toFixed(error < 2 ? 1 : 0)} percentage points`,
    run.stopped_s && `sampling stopped by the program for ${duration(run.stopped_s.mean)}`,
    outside > 0 && `${percent(outside)} of the CPU time sampled from outside, by perf events`,
    quality.samples_dropped > 0 && `${plural(quality.samples_dropped, "sample")} dropped`,
    quality.stacks_cut > 0 && `${plural(quality.stacks_cut, "stack")} cut short`,
    quality.threads_not_sampled > 0 && `${plural(quality.threads_not_sampled, "thread")} unsampled`,
  ];
  const cost = overhead ? ` Profiling the job took ${duration(overhead)} of CPU time.` : "";
  return html`<p class="note quality">Based on ${parts.filter(Boolean).join("; ")}.${cost}</p>`;
}

/** @param {NonNullable<Run["history"]>} history */
function historyText({ verdict, change_pct: change, typical_s: typical, runs, ...moved }) {
  const when = moved.before_regression ? " from before an open regression" : "";
  const earlier = `${plural(runs, "similar earlier run")}${when} (typically ${duration(typical)})`;
  if (verdict === "usual") {
    return `It is in line with ${earlier}.`;
  }
  const times = `${duration(moved.function_before_s)} to ${duration(moved.function_s)}`;
  const cause = moved.function ? ` ${moved.function} went from ${times}.` : "";
  const word = verdict === "slower" ? "longer" : "less";
  return `It took ${percent(Math.abs(change))} ${word} than ${earlier}.${cause}`;
}

/** @param {Run} run */
function interpreterText({ interpreter, outside }) {
  if (interpreter?.frames_read === false) {
    return `siteprof cannot read the frames of version ${interpreter.version || "unknown"}`;
  }
  return outside?.processes
    ? "a script's functions cannot be seen from outside"
    : "python -m cProfile names the script's part";
}

/**
 * @param {Run} run
 * @param {NonNullable<Run["coverage"]>} coverage
 */
function unnamedText(run, coverage) {
  const { unnamed_pct: share, unnamed_cause: cause, unnamed_library: library } = coverage;
  const namer = coverage.jit_adds === "names" ? "--profile=jit" : "its own profiler";
  const cures = new Map([
    ["interpreted", `it is in Python's interpreter, and ${interpreterText(run)}`],
    ["generated", `most is a just-in-time compiler's code, which ${namer} can name`],
    ["stripped", `most is in ${library}. Build it with -g, unstripped, or install its symbols`],
  ]);
  const cure = cures.get(cause ?? "") ?? "the cause is unknown";
  const notable = (share ?? 0) >= NOTABLE_UNNAMED_PCT;
  return notable && `${percent(share)} of the time has no name: ${cure}.`;
}

/** @param {{run: Run}} props */
function Remarks({ run }) {
  const waited = (run.core_wait_s ?? 0) > NOTABLE_WAIT_SHARE * run.time_s;
  const unjudged = (run.not_judged ?? []).map(({ text }) => text).join("; ");
  const remarks = [
    run.healthy && "This run looks healthy: no check found anything to change.",
    unjudged && run.findings.length === 0 && `Cannot tell whether it is efficient: ${unjudged}.`,
    run.dispatcher && "It only starts other programs and waits for them.",
    run.delegated_s
      && "Where the main thread waits for its worker threads, their time stands in its place.",
    run.coverage && run.verdict !== "too_short" && unnamedText(run, run.coverage),
    run.coverage?.jit_adds === "callers"
      && "Java's methods are shown without their callers. Run it with --profile=jit to see those.",
    run.verdict === "too_short" && "A verdict needs at least a second of work.",
    run.gpu_library && `GPU time is not measured, and the program loads ${run.gpu_library}.`,
    waited && `Core wait, which these shares leave out, averaged ${duration(run.core_wait_s)}.`,
    run.history && historyText(run.history),
  ];
  return remarks.filter(Boolean).map((remark) => html`<p>${remark}</p>`);
}

/** @param {Props} props */
export function Verdict({ run, overheadSeconds }) {
  return html`
    <section class="card verdict">
      <div class="card-head">
        <h2>${VERDICTS.get(run.verdict ?? "") ?? "No verdict"}</h2>
        <bdi class="code command-line">${run.command}</bdi>
      </div>
      ${run.shares && html`<${ShareBar} shares=${run.shares} /><${Legend} shares=${run.shares} />`}
      <div class="judgement">
        <div class="advice-and-remarks">
          <${Findings} findings=${run.findings} /><${Remarks} run=${run} />
        </div>
        <${RunFacts} run=${run} />
      </div>
      <${Quality} run=${run} overheadSeconds=${overheadSeconds} />
    </section>`;
}
