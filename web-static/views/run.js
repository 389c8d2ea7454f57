// One run: the verdict and advice first, then its functions and ranks.
import { Legend, ShareBar } from "../components/bars.js";
import { Fact } from "../components/facts.js";
import { coreTime, count, duration, memory, percent, plural } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Functions } from "./functions.js";
import { Ranks } from "./ranks.js";

/** @typedef {import("../lib/types.js").Run} Run */

/** @param {{run: Run}} props */
function RunFacts({ run }) {
  const parallel = run.ranks > 1;
  const layout = [plural(run.nodes, "node"), run.mpi].filter(Boolean).join(", ");
  const allocated = run.allocated_core_s;
  const allocation = allocated !== null && `${coreTime(allocated)} allocated`;
  const peak = run.peak_rss_kib;
  return html`
    <dl class="facts">
      <${Fact} label="Elapsed" note=${run.ending?.text}>${duration(run.elapsed_s)}<//>
      <${Fact} label="Ranks × threads" note=${layout}>
        ${count(run.ranks)} × ${count(run.threads)}
      <//>
      <${Fact} label="CPU time" note=${allocation}>${coreTime(run.cpu_s)}<//>
      <${Fact} label="Peak memory" note=${parallel && peak && `on rank ${peak.max_rank}`}>
        ${memory(peak?.max)}
      <//>
      ${parallel && html`
        <${Fact} label="Load balance" note="mean ÷ max work">
          ${percent(run.efficiency?.load_balance_pct)}
        <//>
        <${Fact} label="Parallel efficiency" note="time outside MPI">
          ${percent(run.efficiency?.parallel_pct)}
        <//>`}
    </dl>`;
}

/** @param {{findings: import("../lib/types.js").Finding[]}} props */
function Findings({ findings }) {
  if (findings.length === 0) {
    return null;
  }
  return html`
    <section class="findings">
      <h3>What to do first</h3>
      <ol>${findings.map((finding) => html`<li>${finding.text}</li>`)}</ol>
    </section>`;
}

/** @param {{run: Run}} props */
function Quality({ run: { ranks, ranks_reported: reported, quality } }) {
  const rate = quality.rate_hz === null ? "" : ` at ${count(quality.rate_hz)} Hz`;
  const error = quality.share_error_pct;
  const parts = [
    `${count(reported)} of ${plural(ranks, "rank")}`,
    `${plural(quality.samples, "sample")}${rate}`,
    error !== null && `shares are good to ±${error.toFixed(1)} points`,
    quality.samples_dropped > 0 && `${plural(quality.samples_dropped, "sample")} dropped`,
    quality.stacks_cut > 0 && `${plural(quality.stacks_cut, "stack")} cut short`,
    quality.threads_not_sampled > 0 && `${plural(quality.threads_not_sampled, "thread")} unsampled`,
  ];
  return html`<p class="note quality">Based on ${parts.filter(Boolean).join("; ")}.</p>`;
}

/** @param {{run: Run}} props */
export function RunView({ run }) {
  return html`
    <section class="card verdict">
      <h2 class="code">${run.command}</h2>
      ${run.shares && html`<${ShareBar} shares=${run.shares} /><${Legend} shares=${run.shares} />`}
      <${Findings} findings=${run.findings} />
      <${RunFacts} run=${run} />
      <${Quality} run=${run} />
    </section>
    <${Functions} run=${run} />
    <${Ranks} run=${run} />`;
}
