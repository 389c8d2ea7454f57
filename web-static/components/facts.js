// Small labelled values.
import { html } from "../lib/html.js";

/** @param {{label: string, note?: string | false | null, children?: unknown}} props */
export function Fact({ label, note, children }) {
  return html`
    <div class="fact">
      <dt>${label}</dt>
      <dd>${children}</dd>
      ${note && html`<dd class="note">${note}</dd>`}
    </div>`;
}

/** @param {{state: string}} props */
export function StateBadge({ state }) {
  const tones = new Map([["COMPLETED", "good"], ["RUNNING", "busy"]]);
  return html`<span class="badge ${tones.get(state) ?? "bad"}">${state}</span>`;
}
