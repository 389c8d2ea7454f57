// One rank: how it spent its time, against the mean of all, and its own flame graph.
import { ActivityBar, Bar } from "../../components/bars.js";
import { Card } from "../../components/controls.js";
import { Fact, FunctionName } from "../../components/facts.js";
import { FLAME_PARAMETERS } from "../../components/flame.js";
import { Unanswered } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { ACTIVITIES } from "../../lib/activities.js";
import { duration, memory, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { hereWith } from "../../lib/routes.js";
import { Flame } from "./flame.js";
import { useRankMap } from "./rank-map.js";
import { secondsOf, wholeTime } from "./ranks.js";

/** @typedef {import("./rank-map.js").MappedFunction} MappedFunction */

/** @param {number | null | undefined} change */
function signedSeconds(change) {
  return `${(change ?? 0) < 0 ? "−" : "+"}${seconds(Math.abs(change ?? 0))}`;
}

/** @param {{map: import("./rank-map.js").RankMap}} props */
function Figures({ map: { columns: [rank], functions } }) {
  const scale = Math.max(...functions.map((row) => row.max_s[0]));
  /** @type {import("../../components/table.js").Column<MappedFunction>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: FunctionName },
    {
      id: "bar", label: "Self time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.max_s[0]} scale=${scale} group=${row.group} />`,
    },
    figureColumn("self", "This rank", (row) => row.max_s[0], seconds, TERMS.self),
    figureColumn("mean", "Mean", (row) => row.mean_s, seconds, "Of all the run's ranks"),
    figureColumn("difference", "Difference", (row) => row.max_s[0] - row.mean_s, signedSeconds),
  ];
  return html`
    <${ActivityBar} amountOf=${secondsOf(rank)} scale=${wholeTime(rank)} />
    <dl class="facts">
      ${ACTIVITIES.map(({ id, label, meaning }) => html`
        <${Fact} label=${label} meaning=${meaning}>
          <span class="swatch ${id}"></span>${duration(secondsOf(rank)(id))}
        <//>`)}
      <${Fact} label="Core wait" meaning=${TERMS.coreWait}>${duration(rank.core_wait_s)}<//>
      <${Fact} label="Peak memory" meaning=${TERMS.peakMemory}>${memory(rank.peak_rss_kib)}<//>
    </dl>
    <${SortedTable} label="Functions of this rank" columns=${columns} rows=${functions}
      order="-self" firstRows=${6} />`;
}

/** @param {import("./links.js").Shown & {rank: string}} props */
export function OneRank({ rank, ...shown }) {
  const { data, failure } = useRankMap(shown, rank, rank);
  const ofThisRank = ["rank", "sort", "stacks", "threads", ...FLAME_PARAMETERS];
  const back = hereWith(Object.fromEntries(ofThisRank.map((name) => [name, null])));
  return html`
    <${Card} title="Rank ${rank}${data ? ` on ${data.columns[0].node}` : ""}"
      tools=${html`<a href=${back}>Back to the heat map</a>`}>
      ${data ? html`<${Figures} map=${data} />` : html`<${Unanswered} failure=${failure} />`}
    <//>
    ${data && html`<${Flame} ...${shown} rank=${Number(rank)} />`}`;
}
