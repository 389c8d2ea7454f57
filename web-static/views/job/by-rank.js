// A table of some figures of each rank that the report lists.
import { Card } from "../../components/controls.js";
import { SortedTable } from "../../components/table.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { rankLink } from "./links.js";

/** @typedef {import("../../lib/types.js").RankRow} RankRow */
/** @typedef {import("../../components/table.js").Column<RankRow>} Column */

/** @type {Column[]} */
export const RANK_AND_NODE = [
  {
    id: "rank", label: "Rank", kind: "number",
    cell: (row) => rankLink(row.rank), sortKey: (row) => row.rank,
  },
  { id: "node", label: "Node", kind: "text", cell: (row) => row.node, sortKey: (row) => row.node },
];

/**
 * @param {object} props
 * @param {string} props.title
 * @param {import("../../lib/types.js").Run} props.run
 * @param {Column[]} props.columns
 * @param {string} [props.order]
 */
export function ByRank({ title, run, columns, order }) {
  const note = run.rank_rows_omitted > 0
    && `${count(run.rank_rows.length)} of the ${count(run.ranks_reported)} ranks, picked evenly.`;
  return html`
    <${Card} title=${title} note=${note}>
      <${SortedTable} label=${title} columns=${[...RANK_AND_NODE, ...columns]}
        rows=${run.rank_rows} order=${order} parameter="ranks" firstRows=${8} />
    <//>`;
}
