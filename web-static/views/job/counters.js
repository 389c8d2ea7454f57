// A run's hardware counters and its energy.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { Notice } from "../../components/notice.js";
import { figureColumn } from "../../components/table.js";
import { count, plural, ratio, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { ByRank } from "./by-rank.js";

const JOULES_PER_WH = 3600;

/** @param {number | null | undefined} amount */
function events(amount) {
  const style = /** @type {const} */ ({ notation: "compact", maximumSignificantDigits: 3 });
  return amount?.toLocaleString("en-US", style) ?? "n/a";
}

/** @param {{run: import("../../lib/types.js").Run}} props */
function Counted({ run }) {
  const { counters } = run;
  if (!counters) {
    const why = run.notes?.find(({ label }) => label === "Counters");
    return html`
      <${Notice} title="Hardware counters are not available">
        ${why && html`<p>They are ${why.text}</p>`}
      <//>`;
  }
  const names = Object.keys(counters.events);
  const onlyDouble = names.includes("PAPI_DP_OPS") && !names.includes("PAPI_FP_OPS");
  const flops = onlyDouble ? "GFLOP/s, double precision" : "GFLOP/s";
  /** @type {import("./by-rank.js").Column[]} */
  const columns = [
    figureColumn("ipc", "IPC", (row) => row.counters?.ipc, ratio, TERMS.ipc),
    figureColumn("gflops", flops, (row) => row.counters?.gflops, ratio),
  ];
  for (const name of names) {
    columns.push(figureColumn(name, name, (row) => row.counters?.events[name], events));
  }
  const ranks = plural(run.ranks_counted, "rank");
  const note = `Summed over ${ranks}, and counted for ${seconds(counters.counted_s)} s.`;
  return html`
    <${Card} title="Hardware counters" note=${note}>
      <dl class="facts">
        <${Fact} label="IPC" meaning=${TERMS.ipc}>${ratio(counters.ipc)}<//>
        <${Fact} label=${flops} meaning="Billions of floating-point operations a second">
          ${ratio(counters.gflops)}
        <//>
        ${names.map((name) => html`<${Fact} label=${name}>${events(counters.events[name])}<//>`)}
      </dl>
    <//>
    <${ByRank} title="Counters by rank" run=${run} columns=${columns} />`;
}

/** @param {import("./links.js").Shown} props */
export function Counters({ run }) {
  const scope = run.energy_of === "nodes" ? "whole nodes" : "processors and their memory";
  return html`
    <${Counted} run=${run} />
    <${Card} title="Energy">
      ${run.energy_j === null ? html`<p>Not available: no meter could be read.</p>` : html`
        <dl class="facts">
          <${Fact} label="Used" note="by ${scope}, other jobs on them included">
            ${ratio(run.energy_j / JOULES_PER_WH)} Wh
          <//>
          <${Fact} label="Mean power">${count(run.elapsed_s && run.energy_j / run.elapsed_s)} W<//>
        </dl>`}
    <//>`;
}
