// Ranks against functions. A column stands for several ranks in a large run, and shows the one that
// stands out: an average would hide the rank that holds up the rest.
import { useMemo } from "../../vendor/hooks.js";
import { Cells } from "../../components/cells.js";
import { Card, Field, Switch } from "../../components/controls.js";
import { Unanswered } from "../../components/notice.js";
import { count, duration } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { currentQuery, hereWith, navigate, useQueryState } from "../../lib/routes.js";
import { viewUrl } from "./links.js";
import { OneRank } from "./one-rank.js";
import { useRankMap } from "./rank-map.js";

/** @typedef {import("./rank-map.js").RankMap} RankMap */
/** @typedef {import("../../lib/types.js").Run} Run */

// Of a rank's time. Below it the colours stay pale, so that noise does not look like imbalance.
const LEAST_FULL_SHARE = 0.1;

// A column shows its slowest rank, unless its fastest is much further from the mean.
const LOW_WEIGHT = 0.5;

/**
 * @param {RankMap} map
 * @param {boolean} againstMean
 * @param {Run} run
 */
function shade({ functions }, againstMean, run) {
  const amounts = functions.map(({ mean_s: mean, min_s: least, max_s: most }) =>
    most.map((high, x) => {
      const farthest = high - mean >= LOW_WEIGHT * (mean - least[x]) ? high : least[x];
      return againstMean ? mean - farthest : high;
    }),
  );
  const largest = Math.max(...amounts.map((row) => Math.max(...row.map(Math.abs))));
  const full = Math.max(largest, againstMean ? LEAST_FULL_SHARE * run.time_s : 0);
  return { full, strengths: amounts.map((row) => row.map((amount) => amount / (full || 1))) };
}

/**
 * @param {RankMap} map
 * @param {number} row
 * @param {number} column
 */
function describeCell({ functions, columns }, row, column) {
  const { name, mean_s: mean, min_s: least, max_s: most } = functions[row];
  const { first, last, ranks, node } = columns[column];
  const place = ranks > 1
    ? `Ranks ${first} to ${last}: ${duration(least[column])} to`
    : `Rank ${first} on ${node}:`;
  return [name, `${place} ${duration(most[column])}`, `Mean of all ranks: ${duration(mean)}`];
}

/** @param {{map: RankMap, againstMean: boolean, run: Run, zoomed: boolean}} props */
function Grid({ map, againstMean, run, zoomed }) {
  const { columns, functions } = map;
  const { full, strengths } = useMemo(() => shade(map, againstMean, run), [map, againstMean]);
  const grouped = columns[0].ranks > 1;

  /** @type {(row: number, column: number) => void} */
  const open = (_, column) => {
    const { first, last, ranks } = columns[column];
    navigate(hereWith(ranks > 1 ? { first, last } : { rank: first }));
  };
  return html`
    <figure class="heat">
      <ol>
        ${functions.map(({ name, group }) => html`
          <li title=${name}>
            <span class="swatch" data-group=${group}></span><span><bdi>${name}</bdi></span>
          </li>`)}
      </ol>
      <${Cells} label="Functions by rank" strengths=${strengths} onPick=${open}
        describe=${describeCell.bind(null, map)} focused=${zoomed} />
      <figcaption class="note">
        <span>rank ${columns[0].first}</span>
        <span>rank ${columns[columns.length - 1].last}</span>
      </figcaption>
    </figure>
    <p class="note">
      ${againstMean
        ? html`${duration(full)} less<span class="ramp two-sided"></span>${duration(full)} more`
        : html`0<span class="ramp"></span>${duration(full)}`}
    </p>
    <p class="note">
      ${grouped
        ? `A column shows the most extreme of ${count(columns[0].ranks)} ranks. Click to zoom in.`
        : "Click a column to open its rank."}
      ${map.picked && " Only the ranks that the report lists are here, picked evenly."}
    </p>`;
}

/** @param {import("./links.js").Shown} shown */
function AllRanks(shown) {
  const { first, last } = currentQuery(["first", "last"]);
  const [colour, setColour] = useQueryState("colour", shown.run.ranks > 1 ? "difference" : "time");
  const { data, failure } = useRankMap(shown, first, last);
  const zoomed = (first ?? last) !== null;
  const busiest = shown.run.useful_s.max_rank;
  const tools = html`
    ${zoomed && html`<a href=${hereWith({ first: null, last: null })}>All ranks</a>`}
    <a href=${viewUrl({ view: "ranks", rank: busiest })}>Busiest rank: ${busiest}</a>
    <${Field} label="Open rank" inputmode="numeric" value=""
      onChange=${(/** @type {string} */ rank) => navigate(hereWith({ rank }))} />
    <${Switch} label="Colour" value=${colour} onChange=${setColour}
      options=${[["difference", "Difference from the mean"], ["time", "Time"]]} />`;
  return html`
    <${Card} title="Heat map" note="Each function's self time on each rank." tools=${tools}>
      ${!data && html`<${Unanswered} failure=${failure} />`}
      ${data?.functions.length === 0 && html`<p class="empty">No time was sampled.</p>`}
      ${data && data.functions.length > 0 && html`
        <${Grid} map=${data} againstMean=${colour !== "time"} run=${shown.run}
          zoomed=${zoomed} />`}
    <//>`;
}

/** @param {import("./links.js").Shown} shown */
export function HeatMap(shown) {
  const { rank } = currentQuery(["rank"]);
  return rank ? html`<${OneRank} ...${shown} rank=${rank} />` : html`<${AllRanks} ...${shown} />`;
}
