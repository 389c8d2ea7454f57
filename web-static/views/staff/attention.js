// The overview's three short lists: what got slower, which nodes are slow, and whom to help.
import { Unanswered } from "../../components/notice.js";
import { changePercent, plural, ratio } from "../../lib/format.js";
import { FINDINGS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { currentQuery } from "../../lib/routes.js";
import { coreHours } from "./figures.js";
import { noRegression, staffUrl, useQuestion } from "./question.js";

/** @typedef {{href: string, name: string, figure: string, note: string}} Item */

const ITEMS = 3;

/**
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.question
 * @param {string} [props.href] of the view that has them all, unless that is the question's
 * @param {(row: any) => Item | null} props.itemOf
 * @param {string} props.none
 */
function Shortlist({ title, question, href: whole = staffUrl(question), itemOf, none }) {
  const { data, failure } = useQuestion(question, { limit: ITEMS + 1 });
  const items = data?.rows.map(itemOf).filter((item) => item !== null);
  return html`
    <section class="card shortlist">
      <div class="card-head">
        <h2><a href=${whole}>${title}</a></h2>
        ${items && items.length > ITEMS && html`<span class="note">the top ${ITEMS}</span>`}
      </div>
      ${!items && html`<${Unanswered} failure=${failure} />`}
      ${items?.length === 0 && html`<p class="note">${none}</p>`}
      ${items?.slice(0, ITEMS).map(({ href, name, figure, note }) => html`
        <p>
          <a href=${href}><bdi>${name}</bdi></a><strong>${figure}</strong>
          <bdi class="note">${note}</bdi>
        </p>`)}
    </section>`;
}

/** @param {import("./regressions.js").Row} row */
function regressionItem({ id, series, program, change_pct: change, cause, ranks }) {
  return {
    href: staffUrl("regression", { series, id }),
    name: program,
    figure: changePercent(change),
    note: `${plural(ranks, "rank")} · ${cause ?? "no known cause"}`,
  };
}

/** @param {import("./nodes.js").Row} row */
function nodeItem(row) {
  return row.verdict !== "slow" ? null : {
    href: staffUrl("nodes"),
    name: row.gpu ? `${row.node} ${row.gpu.slice(0, 12)}` : row.node,
    figure: `${ratio(row.ratio)}×`,
    note: `slow in ${row.slow_comparisons} of ${plural(row.comparisons, "comparison")}`,
  };
}

/** @param {import("./advice.js").Row} row */
function adviceItem({ user_name: name, uid, program, finding, gain_core_hours: gain }) {
  return {
    href: staffUrl("advice", { user: name ?? uid, program }),
    name: program,
    figure: `${coreHours(gain)} core-h`,
    note: `${name ?? `uid ${uid}`} · ${FINDINGS.get(finding) ?? finding}`,
  };
}

/** @param {import("./advice.js").Row & Record<"jobs" | "programs", number>} row */
function userItem({ user_name: name, uid, gain_core_hours: gain, jobs, programs }) {
  return {
    href: staffUrl("advice", { user: name ?? uid }),
    name: name ?? `uid ${uid}`,
    figure: `${coreHours(gain)} core-h`,
    note: `${plural(jobs, "job")} · ${plural(programs, "program")}`,
  };
}

/** @param {{reader: import("./frame.js").Reader}} props */
export function Attention({ reader }) {
  const ofOneUser = reader.role === "user" || currentQuery(["user"]).user !== null;
  return html`
    <div class="side-by-side three">
      <${Shortlist} title="Open regressions" question="regressions" itemOf=${regressionItem}
        none=${noRegression("open regression")} />
      <${Shortlist} title="Slow nodes" question="nodes" itemOf=${nodeItem}
        none="None was found." />
      ${ofOneUser ? html`
        <${Shortlist} key="advice" title="Largest savings" question="advice" itemOf=${adviceItem}
          none="No run had a finding." />` : html`
        <${Shortlist} key="savings" title="Most to gain" question="savings" itemOf=${userItem}
          href=${staffUrl("advice", { by: "user" })} none="No finding would save core-hours." />`}
    </div>`;
}
