// Reads the text report, and compares its figures with those of a page.

const LABEL_COLUMNS = 10;

const UNIT_SIZES = {
  ms: 0.001, min: 60, h: 3600, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30,
};

/** A figure as shown, and by how much its rounding may be off; null for a blank or n/a. */
function parseFigure(text) {
  const [, digits, decimals = "", unit] =
    text.replaceAll(",", "").match(/(\d+(?:\.(\d+))?) ?([A-Za-z]+)?/) ?? [];
  const size = UNIT_SIZES[unit] ?? 1;
  return digits ? { value: digits * size, error: 0.5 * 10 ** -decimals.length * size } : null;
}

/** Whether both are roundings of one figure, or both are blank. A count must be the same. */
export function isSameFigure(printed, shown) {
  const [a, b] = [printed, shown].map(parseFigure);
  if (!a || !b) {
    return a === b;
  }
  const margin = /^\d+$/.test(printed) && !shown.includes(".") ? 0 : a.error + b.error;
  return Math.abs(a.value - b.value) <= margin + 1e-9;
}

/**
 * The rows of the table whose heading matches, each as a function from a column's heading to its
 * cell. A figure ends where its heading does; `rest` gives all from a heading's start on.
 */
export function printedTable(text, pattern) {
  const lines = text.split("\n");
  const top = lines.findIndex((line) => pattern.test(line));
  const below = top < 0 ? [] : lines.slice(top + 1);
  const placeOf = (heading) => ` ${lines[top]} `.indexOf(` ${heading} `);
  return below.slice(0, below.findIndex((line) => !/^ +\S/.test(line))).map((line) => ({
    line,
    has: (heading) => placeOf(heading) >= 0,
    figure(heading) {
      const end = placeOf(heading) + heading.length;
      return line.padEnd(end).slice(0, end).match(/(\S+( [KMG]?i?B| s)?)?$/)[0];
    },
    rest: (heading) => line.slice(placeOf(heading)).trim(),
  }));
}

export function flat(text) {
  return text.replace(/\s+/g, " ");
}

/** The page gives these in its own layout, and they are compared figure by figure. */
const RECAST =
  /^(Job|Cores|Failed|Crash|Stacks|Debug|Program|Layout|Time|Memory|Verdict|Quality|Details) /;

/** The report's other labelled lines, each unwrapped, as its label and its words. */
function labelledLines(text) {
  return text.split(/\n(?! {10}\S)/)
    .map((line) => [line.slice(0, LABEL_COLUMNS), flat(line.slice(LABEL_COLUMNS))])
    .filter(([label]) => /^[A-Z][\w/]*( wait| out)? +$/.test(label) && !RECAST.test(label));
}

/** The labelled lines whose words `shown` lacks. */
export function linesMissingFrom(shown, text) {
  return labelledLines(text.replaceAll("`", ""))
    .filter(([, words]) => !flat(shown).includes(words.replace(/\.\.\.$/, "")))
    .map(([label, words]) => label + words);
}

/** The first line of each table. */
export function tableHeadings(text) {
  return [...text.matchAll(/\n\n( +[A-Z].*|Elapsed .*)/g)].map(([, heading]) => heading);
}
