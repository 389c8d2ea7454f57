// The figures of answers across jobs, as text.
import { count, orNotAvailable } from "../../lib/format.js";

export const coreHours = orNotAvailable((hours) => {
  const size = Math.abs(hours);
  if (size > 0 && size < 1) {
    return hours.toLocaleString("en-US", { maximumSignificantDigits: 2 });
  }
  return size > 0 && size < 100 ? hours.toFixed(1) : count(hours);
});

/** For an axis, on which 50 reads better than 50.0, and 2.5M fits. */
export const compact = orNotAvailable((value) =>
  value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }));

/**
 * The questions' days are UTC, so these views show every date in UTC.
 * @param {string} text such as 2026-03-01
 */
export function startOf(text) {
  return new Date(`${text}T00:00Z`);
}

/** @param {string | number | null} when a day such as 2026-03-01, or seconds since the epoch */
export function day(when) {
  if (when === null) {
    return "n/a";
  }
  const date = typeof when === "string" ? startOf(when) : new Date(1000 * when);
  return date.toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
}

export const moment = orNotAvailable((epochSeconds) =>
  new Date(1000 * epochSeconds).toLocaleString(undefined, {
    dateStyle: "medium", timeStyle: "short", timeZone: "UTC",
  }), "Unix time");

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number | null} figureOf
 * @returns {number | null} null if no row has the figure
 */
export function sumOf(rows, figureOf) {
  const known = rows.map(figureOf).filter((figure) => figure !== null);
  return known.length > 0 ? known.reduce((sum, figure) => sum + figure) : null;
}
