// A run's live heap, by caller and over time.
import { Bar } from "../../components/bars.js";
import { Chart } from "../../components/chart.js";
import { Card } from "../../components/controls.js";
import { Fact, FunctionName } from "../../components/facts.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { bytes, count, duration, rate } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Heap} HeapData */
/** @typedef {import("../../lib/types.js").HeapCaller} Caller */

const LIVE = "Allocated and not yet freed, whether or not it has been touched.";
const ERROR = "How far sampling may have put the figure off, at 95% confidence.";

/** @param {{history: import("../../lib/types.js").HeapHistory}} props */
function History({ history: { slice_s: length, live_bytes: slices } }) {
  const values = [...slices, slices[slices.length - 1]];

  /** @param {number} edge */
  function describe(edge) {
    const index = Math.min(edge, slices.length - 1);
    return `${duration(index * length)} to ${duration((index + 1) * length)}`;
  }
  return html`
    <${Chart} label="Live heap over time" x=${values.map((_, index) => index * length)} steps binary
      series=${[{ label: "Mean live heap", colour: "--compute", shape: "area", values }]}
      formatX=${(/** @type {number} */ x) => (x ? duration(x) : "0")} formatY=${bytes}
      describe=${describe} />`;
}

/** @param {{heap: HeapData, ranked: boolean}} props */
function Totals({ heap, ranked }) {
  const { growth, history } = heap;
  const when = `after ${duration(heap.peak_s)}${ranked ? ` in rank ${heap.rank}` : ""}`;
  const unseen = heap.ranks_unseen > 0 ? ` Ranks not seen: ${count(heap.ranks_unseen)}.` : "";
  return html`
    <${Card} title="Live heap"
      note=${ranked && history && `The chart is of rank ${history.rank}.${unseen}`}>
      <dl class="facts">
        <${Fact} label="At the peak" meaning=${LIVE} note=${when}>${bytes(heap.peak_bytes)}<//>
        ${ranked && html`<${Fact} label="Mean rank's peak">${bytes(heap.mean_peak_bytes)}<//>`}
        <${Fact} label="At the end">${bytes(heap.end_bytes)}<//>
        ${growth && html`
          <${Fact} label="Steady growth" note=${growth.function}>${rate(growth.bytes_per_s)}<//>`}
      </dl>
      ${history && history.live_bytes.length > 0 && html`<${History} history=${history} />`}
    <//>`;
}

/** @param {{heap: HeapData, ranked: boolean}} props */
function Callers({ heap, ranked }) {
  const scale = heap.callers[0]?.peak_bytes ?? 0;
  /** @type {import("../../components/table.js").Column<Caller>[]} */
  const byRank = [
    figureColumn("rank", "Rank", (row) => row.rank, count, "That had the most"),
    figureColumn("mean", "Mean", (row) => row.mean_peak_bytes, bytes, "Over the ranks"),
  ];
  /** @type {import("../../components/table.js").Column<Caller>[]} */
  const columns = [
    {
      id: "name", label: "Caller", kind: "name",
      cell: (row) => html`<${FunctionName} name=${row.function} library=${row.library} />`,
    },
    {
      id: "bar", label: "Live at the peak", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.peak_bytes} scale=${scale} />`,
    },
    figureColumn("peak", "At peak", (row) => row.peak_bytes, bytes, LIVE),
    figureColumn("error", "Error", (row) => row.peak_error_bytes, bytes, ERROR),
    ...(ranked ? byRank : []),
    figureColumn("end", "At end", (row) => row.end_bytes, bytes),
    {
      id: "via", label: "Via", kind: "name", meaning: "What it called for its largest part",
      cell: (row) => row.via && html`<${FunctionName} name=${row.via} />`,
    },
  ];
  return html`
    <${Card} title="Live heap by caller"
      note=${heap.callers_omitted > 0 && `The first ${count(heap.callers.length)}.`}>
      <${SortedTable} label="Live heap by caller" columns=${columns} rows=${heap.callers}
        order="-peak" firstRows=${12} />
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Heap({ run }) {
  const { heap } = run;
  if (heap?.peak_bytes === undefined) {
    const why = run.notes?.find(({ label }) => label === "Heap");
    return html`
      <${Notice} title="The heap of this run was not measured">
        <p>${why?.text ?? html`That takes <code>--profile=heap</code>.`}</p>
      <//>`;
  }
  const ranked = run.ranks_reported > 1;
  return html`
    <${Totals} heap=${heap} ranked=${ranked} />
    <${Callers} heap=${heap} ranked=${ranked} />`;
}
