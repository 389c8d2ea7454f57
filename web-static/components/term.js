// Explains a term where it stands, to the pointer, a finger or the keyboard. The page has one tip,
// which charts use too.
import { render } from "../vendor/preact.js";
import { html } from "../lib/html.js";

const GAP_PX = 10;

const tip = document.body.appendChild(document.createElement("div"));
Object.assign(tip, { id: "tip", role: "tooltip", hidden: true });

/**
 * Shows the tip below a point of the window, or above it where there is no room.
 * @param {any} content text, or what `html` returns
 * @param {number} x
 * @param {number} y
 */
export function showTip(content, x, y) {
  render(content, tip);
  tip.hidden = false;
  const { width, height } = tip.getBoundingClientRect();
  const fitsBelow = y + GAP_PX + height < innerHeight;
  const mostLeft = document.documentElement.clientWidth - width - GAP_PX;
  tip.style.left = `${Math.max(0, Math.min(x + GAP_PX, mostLeft))}px`;
  tip.style.top = `${fitsBelow ? y + GAP_PX : y - 3 * GAP_PX - height}px`;
}

export function hideTip() {
  tip.hidden = true;
}

addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
addEventListener("wheel", hideTip, { passive: true });
addEventListener("touchmove", hideTip, { passive: true });
addEventListener("popstate", hideTip);

/**
 * The props that make an element explain itself. It must be able to take the focus.
 * @param {string} [meaning]
 */
export function explained(meaning) {
  /** @param {{currentTarget: Element}} event */
  function show({ currentTarget }) {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    showTip(meaning, left - GAP_PX, bottom);
  }
  return meaning && {
    class: "term",
    "aria-description": meaning,
    onMouseEnter: show,
    onFocus: show,
    onMouseLeave: hideTip,
    onBlur: hideTip,
  };
}

/** @param {{meaning?: string, children?: unknown}} props lib/glossary.js has the shared meanings */
export function Term({ meaning, children }) {
  return meaning ? html`<span tabindex="0" ...${explained(meaning)}>${children}</span>` : children;
}
