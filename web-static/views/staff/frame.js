// What all staff views share: whose jobs they count, their tabs and their filters.
import { useState } from "../../vendor/hooks.js";
import { Field, Switch, Tabs } from "../../components/controls.js";
import { Lazy } from "../../components/lazy.js";
import { Notice, Unanswered } from "../../components/notice.js";
import { useApi } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { changeQuery, currentQuery, hereWith, siteUrl, useTitle } from "../../lib/routes.js";
import { FILTERS, staffUrl, useQuestion } from "./question.js";

/** @typedef {import("../../components/reader.js").Reader} Reader */

/** `make demo` files its history under this cluster. */
const SIMULATED_CLUSTER = "simulated";

/**
 * By the last part of their path. One with `under` has no tab of its own.
 * @type {Record<string, {label: string, under?: string, load: () => Promise<any>}>}
 */
const VIEWS = {
  overview: { label: "Overview", load: async () => (await import("./overview.js")).Overview },
  regressions: {
    label: "Regressions", load: async () => (await import("./regressions.js")).Regressions,
  },
  regression: {
    label: "Regression", under: "regressions",
    load: async () => (await import("./regression.js")).Regression,
  },
  hotspots: { label: "Hotspots", load: async () => (await import("./hotspots.js")).Hotspots },
  function: {
    label: "Function", under: "hotspots", load: async () => (await import("./usage.js")).Usage,
  },
  libraries: { label: "Libraries", load: async () => (await import("./libraries.js")).Libraries },
  library: {
    label: "Library", under: "libraries", load: async () => (await import("./usage.js")).Usage,
  },
  packages: { label: "Packages", load: async () => (await import("./packages.js")).Packages },
  imbalance: { label: "Imbalance", load: async () => (await import("./imbalance.js")).Imbalance },
  mpi: { label: "MPI calls", load: async () => (await import("./mpi.js")).MpiCalls },
  vectors: { label: "Vectors", load: async () => (await import("./vectors.js")).Vectors },
  scaling: { label: "Scaling", load: async () => (await import("./scaling.js")).Scaling },
  nodes: { label: "Nodes", load: async () => (await import("./nodes.js")).Nodes },
  advice: { label: "Advice", load: async () => (await import("./advice.js")).Advice },
  quality: { label: "Data quality", load: async () => (await import("./quality.js")).Quality },
};

const TITLES = new Map([
  ["staff", "All jobs of the center"],
  ["manager", "Your jobs and your accounts'"],
  ["user", "All your jobs"],
]);

/** Today is one of the days, so the last 7 begin 6 days ago. */
const SPANS = [...[7, 30, 90, 365].map((days) => [`${days - 1}d`, String(days)]), ["", "All"]];

/** @param {{reader: Reader}} props */
function Filters({ reader }) {
  const query = currentQuery(FILTERS);
  const [unfolded, setUnfolded] = useState(false);
  const span = query.until ? null : (query.since ?? "");
  const cleared = Object.fromEntries(FILTERS.map((name) => [name, null]));

  /** @type {(name: string, label: string, type?: string) => unknown} */
  function field(name, label, type) {
    // A date's field cannot hold such as "30d".
    const value = type === "date" && !/^\d{4}-/.test(query[name] ?? "") ? null : query[name];
    return html`
      <${Field} key=${name} label=${label} type=${type} value=${value}
        autocapitalize="off" data-unset=${!value}
        onChange=${(/** @type {string} */ next) => changeQuery({ [name]: next })} />`;
  }

  return html`
    <div class="filters staff-filters" role="search" aria-label="Filters">
      <div class="field spans">
        <span aria-hidden="true">Last days</span>
        <${Switch} label="Last days" options=${SPANS} value=${span}
          onChange=${(/** @type {string} */ since) => changeQuery({ since, until: null })} />
      </div>
      <button type="button" class="unfold" aria-expanded=${unfolded}
        onClick=${() => setUnfolded(!unfolded)}>${unfolded ? "Fewer" : "More"} filters</button>
      ${field("since", "From (UTC)", "date")}
      ${field("until", "To (UTC)", "date")}
      ${field("cluster", "Cluster")}
      ${field("partition", "Partition")}
      ${field("account", "Account")}
      ${(reader.role !== "user" || query.user) && field("user", "User")}
      ${field("program", "Program")}
      ${Object.values(query).some(Boolean) && html`<a href=${hereWith(cleared)}>Clear</a>`}
    </div>`;
}

function SimulatedJobs() {
  const { data } = useQuestion("overview", { cluster: SIMULATED_CLUSTER, by: "month", limit: 1 });
  return !!data?.jobs && html`
    <p class="simulated" role="status">
      <span class="badge warning">SIMULATED</span>
      These figures include ${plural(data.jobs, "job")} that never ran: those of the
      cluster <code>${SIMULATED_CLUSTER}</code>.
    </p>`;
}

/** @param {{view: string, reader: Reader}} props */
function Frame({ view, reader }) {
  const { label, under, load } = VIEWS[view];
  const tabs = Object.entries(VIEWS).filter(([, one]) => !one.under).map(([id, one]) => (
    { label: one.label, href: staffUrl(id), current: id === (under ?? view) }));
  const cluster = currentQuery(["cluster"]).cluster ?? SIMULATED_CLUSTER;
  useTitle(label);
  return html`
    <header class="card-head">
      <h1>${TITLES.get(reader.role)}</h1>
      ${cluster === SIMULATED_CLUSTER && html`<${SimulatedJobs} />`}
    </header>
    <${Filters} reader=${reader} />
    <${Tabs} label="Questions" tabs=${tabs} />
    <${Lazy} key=${view} load=${load} props=${{ reader }} />`;
}

/** @type {Reader | undefined} kept, so that the frame stays in place from one view to the next */
let knownReader;

/** @param {{view: string}} props */
export function StaffView({ view }) {
  const { data, failure } = useApi(knownReader ? null : "me");
  knownReader ??= data;
  if (!Object.hasOwn(VIEWS, view)) {
    return html`
      <${Notice} tone="warning" title="There is no such page">
        <p><a href=${siteUrl("staff/overview")}>See the overview</a></p>
      <//>`;
  }
  if (!knownReader) {
    return html`<${Unanswered} failure=${failure} />`;
  }
  if (!TITLES.has(knownReader.role)) {
    return html`
      <${Notice} tone="warning" title="Your link opens one job only">
        <p>Run <code>siteprof login</code> on the cluster, and open the link that it prints.</p>
      <//>`;
  }
  return html`<${Frame} view=${view} reader=${knownReader} />`;
}
