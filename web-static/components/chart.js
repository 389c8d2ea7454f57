// Series over one axis, drawn by uPlot in the theme's colours. A view also gives the figures, or
// their gist, as text: a screen reader sees only the chart's label.
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import uPlot from "../vendor/uplot.js";
import { html } from "../lib/html.js";
import { keepDrawn, themeValue } from "../lib/theme.js";
import { hideTip, showTip } from "./term.js";

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {(number | null)[]} values one for each x
 * @property {string} colour a variable of style/theme.css, such as "--mpi"
 * @property {"line" | "dashes" | "points" | "area"} [shape] areas are stacked, the first lowest
 */

/**
 * @typedef {object} ChartProps
 * @property {string} label
 * @property {number[]} x rising
 * @property {Series[]} series
 * @property {(y: number | null) => string} formatY
 * @property {(x: number) => string} [formatX] without it, x is seconds since the epoch
 * @property {boolean} [steps] each value holds until the next x
 * @property {boolean} [logX] x doubles from tick to tick
 * @property {boolean} [binary] y is bytes or KiB, and its ticks are powers of two apart
 * @property {number} [maxY]
 * @property {number} [height]
 * @property {{x: number, label: string}[]} [marks]
 * @property {(index: number) => unknown} [describe] the first line of the tip
 * @property {(index: number) => void} [onPick]
 * @property {[number, number] | null} [span] of x, shown as chosen
 * @property {(from: number, to: number) => void} [onSpan] after a drag
 */

const POWERS_OF_TWO = Array.from({ length: 50 }, (_, power) => 2 ** power);

/**
 * In the order of drawing: the tallest area first, for the lower ones to cover.
 * @param {Series[]} series
 */
function stack(series) {
  /** @type {Series[]} */
  const areas = [];
  for (const area of series.filter(({ shape }) => shape === "area")) {
    const below = areas[0]?.values ?? [];
    const values = area.values.map((y, i) => (y === null ? null : y + (below[i] ?? 0)));
    areas.unshift({ ...area, values });
  }
  return [...areas, ...series.filter(({ shape }) => shape !== "area")];
}

/**
 * @param {Series} series
 * @param {ChartProps} props
 */
function seriesOptions({ colour, shape = "line" }, { steps, x }) {
  const stroke = themeValue(colour);
  const line = steps ? uPlot.paths.stepped?.({ align: 1 }) : uPlot.paths.linear?.();
  return {
    stroke,
    fill: shape === "area" ? stroke : undefined,
    width: shape === "area" ? 0 : 2,
    dash: shape === "dashes" ? [6, 4] : undefined,
    paths: shape === "points" ? () => null : line,
    points: { show: shape === "points" || x.length === 1, size: 6, fill: stroke },
  };
}

/** @param {((value: number) => string) | undefined} format */
function axisOptions(format) {
  return {
    stroke: themeValue("--muted"),
    font: `12px ${themeValue("--sans")}`,
    grid: { stroke: themeValue("--line"), width: 1 },
    ticks: { show: false },
    .../** @type {uPlot.Axis} */ (format && {
      values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : format(tick))),
    }),
  };
}

/**
 * @param {uPlot} plot
 * @param {ChartProps} props
 */
function drawMarks(plot, { marks = [] }) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = themeValue("--text");
  ctx.font = `${12 * devicePixelRatio}px ${themeValue("--sans")}`;
  ctx.textBaseline = "bottom";
  for (const { x, label } of marks) {
    const left = plot.valToPos(x, "x", true);
    ctx.textAlign = left > bbox.left + bbox.width / 2 ? "right" : "left";
    ctx.fillRect(left, bbox.top, devicePixelRatio, bbox.height);
    ctx.fillText(label, left, bbox.top - devicePixelRatio);
  }
  ctx.restore();
}

/**
 * @param {uPlot} plot
 * @param {ChartProps} props
 */
