// The text report's labelled lines, which come with the report in its own words.
import { Card } from "../../components/controls.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Note} Note */

/**
 * Sets commands as code, and keeps a line from ending inside an option or before a unit.
 * @param {string} text
 */
export function typeset(text) {
  return text.split(/(`[^`]+`|--[\w=-]{1,24}|\d (?:s|min|h|[KMG]iB)\b)/).map((part, index) => {
    if (index % 2 === 0) {
      return part;
    }
    return part.startsWith("`")
      ? html`<code>${part.slice(1, -1)}</code>`
      : html`<span class="unbroken">${part}</span>`;
  });
}

/**
 * Those that qualify the figures.
 * @param {{notes?: Note[]}} reportOrRun
 */
export function caveatsOf({ notes = [] }) {
  return notes.filter(({ routine }) => !routine);
}

/** @param {{notes: Note[]}} props */
export function Notes({ notes }) {
  return notes.length > 0 && html`
    <dl class="notes">
      ${notes.map(({ label, text }, i) => html`
        ${label !== notes[i - 1]?.label && html`<dt>${label}</dt>`}
        <dd>${typeset(text)}</dd>`)}
    </dl>`;
}

/** @param {{title: string, notes?: Note[]}} props */
export function RoutineNotes({ title, notes = [] }) {
  const shown = notes.filter(({ routine }) => routine);
  return shown.length > 0 && html`<${Card} title=${title}><${Notes} notes=${shown} /><//>`;
}
