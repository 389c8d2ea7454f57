// Says what a job's profile lacks, above the figures that this qualifies.
import { Notice } from "../../components/notice.js";
import { html } from "../../lib/html.js";
import { isFinal } from "./links.js";
import { caveatsOf, typeset } from "./notes.js";

const SO_FAR = "has arrived so far. Reload the page for more.";

/** @param {{report: import("../../lib/types.js").Report, live: boolean}} props */
export function Gaps({ report, live }) {
  const running = report.job.state === "RUNNING";
  const caveats = caveatsOf(report);
  if (isFinal(report) && caveats.length === 0) {
    return null;
  }
  return html`
    <${Notice} tone=${running ? "plain" : "warning"}
      title=${running ? "This job is still running" : "The profile has gaps"}>
      ${caveats.map(({ text }) => html`<p>${typeset(text)}</p>`)}
      ${!isFinal(report) && html`
        <p>The figures cover what ${live ? SO_FAR : "had arrived when this file was made."}</p>`}
    <//>`;
}
