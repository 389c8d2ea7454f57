// A table as CSV: figures whole and without their units, and all else as the page shows it.
import { render } from "../vendor/preact.js";
import { saveFile } from "../lib/api.js";

/** @typedef {import("./table.js").Column<any>} Column */

/**
 * As in the commands' CSV, a text that a spreadsheet would take for a formula gets an apostrophe.
 * @param {string} text
 */
function quoted(text) {
  const safe = /^\s*[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",;'\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @param {any} content what a column's `cell` returns */
function textOf(content) {
  const holder = document.createElement("div");
  render(content, holder);
  holder.querySelectorAll("a.note").forEach((aside) => aside.remove());
  holder.querySelectorAll("a, div, span").forEach((part) => part.before(" "));
  const text = holder.textContent ?? "";
  render(null, holder);
  return text.replace(/\s+/g, " ").trim();
}

/** @param {Column} column */
function headingOf({ label, unit }) {
  return quoted(unit && !label.includes(`(${unit})`) ? `${label} (${unit})` : label);
}

/**
 * @param {Column} column
 * @param {unknown} row
 */
function cellOf({ figure, cell }, row) {
  return figure ? String(figure(row) ?? "") : quoted(textOf(cell(row)));
}

/**
 * @param {string} label
 * @param {Column[]} columns
 * @param {unknown[]} rows
 */
export function saveTable(label, columns, rows) {
  const kept = columns.filter(({ kind, inFile }) => inFile ?? kind !== "chart");
  const lines = [kept.map(headingOf), ...rows.map((row) => kept.map((one) => cellOf(one, row)))];
  const text = lines.map((cells) => `${cells.join(",")}\n`).join("");
  const name = label.toLowerCase().replace(/\W+/g, "-");
  saveFile(new Blob([text], { type: "text/csv" }), `${name}.csv`);
}
