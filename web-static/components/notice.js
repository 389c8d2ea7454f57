// What a view shows instead of its data, or above it: what happened, and what to do.
import { html } from "../lib/html.js";
import { currentTokens } from "../lib/session.js";

/** @param {{tone?: "plain" | "warning" | "error", title: string, children?: unknown}} props */
export function Notice({ tone = "plain", title, children }) {
  return html`
    <section class="notice ${tone}" role=${tone === "error" ? "alert" : "status"}>
      <h2>${title}</h2>
      ${children}
    </section>`;
}

/** @param {string} message */
export function sentence(message) {
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

/** @param {{failure: import("../lib/api.js").Failure}} props */
function Refusal({ failure }) {
  if (failure.status === 401 && currentTokens().length === 0) {
    return html`
      <${Notice} tone="warning" title="This page needs you to log in">
        <p>Run <code>siteprof login</code> on the cluster, and open the link that it prints.</p>
      <//>`;
  }
  return html`
    <${Notice} tone="warning"
      title=${failure.status === 401 ? "Your link does not open this page" : "You have no access"}>
      <p>${sentence(failure.message)}</p>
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
    return html`<${Refusal} failure=${failure} />`;
  }
  if (failure.status !== null && failure.status >= 400 && failure.status < 500) {
    return html`
      <${Notice} tone="warning" title="This cannot be shown">
        <p>${sentence(failure.message)}</p>
      <//>`;
  }
  const reached = failure.status !== null;
  return html`
    <${Notice} tone="error"
      title=${reached ? "The server could not answer" : "The server cannot be reached"}>
      ${reached && html`<p>${sentence(failure.message)}</p>`}
      <p>Jobs are not affected, and the page keeps trying. If this lasts, tell the staff.</p>
      <button type="button" onClick=${() => location.reload()}>Try again</button>
    <//>`;
}
