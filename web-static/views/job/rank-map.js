// A run's ranks against its functions, as /api/v1/ranks gives them.
import { useMemo } from "../../vendor/hooks.js";
import { SAVED } from "../../lib/saved.js";
import { useRunApi } from "./links.js";

/** @typedef {import("../../lib/types.js").RankRow} RankRow */

/**
 * @typedef {object} RankMap
 * @property {(RankRow & {first: number, last: number, ranks: number})[]} columns
 * @property {MappedFunction[]} functions
 * @property {boolean} [picked] it has only the ranks that the report lists
 */

/**
 * @typedef {object} MappedFunction
 * @property {string} name
 * @property {string | null} library
 * @property {string} group
 * @property {number} mean_s
 * @property {number[]} min_s
 * @property {number[]} max_s
 */

/**
 * @param {import("../../lib/types.js").Run} run
 * @param {number} first
 * @param {number} last
 * @returns {import("../../lib/api.js").Answer<RankMap>}
 */
function mapOfReport({ rank_rows: rows, rank_rows_omitted: omitted, functions }, first, last) {
  /** @type {(item: unknown, index: number) => boolean} */
  const isWanted = (_, index) => rows[index].rank >= first && rows[index].rank <= last;
  const columns = rows.filter(isWanted)
    .map((row) => ({ ...row, first: row.rank, last: row.rank, ranks: 1 }));
  const mapped = functions.filter((row) => row.self_by_rank_s && row.self_s.max > 0).map((row) => {
    const times = row.self_by_rank_s?.filter(isWanted) ?? [];
    return { ...row, mean_s: row.self_s.mean, min_s: times, max_s: times };
  });
  return columns.length > 0
    ? { data: { columns, functions: mapped, picked: omitted > 0 } }
    : { failure: { status: 404, message: "this report lists no such rank" } };
}

/**
 * The server keeps no rows for a single step, and a saved file has no server: then the report's own
 * ranks stand in.
 * @param {import("./links.js").Shown} shown
 * @param {string | null} first
 * @param {string | null} last
 * @returns {import("../../lib/api.js").Answer<RankMap>}
 */
export function useRankMap(shown, first, last) {
  const fromReport = SAVED !== null || shown.report.job.step !== null;
  const answer = useRunApi(fromReport ? null : "ranks", shown, { first, last });
  const own = useMemo(
    () => fromReport && mapOfReport(shown.run, Number(first), Number(last ?? Infinity)),
    [shown.run, first, last],
  );
  return own || answer;
}
