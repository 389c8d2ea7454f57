// Charts of a run's timeline, whose slices each hold until the next.
import { Chart } from "../../components/chart.js";
import { duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";

/** @typedef {import("../../lib/types.js").Slice} Slice */

/**
 * @typedef {Omit<import("../../components/chart.js").Series, "values">
 *   & {valueOf: (slice: Slice) => number | undefined}} SliceSeries
 */

/** @param {{timeline: import("../../lib/types.js").Timeline, series: SliceSeries[]}} props */
export function SliceChart({ timeline: { slice_s: length, slices }, series, ...chart }) {
  const withEnd = [...slices, slices[slices.length - 1]];
  const drawn = series.map(({ valueOf, ...rest }) => ({
    ...rest, values: withEnd.map((slice) => valueOf(slice) ?? null),
  }));

  /** @param {number} edge */
  function describe(edge) {
    const index = Math.min(edge, slices.length - 1);
    const leading = slices[index].function ? `, mostly in ${slices[index].function}` : "";
    return `${duration(index * length)} to ${duration((index + 1) * length)}${leading}`;
  }
  return html`
    <${Chart} x=${withEnd.map((_, index) => index * length)} series=${drawn} steps
      formatX=${(/** @type {number} */ x) => (x ? duration(x) : "0")}
      describe=${describe} ...${chart} />`;
}
