// A flame graph, callers above their callees. Its zoom, search and direction are in the address.
import { useMemo, useState } from "../vendor/hooks.js";
import { duration, finePercent } from "../lib/format.js";
import { html } from "../lib/html.js";
import { changeQuery, hereWith, navigate, useQueryState } from "../lib/routes.js";
import { framesOf, invert, pathTo, timeUnder } from "../lib/tree.js";
import { GroupLegend } from "./bars.js";
import { Search, Switch } from "./controls.js";
import { hideTip, showTip } from "./term.js";

/** @typedef {import("../lib/tree.js").Frame} Frame */

/** @typedef {{frame: Frame, depth: number, left: number, width: number}} Box in shares of 1 */

export const FLAME_PARAMETERS = ["zoom", "find", "direction"];

const ROW_REM = 1.375;
const NARROWEST = 0.002;
const NARROWEST_NAMED = 0.025;
const LETTER_PX = 8;
const WIDEST_PX = 1100;

/** @param {Frame} frame */
function weightOf(frame) {
  return frame.total + frame.baseTotal;
}

/**
 * The zoomed frame and its callers take the whole width. Callees are laid out largest first.
 * @param {Frame} root
 * @param {Frame} zoomed
 */
function layOut(root, zoomed) {
  const callers = [root, ...pathTo(zoomed)].slice(0, -1);
  /** @type {Box[]} */
  const boxes = callers.map((frame, depth) => ({ frame, depth, left: 0, width: 1 }));

  /** @param {Box} box */
  function place(box) {
    const callees = [...box.frame.children.values()].sort((a, b) => weightOf(b) - weightOf(a));
    let left = box.left;
    boxes.push(box);
    for (const frame of callees) {
      const width = weightOf(frame) / weightOf(zoomed);
      if (width >= NARROWEST) {
        place({ frame, depth: box.depth + 1, left, width });
      }
      left += width;
    }
  }
  place({ frame: zoomed, depth: callers.length, left: 0, width: 1 });
  return boxes;
}

/**
 * @param {Box[]} boxes
 * @param {Box} box
 * @param {string} key
 */
function neighbour(boxes, box, key) {
  const row = boxes.filter(({ depth }) => depth === box.depth);
  return new Map([
    ["ArrowUp", boxes.find(({ frame }) => frame === box.frame.parent) ?? box],
    ["ArrowDown", boxes.find(({ frame }) => frame.parent === box.frame) ?? box],
    ["ArrowLeft", row[row.indexOf(box) - 1] ?? box],
    ["ArrowRight", row[row.indexOf(box) + 1] ?? box],
  ]).get(key);
}

/**
 * A C++ name that does not fit loses its outer scopes first, as they tell least.
 * @param {Frame} frame
 * @param {number} width
 */
function labelOf({ name }, width) {
  const letters = (width * Math.min(innerWidth, WIDEST_PX)) / LETTER_PX;
  let label = name;
  while (label.length > letters && /^…?\w+::/.test(label)) {
    label = label.replace(/^…?\w+::/, "…");
  }
  return label;
}

/** @param {Frame} frame */
function differenceColour({ total, baseTotal }) {
  const strength = Math.abs(total - baseTotal) / Math.max(total, baseTotal);
  const tone = total > baseTotal ? "--slower" : "--faster";
  return `color-mix(in srgb, var(${tone}) ${Math.min(100, 150 * strength)}%, var(--unchanged))`;
}

/**
 * @param {Frame} frame
 * @param {Frame} root
 * @param {[string, string]} [compared]
 */
function figuresOf({ total, baseTotal }, root, compared) {
  if (!compared) {
    return `${duration(total)}, ${finePercent((100 * total) / root.total)} of all`;
  }
  const change = `${total < baseTotal ? "−" : "+"}${duration(Math.abs(total - baseTotal))}`;
  const [base, other] = compared;
  return `${duration(baseTotal)} in ${base}, ${duration(total)} in ${other}: ${change}`;
}

/**
 * @param {object} props
 * @param {Frame} props.root
 * @param {Frame} props.zoomed
 * @param {((frame: Frame) => boolean) | null} props.matches
 * @param {boolean} props.inverted
 * @param {[string, string]} [props.compared]
 */
