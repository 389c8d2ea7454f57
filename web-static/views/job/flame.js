// A run's flame graph, of all its ranks or of one.
import { useMemo } from "../../vendor/hooks.js";
import { Card, Switch } from "../../components/controls.js";
import { FlameGraph } from "../../components/flame.js";
import { Unanswered } from "../../components/notice.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { buildTree } from "../../lib/tree.js";
import { restsOnWorkers } from "./kinds.js";
import { useRunApi } from "./links.js";

/** @typedef {import("../../lib/tree.js").TreeAnswer} TreeAnswer */

/** @type {Record<string, string>} */
const MEANINGS = {
  main: "Time of a rank's main thread, on a CPU or blocked.",
  all: "CPU time of all a rank's threads.",
  gpu: "Time of a rank's kernels and copies, below the calls that launched them.",
};

/**
 * @param {TreeAnswer | undefined} answer
 * @param {import("../../lib/types.js").Run} run
 */
export function restsOn(answer, { ranks_reported: ranks }) {
  if (answer && answer.ranks < ranks) {
    return `Mean of ${count(answer.ranks)} of the ${count(ranks)} ranks, on evenly spaced nodes.`;
  }
  return ranks > 1 ? `Mean of ${plural(ranks, "rank")}.` : "";
}

/** @param {import("./links.js").Shown & {rank?: number}} props */
export function Flame({ rank, ...shown }) {
  const [stacks, setStacks] = useQueryState("stacks", "charged");
  const usual = restsOnWorkers(shown.run) ? "all" : "main";
  const [threads, setThreads] = useQueryState("threads", usual);
  const [metric, setMetric] = useQueryState("metric", "time");
  const ofGpu = metric === "gpu";
  /** @type {import("../../lib/api.js").Answer<TreeAnswer>} */
  const { data, failure } = useRunApi("trees", shown,
    { rank, stacks, threads, metric: ofGpu ? metric : undefined });
  const tree = useMemo(() => data && buildTree(data), [data]);
  const what = MEANINGS[ofGpu ? metric : threads] ?? MEANINGS.main;
  const tools = html`
    <${Switch} label="Frames" value=${stacks} onChange=${setStacks}
      options=${[["charged", "The program's calls"], ["raw", "Inside libraries too"]]} />
    ${Boolean(shown.run.kernels?.rows.length) && html`
      <${Switch} label="Time" value=${metric} onChange=${setMetric}
        options=${[["time", "Host"], ["gpu", "GPU"]]} />`}
    ${shown.run.threads > 1 && !ofGpu && html`
      <${Switch} label="Threads" value=${threads} onChange=${setThreads}
        options=${[["main", "Main thread"], ["all", "All threads"]]} />`}`;
  return html`
    <${Card} title=${rank === undefined ? "Flame graph" : `Flame graph of rank ${rank}`}
      note="${what} ${rank === undefined ? restsOn(data, shown.run) : ""}" tools=${tools}>
      ${tree ? html`<${FlameGraph} tree=${tree} />` : html`<${Unanswered} failure=${failure} />`}
    <//>`;
}
