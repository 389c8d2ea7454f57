// A table described by its columns, with sorting for those that can.
import { useState } from "../vendor/hooks.js";
import { count } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useQueryState } from "../lib/routes.js";
import { saveTable } from "./csv.js";
import { explained, Term } from "./term.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} id
 * @property {string} label
 * @property {"text" | "name" | "number" | "chart"} kind a name may wrap; text does not
 * @property {(row: Row) => unknown} cell
 * @property {string} [meaning]
 * @property {(row: Row) => string | number | null} [sortKey]
 * @property {(row: Row) => number | null | undefined} [figure] what CSV has in place of the cell
 * @property {string} [unit] of that figure
 * @property {boolean} [inFile] whether CSV has it; unless given, all but charts
 */

/**
 * An order is a column's id, with "-" before it for descending.
 * @param {string} order
 */
function parseOrder(order) {
  return { id: order.replace(/^-/, ""), descending: order.startsWith("-") };
}

/**
 * Rows that lack the figure come last in either direction.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} order
 */
function sortRows(rows, columns, order) {
  const { id, descending } = parseOrder(order);
  const keyOf = columns.find((column) => column.id === id)?.sortKey;
  if (!keyOf) {
    return rows;
  }
  return [...rows].sort((left, right) => {
    const [a, b] = [keyOf(left), keyOf(right)];
    if (a === null || b === null) {
      return Number(a === null) - Number(b === null);
    }
    const ascending = typeof a === "string" ? a.localeCompare(String(b)) : a - Number(b);
    return descending ? -ascending : ascending;
  });
}

/** @param {{column: Column<any>, order: string, onOrder?: (order: string) => void}} props */
function Heading({ column, order, onOrder }) {
  if (!column.sortKey || !onOrder) {
    return html`
      <th scope="col" class=${column.kind} data-column=${column.id}>
        <${Term} meaning=${column.meaning}>${column.label}<//>
      </th>`;
  }
  const { id, descending } = parseOrder(order);
  const active = id === column.id;
  const direction = descending ? "descending" : "ascending";
  const descendNext = active ? !descending : column.kind === "number";
  return html`
    <th scope="col" class=${column.kind} data-column=${column.id}
      aria-sort=${active ? direction : undefined}>
      <button type="button" ...${explained(column.meaning)}
        onClick=${() => onOrder(`${descendNext ? "-" : ""}${column.id}`)}>
        ${column.label}
      </button>
    </th>`;
}

/**
 * @template Row
 * @param {object} props
 * @param {string} props.label
 * @param {Column<Row>[]} props.columns
 * @param {Row[]} props.rows already sorted
 * @param {string} [props.order]
 * @param {(order: string) => void} [props.onOrder]
 * @param {Row} [props.current] the row to mark as chosen
 * @param {number} [props.firstRows] only so many are shown until the reader asks for the rest
 * @param {Row[]} [props.allRows] for CSV, where `rows` are only a choice of them
 */
export function Table({ label, columns, rows, order = "", onOrder, current, firstRows, allRows }) {
  const [showAll, setShowAll] = useState(false);
  const shown = showAll ? rows : rows.slice(0, firstRows);
  return html`
    <div class="scroller" tabindex="0" role="group" aria-label=${label}>
      <table aria-label=${label}>
        <thead>
          <tr>
            ${columns.map((column) => html`
              <${Heading} column=${column} order=${order} onOrder=${onOrder} />`)}
          </tr>
        </thead>
        <tbody>
          ${shown.map((row) => html`
            <tr aria-current=${row === current ? "true" : undefined}>
              ${columns.map(({ id, kind, cell }) => html`
                <td class=${kind} data-column=${id}>${cell(row)}</td>`)}
            </tr>`)}
        </tbody>
      </table>
    </div>
    <div class="table-foot">
      ${shown.length < rows.length && html`
        <button type="button" onClick=${() => setShowAll(true)}>
          Show ${count(rows.length - shown.length)} more
        </button>`}
      ${rows.length > 0 && html`
        <button type="button" class="csv" aria-label="Save as CSV" title="Save ${label} as CSV"
          onClick=${() => saveTable(label, columns, allRows ?? rows)}>CSV</button>`}
    </div>`;
}

/**
 * A table that sorts itself, keeps its order in the address, and begins with its first rows.
 * @template Row
 * @param {object} props
 * @param {string} props.label
 * @param {Column<Row>[]} props.columns
 * @param {Row[]} props.rows
 * @param {string} [props.order] until the reader chooses one
 * @param {string} [props.parameter] of the address; each table of a page needs its own
 * @param {number} [props.firstRows]
 */
export function SortedTable({ label, columns, rows, order = "", parameter = "sort", firstRows }) {
  const [chosen, setOrder] = useQueryState(parameter, order);
  return html`
    <${Table} label=${label} columns=${columns} rows=${sortRows(rows, columns, chosen)}
      order=${chosen} onOrder=${setOrder} firstRows=${firstRows ?? 15} />`;
}

/**
 * A sortable column of one figure.
 * @template Row
 * @param {string} id
 * @param {string} label
 * @param {(row: Row) => number | null | undefined} figureOf
 * @param {import("../lib/format.js").Format} format
 * @param {string} [meaning]
 * @returns {Column<Row>}
 */
export function figureColumn(id, label, figureOf, format, meaning) {
  return {
    id, label, meaning, kind: "number", figure: figureOf, unit: format.unit,
    cell: (row) => format(figureOf(row)),
    sortKey: (row) => figureOf(row) ?? null,
  };
}

/**
 * Leaves a column of figures blank in the rows where they would mislead.
 * @template Row
 * @param {(row: Row) => boolean} applies
 * @param {Column<Row>} column
 * @returns {Column<Row>}
 */
export function onlyWhere(applies, column) {
  /** @param {Row} row */
  const figure = (row) => (applies(row) ? (column.figure?.(row) ?? null) : null);
  return {
    ...column, figure, sortKey: column.sortKey && figure,
    cell: (row) => applies(row) && column.cell(row),
  };
}
