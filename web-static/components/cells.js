// A grid of coloured cells on a canvas, which the pointer and the arrow keys can ask about.
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { html } from "../lib/html.js";
import { keepDrawn, themeValue } from "../lib/theme.js";
import { hideTip, showTip } from "./term.js";

const NARROWEST_PX = 3;
const GAPS_FROM_PX = 8;

const MOVES = new Map([
  ["ArrowUp", [-1, 0]], ["ArrowDown", [1, 0]], ["ArrowLeft", [0, -1]], ["ArrowRight", [0, 1]],
  ["PageUp", [0, -20]], ["PageDown", [0, 20]], ["Home", [0, -Infinity]], ["End", [0, Infinity]],
]);

/**
 * The strongest cells are drawn last and never too narrow, so that one in thousands still shows.
 * @param {HTMLCanvasElement} canvas
 * @param {number[][]} strengths
 */
function paint(canvas, strengths) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [none, most, above] = ["--heat-none", "--heat-most", "--heat-above"].map(themeValue);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const width = canvas.width / strengths[0].length;
  const height = canvas.height / strengths.length;
  const [gapX, gapY] = [width, height].map((size) => Number(size >= GAPS_FROM_PX));
  const drawnWidth = Math.max(Math.ceil(width) - 2 * gapX, NARROWEST_PX);

  strengths.forEach((row, y) => {
    const cells = [...row.entries()].sort(([, a], [, b]) => Math.abs(a) - Math.abs(b));
    for (const [x, strength] of cells) {
      const left = Math.min(Math.floor(x * width), canvas.width - drawnWidth);
      /** @type {[string, number][]} */
      const coats = [[none, 1], [strength < 0 ? above : most, Math.min(Math.abs(strength), 1)]];
      for (const [fillStyle, globalAlpha] of coats) {
        Object.assign(context, { fillStyle, globalAlpha });
        context.fillRect(left, Math.floor(y * height), drawnWidth, Math.ceil(height) - gapY);
      }
    }
  });
}

/**
 * @param {number} place
 * @param {number} size
 */
function within(place, size) {
  return Math.max(0, Math.min(Math.floor(place), size - 1));
}

/**
 * @param {{current: HTMLElement}} canvas
 * @param {boolean} [wanted]
 */
function useFocusOnArrival(canvas, wanted) {
  useLayoutEffect(() => {
    if (wanted) {
      canvas.current.parentElement?.focus({ preventScroll: true });
    }
  }, []);
}

/**
 * @param {object} props
 * @param {string} props.label
 * @param {number[][]} props.strengths rows of -1 to 1; a negative one takes the warm colour
 * @param {(row: number, column: number) => string[]} props.describe lines of text
 * @param {(row: number, column: number) => void} [props.onPick]
 * @param {boolean} [props.focused] it takes the focus when it appears
 */
export function Cells({ label, strengths, describe, onPick, focused }) {
  const canvas = useRef(/** @type {any} */ (null));
  const [cursor, setCursor] = useState(/** @type {number[] | null} */ (null));
  const [rows, columns] = [strengths.length, strengths[0].length];
  const [row, column] = [within(cursor?.[0] ?? 0, rows), within(cursor?.[1] ?? 0, columns)];
  useLayoutEffect(
    () => keepDrawn(canvas.current, () => paint(canvas.current, strengths)),
    [strengths],
  );
  useFocusOnArrival(canvas, focused);

  /** @type {(down: number, across: number) => [number, number]} */
  const moveTo = (down, across) => {
    const [y, x] = [within(down, rows), within(across, columns)];
    const { left, top, width, height } = canvas.current.getBoundingClientRect();
    const [title, ...lines] = describe(y, x);
    const tip = html`<strong>${title}</strong>${lines.map((line) => html`<div>${line}</div>`)}`;
    showTip(tip, left + (width * (x + 0.5)) / columns, top + (height * (y + 1)) / rows);
    setCursor([y, x]);
    return [y, x];
  };

  /** @param {MouseEvent} event */
  function point({ clientX, clientY }) {
    const { left, top, width, height } = canvas.current.getBoundingClientRect();
    return moveTo((rows * (clientY - top)) / height, (columns * (clientX - left)) / width);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const move = MOVES.get(event.key);
    if (move) {
      event.preventDefault();
      moveTo(row + move[0], column + move[1]);
    } else if (event.key === "Enter") {
      onPick?.(row, column);
    }
  }

  function leave() {
    hideTip();
    setCursor(null);
  }

  return html`
    <div class="cells" role="application" aria-label=${label} tabindex="0" onKeyDown=${press}
      onMouseMove=${point} onMouseLeave=${leave} onBlur=${leave}
      onClick=${(/** @type {MouseEvent} */ event) => onPick?.(...point(event))}>
      <canvas ref=${canvas}></canvas>
      ${cursor && html`
        <div class="cursor" style=${{
          left: `${(100 * column) / columns}%`, width: `${100 / columns}%`,
          top: `${(100 * row) / rows}%`, height: `${100 / rows}%`,
        }}></div>`}
      <span class="unseen" aria-live="polite">${cursor && describe(row, column).join(". ")}</span>
    </div>`;
}
