// Cards, and the controls that choose what they show.
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { html } from "../lib/html.js";

/** @param {{title: string, note?: unknown, tools?: unknown, children?: unknown}} props */
export function Card({ title, note, tools, children }) {
  return html`
    <section class="card">
      <div class="card-head">
        <h2>${title}</h2>
        ${tools && html`<div class="tools">${tools}</div>`}
      </div>
      ${note && html`<p class="note">${note}</p>`}
      ${children}
    </section>`;
}

/** @param {{label: string, tabs: {label: string, href: string, current: boolean}[]}} props */
export function Tabs({ label, tabs }) {
  return html`
    <nav class="tabs" aria-label=${label}>
      ${tabs.map((tab) => html`
        <a href=${tab.href} aria-current=${tab.current ? "page" : undefined}>${tab.label}</a>`)}
    </nav>`;
}

/**
 * @typedef {object} ChoiceProps
 * @property {string} label
 * @property {[value: string, label: string][]} options
 * @property {string} value
 * @property {(value: string) => void} onChange
 */

/** @param {ChoiceProps} props two or three options, side by side */
export function Switch({ label, options, value, onChange }) {
  return html`
    <div class="switch" role="group" aria-label=${label}>
      ${options.map(([option, text]) => html`
        <button type="button" aria-pressed=${option === value} onClick=${() => onChange(option)}>
          ${text}
        </button>`)}
    </div>`;
}

/** @param {ChoiceProps} props */
export function Select({ label, options, value, onChange }) {
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const choose = (event) => onChange(event.currentTarget.value);
  return html`
    <label class="field">
      <span>${label}</span>
      <select value=${value} onChange=${choose}>
        ${options.map(([option, text]) => html`<option value=${option}>${text}</option>`)}
      </select>
    </label>`;
}

/**
 * A value that counts once it is entered. Other props go to the input.
 * @param {{label: string, value: string | null, onChange: (value: string) => void}} props
 */
export function Field({ label, value, onChange, ...attributes }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const enter = (event) => onChange(event.currentTarget.value.trim());
  const input = useRef(/** @type {any} */ (null));
  // Only a new value is written, so that an answer that arrives does not undo what is being typed.
  useLayoutEffect(() => {
    if (input.current.value !== (value ?? "")) {
      input.current.value = value ?? "";
    }
  }, [value]);
  return html`
    <label class="field">
      <span>${label}</span>
      <input ref=${input} onChange=${enter} ...${attributes} />
    </label>`;
}

/** @param {{label: string, value: string, onChange: (value: string) => void}} props */
export function Search({ label, value, onChange }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const type = (event) => onChange(event.currentTarget.value);
  return html`
    <input type="search" aria-label=${label} placeholder=${label} value=${value}
      onInput=${type} />`;
}
