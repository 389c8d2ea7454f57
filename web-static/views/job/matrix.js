// Who sent how much to whom.
import { useMemo } from "../../vendor/hooks.js";
import { Cells } from "../../components/cells.js";
import { Card, Switch } from "../../components/controls.js";
import { Fact } from "../../components/facts.js";
import { bytes, count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";

/** @typedef {import("../../lib/types.js").Matrix} MatrixData */

// The faintest colour of a pair that sent anything, so that it differs from one that did not.
const FAINTEST = 0.12;

/**
 * @param {MatrixData} matrix
 * @param {"bytes" | "messages"} unit
 */
function shade({ bins, cells }, unit) {
  const most = Math.max(1, ...cells.map((cell) => cell[unit]));
  const strengths = Array.from({ length: bins }, () => Array(bins).fill(0));
  for (const cell of cells) {
    strengths[cell.from][cell.to] = FAINTEST + ((1 - FAINTEST) * cell[unit]) / most;
  }
  return { most, strengths };
}

/**
 * @param {MatrixData} matrix
 * @param {number} from
 * @param {number} to
 */
function describeCell({ cells, ranks, ranks_per_bin: size }, from, to) {
  /** @param {number} bin */
  const ranksOf = (bin) =>
    size === 1 ? `rank ${bin}` : `ranks ${bin * size}–${Math.min((bin + 1) * size, ranks) - 1}`;
  const cell = cells.find((one) => one.from === from && one.to === to);
  const sent = cell ? `${bytes(cell.bytes)} in ${plural(cell.messages, "message")}` : "Nothing";
  return [`From ${ranksOf(from)} to ${ranksOf(to)}`, sent];
}

/** @param {{matrix: MatrixData, unit: "bytes" | "messages"}} props */
function Grid({ matrix, unit }) {
  const { most, strengths } = useMemo(() => shade(matrix, unit), [matrix, unit]);
  const last = matrix.ranks - 1;
  return html`
    <div class="beside">
      <figure class="heat matrix">
        <div class="y-axis note"><span>0</span><span>from</span><span>${last}</span></div>
        <${Cells} label="Traffic between ranks" strengths=${strengths}
          describe=${describeCell.bind(null, matrix)} />
        <figcaption class="note"><span>0</span><span>to rank</span><span>${last}</span></figcaption>
      </figure>
      <dl class="facts">
        <${Fact} label="Sent" note=${plural(matrix.messages, "message")}>${bytes(matrix.bytes)}<//>
        <${Fact} label="Pairs of ranks">${count(matrix.pairs)}<//>
        <${Fact} label="Within nodes">${bytes(matrix.within_nodes_bytes)}<//>
        <${Fact} label="Between nodes">${bytes(matrix.between_nodes_bytes)}<//>
        ${matrix.unplaced_bytes > 0 && html`
          <${Fact} label="To unlisted ranks">${bytes(matrix.unplaced_bytes)}<//>`}
      </dl>
    </div>
    <p class="note">
      0<span class="ramp"></span>${unit === "bytes" ? bytes(most) : plural(most, "message")}
      ${matrix.ranks_per_bin > 1 && `. A row or column sums ${count(matrix.ranks_per_bin)} ranks.`}
    </p>`;
}

/** @param {{matrix: MatrixData | null}} props */
export function Matrix({ matrix }) {
  const [chosen, setUnit] = useQueryState("unit", "bytes");
  const unit = chosen === "messages" ? chosen : "bytes";
  const tools = matrix && html`
    <${Switch} label="Colour" value=${unit} onChange=${setUnit}
      options=${[["bytes", "Bytes"], ["messages", "Messages"]]} />`;
  return html`
    <${Card} title="Communication matrix" note="Point-to-point messages." tools=${tools}>
      ${matrix ? html`<${Grid} matrix=${matrix} unit=${unit} />` : html`<p>No rank sent any.</p>`}
    <//>`;
}
