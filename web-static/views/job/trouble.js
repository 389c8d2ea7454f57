// What a job's page opens with if a run crashed or was stopped: where that was.
import { Notice } from "../../components/notice.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { rowNoun } from "./kinds.js";
import { runLink, viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").Run} Run */

const FRAMES_SHOWN = 4;
const PLACES_SHOWN = 5;

/** @param {string[]} frames outermost first */
function chain(frames) {
  const shown = frames.length > FRAMES_SHOWN ? ["…", ...frames.slice(-FRAMES_SHOWN)] : frames;
  return html`<bdi class="code">${shown.join(" > ")}</bdi>`;
}

/**
 * The ends of the tree of last stacks, those with the fewest ranks first.
 * @param {Run["stacks"]} rows
 */
function placesOf(rows) {
  /** @type {string[]} */
  const path = [];
  const places = [];
  for (const [i, row] of rows.entries()) {
    path.splice(row.depth, Infinity, row.function);
    if ((rows[i + 1]?.depth ?? 0) <= row.depth) {
      places.push({ ...row, frames: [...path] });
    }
  }
  return places.sort((a, b) => a.count - b.count);
}

/** @param {{run: Run}} props */
function LastSeen({ run }) {
  const places = placesOf(run.stacks);
  const rest = places.length - PLACES_SHOWN;
  return html`
    <ul aria-label="Where it was last seen">
      ${places.slice(0, PLACES_SHOWN).map(({ ranks, count, frames }) => html`
        <li>${rowNoun(run)}${count > 1 ? "s" : ""} ${ranks}: ${chain(frames)}</li>`)}
      ${rest > 0 && html`<li>and ${plural(rest, "more place")}</li>`}
    </ul>`;
}

/** @param {{report: import("../../lib/types.js").Report}} props */
export function Trouble({ report: { job, runs } }) {
  const run = job.troubled_run ? runs[job.troubled_run - 1] : undefined;
  if (!run) {
    return null;
  }
  const { crash } = run;
  const title = html`${runLink(run)}, ${crash ? "crashed" : "was stopped"}: ${run.outcome}`;
  return html`
    <${Notice} tone="error" title=${title}>
      ${crash && html`
        <p>
          In ${chain(crash.frames)}, ${rowNoun(run)} ${crash.rank} on <bdi>${crash.node}</bdi>
          ${crash.file && html`, at <bdi class="code">${crash.file}:${crash.line}</bdi>`}.
        </p>`}
      ${(!crash || run.ranks_reported > 1) && html`<${LastSeen} run=${run} />`}
      <p><a href=${viewUrl({ run: run.id, view: "stacks" })}>See the whole stacks</a></p>
    <//>`;
}
