// A run's profile as files for other tools.
import { useState } from "../../vendor/hooks.js";
import { Card } from "../../components/controls.js";
import { sentence } from "../../components/notice.js";
import { download, saveFile } from "../../lib/api.js";
import { jobLabel } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { SAVED } from "../../lib/saved.js";
import { lastingName, runQuery } from "./links.js";

/** @typedef {import("../../lib/api.js").Failure} Failure */

const FORMATS = [
  { format: "pprof", label: "pprof", ending: "pb.gz", use: "For pprof and Pyroscope, by rank." },
  { format: "folded", label: "Folded stacks", ending: "folded", use: "For speedscope." },
];

/** @param {{label: string, use: string, save: () => Promise<Failure | void>}} props */
function Download({ label, use, save }) {
  const [state, setState] = useState("");
  async function begin() {
    setState("Preparing it…");
    const failure = await save();
    setState(failure ? sentence(failure.message) : "");
  }
  return html`
    <li>
      <button type="button" onClick=${begin}>${label}</button>
      <span>${use} <strong role="status">${state}</strong></span>
    </li>`;
}

/** @param {import("./links.js").Shown} shown */
export function Export(shown) {
  const { job } = shown.report;
  const subject = job.id === null ? "DIR" : jobLabel(job);
  const fileName = job.id === null ? "profile" : `job-${subject}`;
  const step = job.step === null ? "" : ` --step ${shown.report.steps[0].name}`;
  const options = `${step} --run ${lastingName(shown)}`;

  // The link in a report carries a secret, which must not travel with the file.
  async function saveReport() {
    const text = JSON.stringify({ ...shown.report, url: null }, null, 2);
    saveFile(new Blob([text], { type: "application/json" }), `${fileName}.json`);
  }
  return html`
    <${Card} title="Download">
      <ul class="downloads">
        <${Download} label="Report as JSON" use="Every figure of the job." save=${saveReport} />
        ${!SAVED && FORMATS.map(({ format, label, ending, use }) => html`
          <${Download} label=${label} use="This run's stacks. ${use}" save=${() => download(
            `exports/${subject}`,
            { ...runQuery(shown), run: shown.run.id, format },
            `${fileName}-run-${shown.run.number}.${ending}`,
          )} />`)}
      </ul>
    <//>
    <${Card} title="On the cluster">
      <p>These views as one file, to mail or to attach to a ticket:</p>
      <code class="command">siteprof report ${subject} --html >${fileName}.html</code>
      <p>This run for TAU's ParaProf; <code>pprof</code> and <code>folded</code> work too:</p>
      <code class="command">siteprof export ${subject}${options} --format tau -o tau</code>
    <//>`;
}
