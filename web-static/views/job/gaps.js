// Says what a job's profile lacks, above the figures that this qualifies.
import { Notice } from "../../components/notice.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Report} Report */

const MOST_LISTED = 5;
const SO_FAR = "has arrived so far. Reload the page for more.";

const NOT_SAMPLED_REASONS = new Map([
  ["static", "it is statically linked"],
  ["setuid", "it is setuid"],
  ["foreign", "it is 32-bit, or built for another libc"],
  ["excluded", "the site excludes it"],
  ["environment", "its environment was cleared"],
  ["hidden", "it ran in a container"],
  ["chosen", "nothing was to enter it"],
]);

/**
 * @param {string[]} lines
 * @param {string} noun
 */
function shorten(lines, noun) {
  const rest = lines.length - MOST_LISTED;
  return rest > 0 ? [...lines.slice(0, MOST_LISTED), `And ${plural(rest, noun)}.`] : lines;
}

/** @param {Report} report */
function missingData({ steps, quality }) {
  const lateSteps = steps
    .filter((step) => step.nodes_reported < step.nodes)
    .map((step) => `Step ${step.name}: ${step.nodes_reported} of ${step.nodes} nodes reported.`);
  /** @type {[string, number][]} */
  const losses = [
    ["Ranks missing, and left out of every figure", quality.ranks_missing],
    ["Node profiles that could not be read", quality.profiles_unreadable],
    [`Nodes that could not profile (${quality.problem})`, quality.profiles_failed],
    ["Processes whose samples were lost", quality.processes_lost],
  ];
  return [
    ...shorten(lateSteps, "more step"),
    ...losses.filter(([, lost]) => lost > 0).map(([what, lost]) => `${what}: ${count(lost)}.`),
  ];
}

/** @param {Report} report */
function unsampledPrograms(report) {
  const lines = report.not_sampled.map(({ program, reason }) => {
    const why = NOT_SAMPLED_REASONS.get(reason) ?? "the reason is unknown";
    return `${program} was not sampled: ${why}.`;
  });
  const cures = new Set(report.not_sampled.flatMap(({ cure }) => cure ?? []));
  return [...shorten(lines, "more program"), ...cures];
}

/** @param {{report: Report, live: boolean}} props */
export function Gaps({ report, live }) {
  const running = report.job.state === "RUNNING";
  const lines = [...missingData(report), ...unsampledPrograms(report)];
  if (report.complete && !running && lines.length === 0) {
    return null;
  }
  return html`
    <${Notice} tone=${running ? "plain" : "warning"}
      title=${running ? "This job is still running" : "This profile is partial"}>
      ${(running || !report.complete) && html`
        <p>The figures cover what ${live ? SO_FAR : "had arrived when this file was made."}</p>`}
      ${lines.length > 0 && html`<ul>${lines.map((line) => html`<li>${line}</li>`)}</ul>`}
    <//>`;
}
