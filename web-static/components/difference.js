// How two things differ: as a bar to either side, and as a table of their set-ups.
import { shortBuild } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Table } from "./table.js";

/**
 * @typedef {{kind: string} & Record<"name" | "before" | "after", string | null>
 *   & Partial<Record<"before_path" | "after_path", string | null>>} Change
 */

const BUILD_DIGITS = 12;

/**
 * A bar from the middle, to the right for slower, with a line over its error.
 * @param {{amount: number, scale: number, error?: number | null}} props
 */
export function DifferenceBar({ amount, scale, error }) {
  /** @param {number} value */
  const place = (value) => 50 + (scale > 0 ? (50 * value) / scale : 0);
  const [low, high] = [-1, 1].map((side) => `${place(amount + side * (error ?? 0))}%`);
  return html`
    <svg class="bar" aria-hidden="true">
      <rect class=${amount > 0 ? "slower" : "faster"} height="100%"
        x="${place(Math.min(amount, 0))}%" width="${Math.abs(place(amount) - 50)}%" />
      <line class="zero" x1="50%" x2="50%" y1="-30%" y2="130%" />
      ${!!error && html`
        <g class="whisker">
          <line x1=${low} x2=${high} y1="50%" y2="50%" />
          ${[low, high].map((x) => html`<line x1=${x} x2=${x} y1="20%" y2="80%" />`)}
        </g>`}
    </svg>`;
}

/**
 * A profile knows only of the files that were on a sampled stack, so one that it lacks may still
 * have been loaded.
 * @param {Change} change
 * @param {"before" | "after"} side
 */
function sideCell(change, side) {
  const isBuild = change.kind === "library" || change.kind === "program";
  const value = change[side];
  const path = change[`${side}_path`];
  if (value === null) {
    return html`<span class="note">${isBuild ? "in no sample" : "none"}</span>`;
  }
  if (!isBuild) {
    return html`<bdi class="code">${value}</bdi>`;
  }
  return html`
    ${path && html`<bdi class="code">${path}</bdi>`}
    <span class="note" title=${value}>build ${shortBuild(value, BUILD_DIGITS)}</span>`;
}

/** @param {{changes: Change[], sides: [string, string]}} props */
export function Changes({ changes, sides: [before, after] }) {
  if (changes.length === 0) {
    return html`<p class="empty">No build, module, input, kernel or node is known to differ.</p>`;
  }
  /** @type {import("./table.js").Column<Change>[]} */
  const columns = [
    {
      id: "what", label: "What", kind: "name",
      cell: ({ kind, name }) => html`${kind} <bdi class="code">${name}</bdi>`,
    },
    { id: "before", label: before, kind: "name", cell: (change) => sideCell(change, "before") },
    { id: "after", label: after, kind: "name", cell: (change) => sideCell(change, "after") },
  ];
  return html`<${Table} label="Set-up" columns=${columns} rows=${changes} />`;
}
