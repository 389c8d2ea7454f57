// The pages' entry point: picks the view for the address and puts the frame around it.
import { render } from "./vendor/preact.js";
import { Lazy } from "./components/lazy.js";
import { Notice } from "./components/notice.js";
import { SignedIn } from "./components/reader.js";
import { html } from "./lib/html.js";
import { currentPath, followLinks, siteUrl, useAddress } from "./lib/routes.js";
import { adoptLinkToken, followOtherTabs } from "./lib/session.js";
import { PAGES } from "./pages.js";

/** @param {{current?: import("./pages.js").Page}} props */
function Masthead({ current }) {
  return html`
    <header class="masthead">
      <a class="brand" href=${siteUrl("")}>
        <img src=${siteUrl("static/icon.svg")} alt="" width="20" height="20" />siteprof
      </a>
      <nav aria-label="Site">
        ${PAGES.map((page) => page.link && html`
          <a href=${siteUrl(page.link.path)} aria-current=${page === current ? "page" : undefined}>
            ${page.link.label}
          </a>`)}
      </nav>
      <${SignedIn} />
    </header>`;
}

function NoSuchPage() {
  return html`
    <${Notice} tone="warning" title="There is no such page">
      <p><a href=${siteUrl("")}>See your jobs</a></p>
    <//>`;
}

function App() {
  useAddress();
  const path = currentPath();
  const page = PAGES.find(({ pattern }) => pattern.test(path));
  return html`
    <${Masthead} current=${page} />
    <main tabindex="-1">
      ${page
        ? html`<${Lazy} load=${page.load} props=${path.match(page.pattern)?.groups} />`
        : html`<${NoSuchPage} />`}
    </main>`;
}

// A link that differs from the open page only in its secret loads nothing by itself.
addEventListener("hashchange", async () => {
  if (await adoptLinkToken()) {
    location.reload();
  }
});

adoptLinkToken().then(() => {
  followOtherTabs();
  followLinks();
  render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
});
