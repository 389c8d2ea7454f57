// Small labelled values.
import { MARKS } from "../lib/glossary.js";
import { html } from "../lib/html.js";
import { Term } from "./term.js";

/**
 * @param {object} props
 * @param {string} props.label
 * @param {string} [props.meaning]
 * @param {string | false | null} [props.note]
 * @param {unknown} [props.children]
 */
export function Fact({ label, meaning, note, children }) {
  return html`
    <div class="fact">
      <dt><${Term} meaning=${meaning}>${label}<//></dt>
      <dd>${children}</dd>
      ${note && html`<dd class="note">${note}</dd>`}
    </div>`;
}

/**
 * Slurm's state is the script's, which may have gone on after a crash.
 * @param {{state: string, programFailed?: unknown}} props
 */
export function StateBadge({ state, programFailed }) {
  const tones = new Map([["COMPLETED", "good"], ["RUNNING", "busy"]]);
  return html`
    <span class="badge ${tones.get(state) ?? "bad"}">${state}</span>
    ${state === "COMPLETED" && Boolean(programFailed) && html`
      <span class="badge bad failed-program">a program failed</span>`}`;
}

/** @param {{name: string, library?: string | null, group?: string}} props */
export function FunctionName({ name, library, group }) {
  const breakable = name.split(/(?<=::)/).map((part) => [part, html`<wbr />`]);
  return html`
    <bdi class="code" title=${MARKS.get(name)}>${breakable}</bdi>
    <span class="note">
      ${group && html`<span class="swatch" data-group=${group}></span>`}
      <bdi>${[group, library].filter(Boolean).join(" · ")}</bdi>
    </span>`;
}