function indexUnderCursor({ cursor: { idx, left = -1 }, posToVal }, { steps, x }) {
  if (left < 0 || typeof idx !== "number") {
    return null;
  }
  return steps && idx > 0 && x[idx] >= posToVal(left, "x") ? idx - 1 : idx;
}

/**
 * @param {uPlot} plot
 * @param {ChartProps} props
 */
function followCursor(plot, props) {
  const { x, series, formatX, formatY, describe } = props;
  const index = indexUnderCursor(plot, props);
  if (index === null) {
    hideTip();
    return;
  }
  const { left, top } = plot.over.getBoundingClientRect();
  const content = html`
    <strong>${describe?.(index) ?? formatX?.(x[index])}</strong>
    ${series.filter(({ values }) => values[index] !== null).map((one) => html`
      <div><${Swatch} ...${one} />${one.label} ${formatY(one.values[index])}</div>`)}`;
  showTip(content, left + (plot.cursor.left ?? 0), top + (plot.cursor.top ?? 0));
}

/**
 * @param {uPlot} plot
 * @param {ChartProps} props
 */
function showSpan(plot, { span }) {
  const [left, right] = span?.map((x) => plot.valToPos(x, "x")) ?? [0, 0];
  const height = span ? plot.over.clientHeight : 0;
  plot.setSelect({ left, width: right - left, top: 0, height }, false);
}

/**
 * @param {HTMLElement} holder
 * @param {{current: ChartProps}} latest
 */
function createPlot(holder, latest) {
  const props = latest.current;
  const drawn = stack(props.series);
  const plot = new uPlot({
    width: holder.clientWidth,
    height: props.height ?? 220,
    padding: [props.marks?.length ? 20 : 10, 24, 0, 0],
    tzDate: (time) => uPlot.tzDate(new Date(1000 * time), "Etc/UTC"),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: !!props.onSpan, setScale: false } },
    scales: {
      x: { time: !props.formatX, distr: props.logX ? 3 : 1, log: 2 },
      y: { range: (_, __, most) => [0, props.maxY ?? (1.1 * most || 1)] },
    },
    axes: [
      { ...axisOptions(props.formatX), space: 80, size: props.formatX ? 28 : 44 },
      { ...axisOptions(props.formatY), size: 76, ...(props.binary && { incrs: POWERS_OF_TWO }) },
    ],
    series: [{}, ...drawn.map((series) => seriesOptions(series, props))],
    hooks: {
      draw: [() => drawMarks(plot, latest.current)],
      ready: [() => showSpan(plot, latest.current)],
      setCursor: [() => followCursor(plot, latest.current)],
      setSelect: [({ select: { left, width } }) => {
        latest.current.onSpan?.(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
      }],
    },
  }, [props.x, ...drawn.map(({ values }) => values)], holder);
  plot.over.addEventListener("click", () => {
    const index = indexUnderCursor(plot, latest.current);
    return index !== null && latest.current.onPick?.(index);
  });
  return plot;
}

/** @param {Series} series */
function Swatch({ colour, shape = "line" }) {
  return html`<span class="swatch ${shape}" style=${{ "--activity": `var(${colour})` }}></span>`;
}

/** @param {ChartProps} props */
export function Chart(props) {
  const holder = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (holder.current);
    const stop = keepDrawn(element, () => {
      plot.current?.destroy();
      plot.current = createPlot(element, latest);
    });
    return () => {
      stop();
      plot.current?.destroy();
      plot.current = null;
    };
  }, [JSON.stringify([props.x, props.series, props.marks])]);
  useLayoutEffect(() => {
    if (plot.current?.status === 1) {
      showSpan(plot.current, props);
    }
  });

  return html`
    <figure class="plot">
      <div ref=${holder} role="img" aria-label=${props.label}></div>
      ${props.series.length > 1 && html`
        <ul class="legend">
          ${props.series.map((one) => html`<li><${Swatch} ...${one} />${one.label}</li>`)}
        </ul>`}
    </figure>`;
}
