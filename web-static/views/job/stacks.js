// Where each rank was last seen, with equal stacks merged; and where the run crashed.
import { Card } from "../../components/controls.js";
import { Notice } from "../../components/notice.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Run} Run */

/** @typedef {{ranks: string, count: number, frames: string[], forks: Branch[]}} Branch */

/**
 * Joins the frames that the same ranks share into branches, which fork where the ranks part.
 * @param {Run["stacks"]} rows
 */
function branchesOf(rows) {
  /** @type {Branch[]} */
  const path = [{ ranks: "", count: 0, frames: [], forks: [] }];
  for (const { depth, function: name, ranks, count } of rows) {
    const outer = path[depth];
    const branch = outer.count === count ? outer : { ranks, count, frames: [], forks: [] };
    if (branch !== outer) {
      outer.forks.push(branch);
    }
    branch.frames.push(name);
    path[depth + 1] = branch;
  }
  return path[0].forks;
}

/** @param {{frames: string[]}} props */
function Frames({ frames }) {
  return html`<ol class="frames">${frames.map((name) => html`<li><bdi>${name}</bdi></li>`)}</ol>`;
}

/** @type {(props: {branches: Branch[]}) => unknown} */
const Branches = ({ branches }) => html`
  <ul class="branches">
    ${branches.map(({ ranks, count, frames, forks }) => html`
      <li>
        <p><strong>${plural(count, "rank")}:</strong> <span class="note">${ranks}</span></p>
        <${Frames} frames=${frames} />
        ${forks.length > 0 && html`<${Branches} branches=${forks} />`}
      </li>`)}
  </ul>`;

/** @param {{crash: NonNullable<Run["crash"]>}} props */
function Crash({ crash: { rank, node, ranks_crashed: crashed, ending, frames, file, line } }) {
  return html`
    <${Notice} tone="error" title="Rank ${rank} on ${node} crashed with ${ending.text}">
      <${Frames} frames=${frames} />
      ${file && html`<p>At <bdi class="code">${file}:${line}</bdi></p>`}
      ${crashed > 1 && html`<p>It was the first of ${plural(crashed, "rank")} to crash.</p>`}
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Stacks({ run: { stacks, stacks_partial: partial, crash, debugger: advice } }) {
  return html`
    ${crash && html`<${Crash} crash=${crash} />`}
    ${advice && html`
      <${Card} title="In a debugger">
        <p>${advice.text}</p>
        ${advice.command && html`<p><code>${advice.command}</code></p>`}
      <//>`}
    <${Card} title="Last stacks" note=${"Where each rank's main thread was last seen, outermost "
        + "call first. In a job that hangs, look for the few ranks that are elsewhere."}>
      ${stacks.length > 0
        ? html`<${Branches} branches=${branchesOf(stacks)} />`
        : html`<p>No stack is known.</p>`}
      ${partial && html`<p class="note">The report leaves out some branches.</p>`}
    <//>`;
}
