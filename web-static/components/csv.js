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

/** @param {Element} element */
function wordsOf(element) {
  return (element.textContent ?? "").replace(/\s+/g, " ").trim();
}

/**
 * @param {any} content what a column's `cell` returns
 * @returns {string[]} its text, and its small print
 */
function textsOf(content) {
  const holder = document.createElement("div");
  render(content, holder);
  holder.querySelectorAll("a.note").forEach((aside) => aside.remove());
  holder.querySelectorAll("a, div, span").forEach((part) => part.before(" "));
  const notes = [...holder.querySelectorAll(".note")];
  notes.forEach((note) => note.remove());
  const texts = [wordsOf(holder), notes.map(wordsOf).join(" ").trim()];
  render(null, holder);
  return texts;
}

/** @param {Column} column */
function headingOf({ label, unit }) {
  return quoted(unit && !label.includes(`(${unit})`) ? `${label} (${unit})` : label);
}

/**
 * The file's columns for one of the table's, each with its heading first. Small print, such as a
 * function's library, gets one of its own, so that a name can be looked up.
 * @param {Column} column
 * @param {unknown[]} rows
 */
function fileColumnsOf(column, rows) {
  const { label, figure, cell } = column;
  if (figure) {
    return [[headingOf(column), ...rows.map((row) => String(figure(row) ?? ""))]];
  }
  const cells = rows.map((row) => textsOf(cell(row)).map(quoted));
  const texts = [headingOf(column), ...cells.map(([text]) => text)];
  const notes = [quoted(`${label} (details)`), ...cells.map(([, note]) => note)];
  return cells.some(([, note]) => note) ? [texts, notes] : [texts];
}

/**
 * @param {string} label
 * @param {Column[]} columns
 * @param {unknown[]} rows
 */
export function saveTable(label, columns, rows) {
  const kept = columns.filter((column) => column.inFile ?? column.kind !== "chart");
  const inFile = kept.flatMap((column) => fileColumnsOf(column, rows));
  const lines = inFile[0].map((_, line) => inFile.map((cells) => cells[line]));
  const text = lines.map((cells) => `${cells.join(",")}\n`).join("");
  const name = label.toLowerCase().replace(/\W+/g, "-");
  saveFile(new Blob([text], { type: "text/csv" }), `${name}.csv`);
}
