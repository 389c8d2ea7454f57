// How a run changed over time. A chosen span narrows the functions and the flame graph below.
import { useMemo } from "../../vendor/hooks.js";
import { Bar } from "../../components/bars.js";
import { Card, Select } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { FlameGraph } from "../../components/flame.js";
import { Notice, Unanswered } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { ACTIVITIES } from "../../lib/activities.js";
import { duration, finePercent, percent, seconds } from "../../lib/format.js";
import { TERMS } from "../../lib/glossary.js";
import { html } from "../../lib/html.js";
import { changeQuery, currentQuery, hereWith } from "../../lib/routes.js";
import { buildTree, functionsOf } from "../../lib/tree.js";
import { restsOn } from "./flame.js";
import { useRunApi } from "./links.js";
import { SliceChart } from "./slices.js";

/** @typedef {import("../../lib/types.js").Timeline} TimelineData */
/** @typedef {[number, number]} Span from its first slice to the one after its last */

/** @type {import("./slices.js").SliceSeries[]} */
const SERIES = ACTIVITIES.map(({ id, label }) => ({
  label, colour: `--${id}`, shape: "area", valueOf: (slice) => slice[`${id}_pct`]?.mean,
}));

/**
 * Whole slices within the timeline, and at least one.
 * @param {TimelineData} timeline
 * @param {number} from
 * @param {number} to
 * @returns {Span}
 */
function spanOf({ slice_s: length, slices }, from, to) {
  const first = Math.max(0, Math.min(Math.round(from / length) || 0, slices.length - 1));
  return [first, Math.max(first + 1, Math.min(Math.round(to / length) || Infinity, slices.length))];
}

/** @param {{answer: import("../../lib/tree.js").TreeAnswer, from: number, to: number}} props */
function SpanFunctions({ answer, from, to }) {
  const length = answer.slice_s ?? 1;
  const whole = useMemo(() => buildTree(answer, [0, Infinity]), [answer]);
  const wholeFunctions = useMemo(() => functionsOf(whole), [whole]);
  const tree = useMemo(
    () => buildTree(answer, [Math.round(from / length), Math.round(to / length)]),
    [answer, from, to],
  );
  const rows = useMemo(() => functionsOf(tree), [tree]);
  const overall = new Map(wholeFunctions.map(({ id, self }) => [id, (100 * self) / whole.total]));
  const scale = Math.max(...rows.map(({ self }) => self));
  /** @type {import("../../components/table.js").Column<import("../../lib/tree.js").Frame>[]} */
  const columns = [
    { id: "name", label: "Function", kind: "name", cell: FunctionName },
    figureColumn("share", "Time", (row) => (100 * row.self) / tree.total, finePercent),
    {
      id: "bar", label: "Self time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.self} scale=${scale} group=${row.group} />`,
    },
    figureColumn("overall", "Whole run", (row) => overall.get(row.id), finePercent),
    figureColumn("self", "Self", (row) => row.self, seconds, TERMS.self),
    figureColumn("total", "Total", (row) => row.total, seconds, TERMS.total),
  ];
  return html`
    <${SortedTable} label="Functions in the span" columns=${columns} rows=${rows} order="-self"
      firstRows=${6} />
    <h3>Flame graph of the span</h3>
    <${FlameGraph} tree=${tree} />`;
}

/** @param {import("./links.js").Shown & {timeline: TimelineData}} props */
function Spans({ timeline, ...shown }) {
  const { slice_s: length, slices } = timeline;
  const asked = currentQuery(["from", "to"]);
  const edges = Array.from({ length: slices.length + 1 }, (_, i) => +(i * length).toFixed(4));
  const [from, to] = spanOf(timeline, Number(asked.from), Number(asked.to)).map((i) => edges[i]);
  const chosen = from > 0 || to < edges[slices.length];
  const { data, failure } = useRunApi("trees", shown, { stacks: "charged", threads: "main" });

  /** @type {(start: number, end: number) => void} */
  const choose = (start, end) => {
    const [first, after] = spanOf(timeline, start, Math.max(end, length));
    changeQuery({ from: edges[first], to: edges[after] });
  };
  const options = edges.map((edge) => [String(edge), duration(edge)]);
  const tools = html`
    ${chosen && html`<a href=${hereWith({ from: null, to: null })}>Whole run</a>`}
    <${Select} label="From" options=${options.slice(0, -1)} value=${String(from)}
      onChange=${(/** @type {string} */ start) => choose(Number(start), to)} />
    <${Select} label="To" options=${options.slice(1)} value=${String(to)}
      onChange=${(/** @type {string} */ end) => choose(Math.min(from, +end - length), +end)} />`;
  return html`
    <${Card} title="Timeline" tools=${tools}
      note="What the ranks did, from their start. Drag across it to choose a span.">
      <${SliceChart} label="Activities over time" timeline=${timeline} series=${SERIES}
        formatY=${percent} maxY=${100} height=${180} span=${chosen ? [from, to] : null}
        onSpan=${choose} onPick=${(/** @type {number} */ i) => choose(edges[i], edges[i + 1])} />
    <//>
    <${Card} title="Functions from ${duration(from)} to ${duration(to)}"
      note="Elapsed seconds, core wait included, from up to 512 samples of each rank. ${
        restsOn(data, shown.run)}">
      ${data
        ? html`<${SpanFunctions} answer=${data} from=${from} to=${to} />`
        : html`<${Unanswered} failure=${failure} />`}
    <//>`;
}

/** @param {import("./links.js").Shown} shown */
export function Timeline(shown) {
  if (!shown.run.timeline) {
    return html`
      <${Notice} title="This run has no timeline">
        <p>It was too brief for one, or is not among the job's 20 largest runs.</p>
      <//>`;
  }
  return html`<${Spans} ...${shown} timeline=${shown.run.timeline} />`;
}
