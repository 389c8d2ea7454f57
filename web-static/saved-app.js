// The entry point of a file that `siteprof report --html` wrote: one job's page, with no server.
import { render } from "./vendor/preact.js";
import { html } from "./lib/html.js";
import { followLinks, useAddress } from "./lib/routes.js";
import { SAVED } from "./lib/saved.js";
import { JobReport } from "./views/job/report.js";

function App() {
  useAddress();
  return html`
    <header class="masthead">
      <span class="brand">siteprof</span><span class="note">A saved report</span>
    </header>
    <main tabindex="-1"><${JobReport} report=${SAVED?.report} /></main>`;
}

followLinks();
render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