function Frames({ root, zoomed, matches, inverted, compared }) {
  const boxes = useMemo(() => layOut(root, zoomed), [root, zoomed]);
  const [activeId, setActiveId] = useState("");
  const active = boxes.find(({ frame }) => frame.id === activeId) ?? boxes[pathTo(zoomed).length];

  /** @param {Frame} frame */
  const zoomTo = (frame) => navigate(hereWith({ zoom: frame.parent && frame.id }));

  /** @type {(frame: Frame, x: number, y: number) => void} */
  const explain = (frame, x, y) => showTip(html`
    <strong class="code">${frame.name}</strong>
    ${frame.parent && html`<div>${[frame.group, frame.library].filter(Boolean).join(" · ")}</div>`}
    <div>${figuresOf(frame, root, compared)}</div>
    ${!inverted && !compared && html`<div>${duration(frame.self)} in itself</div>`}`, x, y);

  /** @param {KeyboardEvent} event */
  function press(event) {
    const next = neighbour(boxes, active, event.key);
    const element = next && document.getElementById(`frame-${next.frame.id}`);
    if (element) {
      event.preventDefault();
      setActiveId(next.frame.id);
      element.scrollIntoView({ block: "nearest" });
      const { left, bottom } = element.getBoundingClientRect();
      explain(next.frame, left, bottom);
    } else if (event.key === "Enter" || (event.key === "Escape" && zoomed !== root)) {
      zoomTo(event.key === "Enter" ? active.frame : root);
    }
  }

  const rows = 1 + Math.max(...boxes.map(({ depth }) => depth));
  return html`
    <div class="flame" role="tree" aria-label="Flame graph" tabindex="0"
      aria-activedescendant="frame-${active.frame.id}" style=${{ height: `${rows * ROW_REM}rem` }}
      onKeyDown=${press} onMouseLeave=${hideTip} onBlur=${hideTip}>
      ${boxes.map(({ frame, depth, left, width }) => html`
        <div key=${frame.id} id="frame-${frame.id}" role="treeitem" aria-level=${depth + 1}
          aria-label="${frame.name}: ${figuresOf(frame, root, compared)}"
          aria-selected=${frame === active.frame} data-group=${frame.group}
          class=${(matches ? !matches(frame) : depth < pathTo(zoomed).length) ? "faded" : undefined}
          style=${{
            top: `${depth * ROW_REM}rem`, left: `${100 * left}%`, width: `${100 * width}%`,
            "--activity": compared && differenceColour(frame),
          }}
          onClick=${() => zoomTo(frame)}
          onMouseMove=${(/** @type {MouseEvent} */ at) => explain(frame, at.clientX, at.clientY)}>
          ${width >= NARROWEST_NAMED && html`<bdi>${labelOf(frame, width)}</bdi>`}
        </div>`)}
    </div>`;
}

/** @param {{compared: [string, string]}} props */
function DifferenceLegend({ compared: [base, other] }) {
  return html`
    <ul class="legend">
      <li><span class="swatch slower"></span>Longer in ${other} than in ${base}</li>
      <li><span class="swatch faster"></span>Shorter</li>
      <li class="note">A frame's width is its time in both together.</li>
    </ul>`;
}

/**
 * @param {object} props
 * @param {Frame} props.tree from buildTree() or compareTrees(), and the same at every render
 * @param {[string, string]} [props.compared] with the latter: what to call the base, and the other
 * @param {unknown} [props.tools] more controls
 */
export function FlameGraph({ tree, compared, tools }) {
  const [direction] = useQueryState("direction", "down");
  const [find, setFind] = useQueryState("find", "");
  const [zoom] = useQueryState("zoom", "");
  const inverted = direction === "up";
  const root = useMemo(() => (inverted ? invert(tree) : tree), [tree, inverted]);
  const frames = useMemo(() => framesOf(root).filter(weightOf), [root]);
  const zoomed = frames.find(({ id }) => id === zoom) ?? root;

  /** @param {Frame} frame */
  const matches = ({ parent, name }) => !!parent && name.toLowerCase().includes(find.toLowerCase());
  const found = find && root.total > 0 && (100 * timeUnder(root, matches)) / root.total;

  /** @param {string} to */
  const turn = (to) => changeQuery({ direction: to === "up" ? to : null, zoom: null });

  return html`
    <div class="tools">
      <${Search} label="Find a function" value=${find} onChange=${setFind} />
      <${Switch} label="Direction" value=${direction} onChange=${turn}
        options=${[["down", "Top down"], ["up", "Inverted"]]} />
      ${tools}
      ${zoomed !== root && html`<a href=${hereWith({ zoom: null })}>Zoom out</a>`}
      <span class="note" role="status">
        ${typeof found === "number" && `Matches take ${finePercent(found)} of the time.`}
      </span>
    </div>
    ${frames.length === 0 ? html`<p class="empty">No time was sampled here.</p>` : html`
      <${Frames} root=${root} zoomed=${zoomed} matches=${find ? matches : null}
        inverted=${inverted} compared=${compared} />`}
    ${compared
      ? html`<${DifferenceLegend} compared=${compared} />`
      : html`<${GroupLegend} groups=${frames.slice(1).map(({ group }) => group)} />`}
    <p class="note">Click a frame to zoom. The arrow keys move, Enter zooms, Escape zooms out.</p>`;
}
