// Bars that repeat figures which stand beside them as text, and so are hidden from screen readers.
import { ACTIVITIES, stackActivities } from "../lib/activities.js";
import { percent } from "../lib/format.js";
import { GROUPS } from "../lib/glossary.js";
import { html } from "../lib/html.js";
import { Term } from "./term.js";

/** @typedef {import("../lib/activities.js").ActivityId} ActivityId */

/**
 * @param {number} amount
 * @param {number} scale the amount that fills the bar
 */
function length(amount, scale) {
  return `${scale > 0 ? (100 * amount) / scale : 0}%`;
}

/** @param {{amountOf: (id: ActivityId) => number | null, scale: number}} props */
export function ActivityBar({ amountOf, scale }) {
  return html`
    <svg class="bar" aria-hidden="true">
      ${stackActivities(amountOf).map(({ id, start, amount }) => html`
        <rect class=${id} x=${length(start, scale)} width=${length(amount, scale)} height="100%" />
      `)}
    </svg>`;
}

/** @param {{shares: import("../lib/types.js").Shares}} props */
export function ShareBar({ shares }) {
  /** @param {ActivityId} id */
  const amountOf = (id) => shares[`${id}_pct`];
  return html`<${ActivityBar} amountOf=${amountOf} scale=${100} />`;
}

/** @param {{amount: number | null, scale: number, group?: string}} props */
export function Bar({ amount, scale, group = "USER" }) {
  return html`
    <svg class="bar" aria-hidden="true">
      <rect data-group=${group} width=${length(Math.max(amount ?? 0, 0), scale)} height="100%" />
    </svg>`;
}

/**
 * A bar to the mean, with a line from the least to the most.
 * @param {{spread: import("../lib/types.js").Spread, scale: number, group: string}} props
 */
export function SpreadBar({ spread, scale, group }) {
  const min = length(spread.min, scale);
  const max = length(spread.max, scale);
  return html`
    <svg class="bar" aria-hidden="true">
      <rect data-group=${group} width=${length(spread.mean, scale)} height="100%" />
      ${spread.max > spread.min && html`
        <g class="whisker">
          <line x1=${min} x2=${max} y1="50%" y2="50%" />
          <line x1=${min} x2=${min} y1="20%" y2="80%" />
          <line x1=${max} x2=${max} y1="20%" y2="80%" />
        </g>`}
    </svg>`;
}

/** @param {{shares?: import("../lib/types.js").Shares}} props */
export function Legend({ shares }) {
  return html`
    <ul class="legend">
      ${ACTIVITIES.map(({ id, label, meaning }) => html`
        <li>
          <span class="swatch ${id}"></span><${Term} meaning=${meaning}>${label}<//>
          ${shares && html`${" "}<strong>${percent(shares[`${id}_pct`])}</strong>`}
        </li>`)}
    </ul>`;
}

/** @param {{groups: Iterable<string>}} props those that the figure has, in any order */
export function GroupLegend({ groups }) {
  const shown = new Set(groups);
  return html`
    <ul class="legend">
      ${[...GROUPS].filter(([group]) => shown.has(group)).map(([group, meaning]) => html`
        <li>
          <span class="swatch" data-group=${group}></span><${Term} meaning=${meaning}>${group}<//>
        </li>`)}
    </ul>`;
}
