// What a view shows instead of its data, or above it: what happened, and what to do.
import { html } from "../lib/html.js";
import { currentToken } from "../lib/session.js";

/** @param {{tone?: "plain" | "warning" | "error", title: string, children?: unknown}} props */
export function Notice({ tone = "plain", title, children }) {
  return html`
    <section class="notice ${tone}" role=${tone === "error" ? "alert" : "status"}>
      <h2>${title}</h2>
      ${children}
    </section>`;
}

/** @param {string} message */
function sentence(message) {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

/** @param {{message: string}} props */
function Refusal({ message }) {
  const hasLink = currentToken() !== null;
  return html`
    <${Notice} tone="warning"
      title=${hasLink ? "Your link does not open this page" : "This page needs a report's link"}>
      ${hasLink
        ? html`<p>${sentence(message)}</p>`
        : html`
          <p>
            Open the link that ends a job's output, or that <code>siteprof report JOBID</code>
            ${" "}prints. It opens these pages for one tab.
          </p>`}
    <//>`;
}

/**
 * Stands in for an answer that is on its way or has failed.
 * @param {{failure?: import("../lib/api.js").Failure}} props
 */
export function Unanswered({ failure }) {
  if (!failure) {
    return html`<p class="loading" role="status">Loading…</p>`;
  }
  if (failure.status === 401 || failure.status === 403) {
    return html`<${Refusal} message=${failure.message} />`;
  }
  const reached = failure.status !== null;
  return html`
    <${Notice} tone="error"
      title=${reached ? "The server could not answer" : "The server cannot be reached"}>
      ${reached && html`<p>${sentence(failure.message)}</p>`}
      <p>Jobs are not affected. If this lasts, tell your center's staff.</p>
      <button type="button" onClick=${() => location.reload()}>Try again</button>
    <//>`;
}
