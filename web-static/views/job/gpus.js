// A run's GPUs one by one, and the job's over time.
import { Bar } from "../../components/bars.js";
import { Chart } from "../../components/chart.js";
import { Card, Select } from "../../components/controls.js";
import { figureColumn, SortedTable } from "../../components/table.js";
import { count, duration, finePercent, memory, percent, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { BUSY, SMS, watts } from "./job-gpus.js";

/** @typedef {import("../../lib/types.js").GpuDevice} Device */
/** @typedef {import("../../lib/types.js").GpuTimeline} GpuTimeline */

/** @param {Device} device */
function remarkOn({ name, mig, shared, allocated }) {
  return [name, mig && "MIG", shared && "shared", !allocated && "not given by Slurm"]
    .filter(Boolean).join(" · ");
}

/** @param {{gpus: import("../../lib/types.js").RunGpus}} props */
function Devices({ gpus: { devices, devices_omitted: omitted } }) {
  /** @type {import("../../components/table.js").Column<Device>[]} */
  const columns = [
    {
      id: "node", label: "Node", kind: "text", cell: (row) => row.node, sortKey: (row) => row.node,
    },
    {
      id: "uuid", label: "GPU", kind: "name",
      cell: (row) => html`
        <bdi class="code">${row.uuid}</bdi><span class="note"><bdi>${remarkOn(row)}</bdi></span>`,
    },
    figureColumn("ranks", "Ranks", (row) => row.ranks, count, "Of this run, that were on it"),
    figureColumn("busy", "Busy", (row) => row.figures.busy_pct, finePercent, BUSY),
    {
      id: "bar", label: "Busy time", kind: "chart",
      cell: (row) => html`<${Bar} amount=${row.figures.busy_pct} scale=${100} group="CUDA" />`,
    },
    figureColumn("sms", "SMs", (row) => row.figures.sm_pct, finePercent, SMS),
    figureColumn("tensor", "Tensor", (row) => row.figures.tensor_pct, finePercent),
    figureColumn("peak", "Peak", (row) => row.figures.peak_kib, memory, "Of its memory"),
    figureColumn("power", "Power", (row) => row.figures.power_w, watts),
    figureColumn("clock", "MHz", (row) => row.figures.clock_mhz, count, "While it was busy"),
    figureColumn("slowed", "Slowed", (row) => row.figures.slowed_pct, percent,
      "The share of its busy time in which heat or the power supply held it down"),
  ];
  const shown = columns.filter(
    ({ figure }) => !figure || devices.some((device) => figure(device) !== null));
  return html`
    <${Card} title="GPUs during this run">
      <${SortedTable} label="GPUs" columns=${shown} rows=${devices} firstRows=${16} />
      ${omitted > 0 && html`<p class="note">The report leaves out ${plural(omitted, "GPU")}.</p>`}
    <//>`;
}

/** @typedef {[keyof GpuTimeline, string, string]} Line its field, its label and its colour */

/** @type {{title: string, lines: Line[], format: typeof percent, maxY?: number}[]} */
const CHARTS = [
  {
    title: "Activity", format: percent, maxY: 100,
    lines: [["busy_pct", "Busy", "--gpu"], ["sm_pct", "SMs", "--compute"],
      ["tensor_pct", "Tensor", "--mpi"]],
  },
  { title: "Memory", format: memory, lines: [["peak_kib", "In use", "--compute"]] },
  { title: "Power", format: watts, lines: [["power_w", "Power", "--mpi"]] },
];

/** @param {{chart: (typeof CHARTS)[number], timeline: GpuTimeline, length: number}} props */
function Figure({ chart: { title, lines, format, maxY }, timeline, length }) {
  // The last value stands twice, so that its slice has an end.
  const series = lines.filter(([field]) => timeline[field].length > 0).map(
    ([field, label, colour]) => ({
      label, colour, values: [...timeline[field], ...timeline[field].slice(-1)],
    }));
  return series.length > 0 && html`
    <h3>${title}</h3>
    <${Chart} label="GPU ${title.toLowerCase()} over time" series=${series} steps height=${140}
      x=${series[0].values.map((_, i) => i * length)} formatY=${format}
      formatX=${(/** @type {number} */ x) => (x ? duration(x) : "0")}
      maxY=${maxY} binary=${format === memory} />`;
}

/** @param {{gpus: import("../../lib/types.js").JobGpus}} props */
function OverTime({ gpus }) {
  const [uuid, choose] = useQueryState("gpu", "");
  const devices = gpus.devices.filter(({ timeline }) => timeline);
  const chosen = devices.find((device) => device.uuid === uuid);
  const options = [
    ["", "Mean device"],
    ...devices.map((one) => [one.uuid, `${one.node} ${one.uuid.slice(0, 16)}`]),
  ];
  const tools = gpus.devices.length > 1 && html`
    <${Select} label="GPU" options=${options} value=${chosen?.uuid ?? ""} onChange=${choose} />`;
  return html`
    <${Card} title="GPUs over the whole job" tools=${tools}
      note="From the job's start.${tools && !chosen ? " Memory is the fullest device's." : ""}">
      ${CHARTS.map((chart) => html`
        <${Figure} chart=${chart} timeline=${chosen?.timeline ?? gpus.timeline}
          length=${gpus.slice_s} />`)}
    <//>`;
}

/** @param {import("./links.js").Shown} props */
export function Gpus({ report, run }) {
  return html`
    ${run.gpus && html`<${Devices} gpus=${run.gpus} />`}
    ${report.gpus && html`<${OverTime} gpus=${report.gpus} />`}`;
}
