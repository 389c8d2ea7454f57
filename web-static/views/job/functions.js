// A run's functions, with how each one's time is spread over the ranks.
import { SpreadBar } from "../../components/bars.js";
import { Card, Search } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { figureColumn, onlyWhere, SortedTable } from "../../components/table.js";
import { finePercent, percent, plural, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { rankLink, viewUrl } from "./links.js";

/** @typedef {import("../../lib/types.js").FunctionRow} FunctionRow */
/** @typedef {import("../../components/table.js").Column<FunctionRow>} Column */

const FIRST_ROWS = 12;
const ONE_RANK_COLUMNS = new Set(["name", "share", "spread", "mean", "total"]);

/**
 * @param {FunctionRow} row
 * @param {Set<string>} opened the library calls in which something was seen
 */
function nameCell(row, opened) {
  const callers = viewUrl({ view: "flame", find: row.name });
  const inside = viewUrl({ view: "inside", find: row.name });
  return html`
    <a class="quiet" href=${callers}><${FunctionName} ...${row} /></a>
    ${opened.has(row.name) && html`
      <a class="note" href=${inside} aria-label="Look inside ${row.name}">Look inside</a>`}`;
}

/** @typedef {Pick<FunctionRow, "imbalance_s" | "imbalance_pct" | "noise_s">} Imbalanced */

/**
 * In seconds and in percent, each marked where sampling noise could explain it.
 * @param {string} meaning
 * @param {string} meaningOfPercent
 * @returns {import("../../components/table.js").Column<Imbalanced>[]}
 */
export function imbalanceColumns(meaning, meaningOfPercent) {
  /** @type {import("../../components/table.js").Column<Imbalanced>[]} */
  const plain = [
    figureColumn("imbalance", "Imbalance", (row) => row.imbalance_s, seconds, meaning),
    figureColumn("imbalance-pct", "Imb. %", (row) => row.imbalance_pct, percent, meaningOfPercent),
  ];
  return plain.map((column) => ({
    ...column,
    cell: (row) => ((row.imbalance_s ?? 0) <= (row.noise_s ?? 0)
      ? html`<span class="noise" title="Within sampling noise">${column.cell(row)}</span>`
      : column.cell(row)),
  }));
}

/**
 * Ranks wait in MPI because of an imbalance elsewhere, so MPI's own would point at the fast ones.
 * @param {FunctionRow} row
 */
function isOutsideMpi({ group }) {
  return group !== "MPI";
}

/**
 * @param {import("../../lib/types.js").Run} run
 * @returns {Column[]}
 */
function columnsFor(run) {
  const parallel = run.ranks_reported > 1 && run.kind !== "tasks";
  const summed = run.kind === "tasks" ? run.ranks_reported : 1;
  const scale = Math.max(...run.functions.map((row) => row.self_s.max));
  const opened = new Set(run.inside?.map((row) => row.call));
  /** @type {Column[]} */
  const columns = [
    {
      id: "name", label: "Function", kind: "name",
      cell: (row) => nameCell(row, opened), sortKey: (row) => row.name,
    },
    figureColumn("share", "Time", (row) => row.share_pct, finePercent,
      "Its share of a rank's time"),
    {
      id: "spread", label: parallel ? "Mean, and min to max" : "Self time", kind: "chart",
      cell: (row) => html`
        <${SpreadBar} spread=${row.self_s} scale=${scale} group=${row.group} />`,
    },
    figureColumn("min", "Min", (row) => row.self_s.min, seconds, "The least on any rank"),
    figureColumn("mean", parallel ? "Mean" : "Self", (row) => row.self_s.mean * summed, seconds,
      TERMS.self),
    figureColumn("max", "Max", (row) => row.self_s.max, seconds, "The most on any rank"),
    {
      id: "rank", label: "On rank", kind: "number", meaning: "The rank with the most",
      cell: (row) => row.self_s.max > 0 && rankLink(row.self_s.max_rank),
    },
    ...imbalanceColumns(TERMS.imbalance, TERMS.imbalancePct)
      .map((column) => onlyWhere(isOutsideMpi, column)),
    figureColumn("total", "Total", (row) => row.total_s.mean * summed, seconds, TERMS.total),
  ];
  return parallel ? columns : columns.filter(({ id }) => ONE_RANK_COLUMNS.has(id));
}

/** @param {{run: import("../../lib/types.js").Run}} props */
export function Functions({ run }) {
  const [find, setFind] = useQueryState("find", "");
  if (run.functions.length === 0) {
    return html`<${Card} title="Functions"><p>The run ended before a sample was taken.</p><//>`;
  }
  const ofMainThreads = run.functions.filter((row) => row.total_s.max > 0 || row.calls);
  const rows = ofMainThreads.filter(({ name, library, group }) =>
    `${name} ${library ?? ""} ${group}`.toLowerCase().includes(find.toLowerCase()),
  );
  const noise = run.ranks_reported > 1 ? " An imbalance in italics is within sampling noise." : "";
  const whose = run.threads > 1 && !run.delegated_s ? "a rank's main thread" : "a rank";
  const note = run.kind === "tasks"
    ? "Seconds of all tasks together in the function itself."
    : `Seconds of ${whose} in the function itself.${noise}`;
  return html`
    <${Card} title="Functions" note=${note}
      tools=${html`<${Search} label="Filter functions" value=${find} onChange=${setFind} />`}>
      <${SortedTable} label="Functions" columns=${columnsFor(run)} rows=${rows} order="-mean"
        firstRows=${FIRST_ROWS} />
      ${rows.length === 0 && html`<p class="empty">No function, library or group matches.</p>`}
      ${run.functions_omitted > 0 && html`
        <p class="note">The report leaves out ${plural(run.functions_omitted, "function")}.</p>`}
    <//>`;
}
