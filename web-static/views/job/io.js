// What a run read and wrote: in all, over time, by file and by rank.
import { Card } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { Notice } from "../../components/notice.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { bytes, count, percent, plural, rate, seconds } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { ByRank } from "./by-rank.js";
import { SliceChart } from "./slices.js";

/** @type {import("./by-rank.js").Column[]} */
const RANK_COLUMNS = [
  figureColumn("io", "Seconds in I/O", (row) => row.io_s, seconds),
  figureColumn("read", "Read", (row) => row.read_bytes, bytes),
  figureColumn("written", "Written", (row) => row.written_bytes, bytes),
];

/** @type {import("../../components/table.js").Column<import("../../lib/types.js").FileRow>[]} */
const FILE_COLUMNS = [
  {
    id: "path", label: "File", kind: "name", sortKey: (row) => row.path,
    cell: ({ path }) => (path === null ? "All other files" : html`<bdi class="code">${path}</bdi>`),
  },
  figureColumn("seconds", "Seconds", (row) => row.time_s, seconds, "Summed over the ranks"),
  figureColumn("ranks", "Ranks", (row) => row.ranks, count),
  figureColumn("opens", "Opens", (row) => row.opens, count),
  figureColumn("read", "Read", (row) => row.read_bytes, bytes),
  figureColumn("read-rate", "Read rate", (row) => row.read_rate, rate, "While being read"),
  figureColumn("written", "Written", (row) => row.written_bytes, bytes),
  figureColumn("write-rate", "Write rate", (row) => row.write_rate, rate, "While being written"),
  figureColumn("writes", "Writes", (row) => row.writes, count),
  figureColumn("tiny", "Tiny writes", (row) => row.tiny_writes, count, "Of under 4 KiB"),
];

/** @param {{timeline: import("../../lib/types.js").Timeline}} props */
function Rates({ timeline }) {
  /** @param {import("../../lib/types.js").Spread | null} kib */
  const rateOf = (kib) => (kib ? (1024 * kib.mean) / timeline.slice_s : undefined);
  /** @type {import("./slices.js").SliceSeries[]} */
  const series = [
    { label: "Written by a rank", colour: "--io", valueOf: (at) => rateOf(at.written_kib) },
    {
      label: "Read by a rank", colour: "--text", shape: "dashes",
      valueOf: (at) => rateOf(at.read_kib),
    },
  ];
  return timeline.slices.some((slice) => slice.read_kib) && html`
    <${SliceChart} label="I/O over time" timeline=${timeline} series=${series} formatY=${rate}
      binary />`;
}

/** @param {import("./links.js").Shown} props */
function Files({ report, run: { file_io: io } }) {
  if (!io) {
    return html`
      <${Notice} title="Files were not counted">
        ${report.job.mode?.split(",").includes("full")
          ? html`<p>No rank's calls came through siteprof's wrappers.</p>`
          : html`<p>Run the job with <code>--profile=full</code> to see each file.</p>`}
      <//>`;
  }
  const bypassed = Boolean(io.bypassed_by?.length);
  const rows = io.other ? [...io.files, io.other] : io.files;
  return html`
    <${Card} title="Files" note="Counted on ${plural(io.ranks_counted, "rank")}.">
      ${rows.length > 0
        ? html`<${SortedTable} label="Files" columns=${FILE_COLUMNS} rows=${rows}
            firstRows=${8} />`
        : html`<p>${bypassed ? "No file was counted." : "The run used no file."}</p>`}
      ${bypassed && html`<p>These figures leave some I/O out: see <em>Counts</em> above.</p>`}
    <//>`;
}

/** @param {import("./links.js").Shown} shown */
export function Io(shown) {
  const { io, shares, timeline } = shown.run;
  return html`
    <${Card} title="Input and output"
      note="Linux's counts for read and write calls of all ranks, pipes and sockets included.">
      <dl class="facts">
        <${Fact} label="Time in I/O" note="of the ranks' time">${percent(shares?.io_pct)}<//>
        <${Fact} label="Read" note=${rate(io.read_rate)}>${bytes(io.read_bytes)}<//>
        <${Fact} label="Written" note=${rate(io.write_rate)}>${bytes(io.written_bytes)}<//>
        <${Fact} label="Calls">${count(io.calls)}<//>
      </dl>
      ${timeline && html`<${Rates} timeline=${timeline} />`}
    <//>
    <${Files} ...${shown} />
    <${ByRank} title="I/O by rank" run=${shown.run} columns=${RANK_COLUMNS} order="-io" />`;
}
