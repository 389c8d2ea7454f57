// The pages' entry point: picks the view for the address and puts the frame around it.
import { render } from "./vendor/preact.js";
import { html } from "./lib/html.js";
import { currentJobId, siteUrl } from "./lib/routes.js";
import { adoptLinkToken } from "./lib/session.js";
import { JobListView } from "./views/job-list.js";
import { JobView } from "./views/job.js";

function App() {
  const jobId = currentJobId();
  return html`
    <header class="masthead">
      <a class="brand" href=${siteUrl("")}>
        <img src=${siteUrl("static/icon.svg")} alt="" width="20" height="20" />siteprof
      </a>
      <nav><a href=${siteUrl("")} aria-current=${jobId ? undefined : "page"}>Jobs</a></nav>
    </header>
    <main>${jobId ? html`<${JobView} jobId=${jobId} />` : html`<${JobListView} />`}</main>`;
}

// A link that differs from the open page only in its secret loads nothing by itself.
addEventListener("hashchange", () => {
  if (adoptLinkToken()) {
    location.reload();
  }
});

adoptLinkToken();
render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
