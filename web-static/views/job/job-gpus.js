// What a job's GPUs did, over all of its time.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { count, gpuTime, memory, orNotAvailable, percent, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";

export const BUSY = "The share of the time in which any kernel ran, however small";
export const SMS = "The share of the multiprocessors that were busy";

export const watts = orNotAvailable((value) => `${count(value)} W`, "W");
const energy = orNotAvailable((joules) =>
  `${(joules / 3600).toLocaleString("en-US", { maximumSignificantDigits: 3 })} Wh`);

/** @param {import("../../lib/types.js").JobGpus} gpus */
function caveatsOf({ devices, figures, problem, problem_node: node, caution }) {
  const shared = devices.filter((device) => device.shared).length;
  return [
    shared > 0 && `Shared: ${plural(shared, "device")}. A shared device's figures include the `
      + "work of others, and its time is not in the GPU time above.",
    devices.some(({ mig }) => mig)
      && "An instance of MIG tells no power, and before Hopper only its memory.",
    problem && `Figures are missing on ${node}: ${problem}.`,
    figures.measured_s > 0 && caution,
  ].filter(Boolean);
}

/** @param {{report: import("../../lib/types.js").Report}} props */
export function JobGpus({ report: { gpus } }) {
  if (!gpus) {
    return null;
  }
  const { figures, devices } = gpus;
  const models = [...new Set(devices.map(({ name }) => name))];
  const size = models.length === 1 && devices[0].memory_kib;
  return html`
    <${Card} title="The job's GPUs">
      <dl class="facts">
        <${Fact} label="Devices" note=${models.join(", ")}>${count(gpus.count)}<//>
        <${Fact} label="Busy" meaning=${BUSY}
          note=${gpus.held_s > 0 && `${gpuTime(gpus.held_s)} held`}>${percent(figures.busy_pct)}<//>
        ${figures.sm_pct !== null && html`
          <${Fact} label="SMs" meaning=${SMS} note="tensor ${percent(figures.tensor_pct)}">
            ${percent(figures.sm_pct)}
          <//>`}
        <${Fact} label="Peak GPU memory" note=${!!size && `of ${memory(size)}`}>
          ${memory(figures.peak_kib)}
        <//>
        <${Fact} label="Energy"
          note=${figures.power_w !== null && `${watts(figures.power_w)} each`}>
          ${energy(figures.energy_j)}
        <//>
      </dl>
      <p class="note">${caveatsOf(gpus).join(" ")}</p>
    <//>`;
}
