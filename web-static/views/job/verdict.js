// What bounds a run, what to do about it, and its main figures.
import { Legend, ShareBar } from "../../components/bars.js";
import { Fact } from "../../components/facts.js";
import { coreTime, count, duration, memory, percent, plural } from "../../lib/format.js";
import { TERMS, VERDICTS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { hasParallelRanks, rowNoun } from "./kinds.js";
import { caveatsOf, Notes, typeset } from "./notes.js";

/** @typedef {import("../../lib/types.js").Run} Run */

const ROW_HEADINGS = { rank: "Ranks", worker: "Workers", task: "Tasks" };

/** @param {{run: Run}} props */
function RunFacts({ run }) {
  const parallel = hasParallelRanks(run);
  const layout = [plural(run.nodes, "node"), run.mpi].filter(Boolean).join(", ");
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

/** @param {{findings: import("../../lib/types.js").Finding[]}} props */
function Findings({ findings }) {
  if (findings.length === 0) {
    return null;
  }
  return html`
    <section class="findings">
      <h3>What to do first</h3>
      <ol>${findings.map((finding) => html`<li>${typeset(finding.text)}</li>`)}</ol>
    </section>`;
}

/** @param {{run: Run}} props */
function Quality({ run }) {
  const { ranks, ranks_reported: reported, quality } = run;
  const rate = quality.rate_hz === null ? "" : ` at ${count(quality.rate_hz)} Hz`;
  const error = quality.share_error_pct;
  const hasNoise = reported > 1 && run.kind !== "tasks" && run.noise_pct !== null;
  const parts = [
    run.kind !== "tasks" && `${count(reported)} of ${plural(ranks, rowNoun(run))}`,
    `${plural(quality.samples, "sample")}${rate}`,
    error !== null
      && `shares within ±${Math.max(error, 0.1).toFixed(error < 2 ? 1 : 0)} percentage points`,
    hasNoise && `sampling noise alone could show an imbalance of ${percent(run.noise_pct)}`,
  ];
  return html`<p class="note quality">Based on ${parts.filter(Boolean).join("; ")}.</p>`;
}

/** @param {{run: Run}} props */
function Remarks({ run }) {
  const caveats = caveatsOf(run);
  const ofVerdict = caveats.filter(({ label }) => label === "Verdict");
  return html`
    ${ofVerdict.map(({ text }) => html`<p>${typeset(text)}</p>`)}
    <${Notes} notes=${caveats.filter((note) => !ofVerdict.includes(note))} />`;
}

/** @param {{run: Run}} props */
export function Verdict({ run }) {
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
      <${Quality} run=${run} />
    </section>`;
}
