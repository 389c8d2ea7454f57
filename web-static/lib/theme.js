// The theme's colours for what is drawn on a canvas, where style sheets do not reach.

const darkTheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {string} variable */
export function themeValue(variable) {
  return getComputedStyle(document.documentElement).getPropertyValue(variable).trim();
}

/**
 * Calls `draw` now, and again when the element's width or the theme changes.
 * @param {Element} element
 * @param {() => void} draw
 * @returns {() => void} stops that
 */
export function keepDrawn(element, draw) {
  let width = element.clientWidth;
  const observer = new ResizeObserver(() => {
    if (element.clientWidth !== width) {
      width = element.clientWidth;
      requestAnimationFrame(() => element.isConnected && draw());
    }
  });
  draw();
  observer.observe(element);
  darkTheme.addEventListener("change", draw);
  return () => {
    observer.disconnect();
    darkTheme.removeEventListener("change", draw);
  };
}
