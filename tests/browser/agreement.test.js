// Real jobs of each shape: every figure of a job's page against its text report, and every
// question against the jobs' reports.
// tests/run: timed, 45 s
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertAccessible, assertFitsPhone, launchBrowser, readColumn, readRows, readTable, saveAsCsv,
  settled, withAddress, withPage,
} from "./browser.js";
import { PATH, runShapes } from "./real-jobs.js";
import { RECOUNTS, runsOf } from "./recount.js";
import { eventually, Sandbox } from "./sandbox.js";
import { flat, isSameFigure, linesMissingFrom, printedTable, tableHeadings } from "./text.js";

const IS_LONG = Boolean(process.env.SITEPROF_TEST_SLOW);
const LONG_FORM = { skip: !IS_LONG && "a long form" };

/** Only the long form's jobs give these tables and questions a row. */
const OF_LONG_FORM = /^(Files|I\/O by rank|packages|nodes|scaling)\b/;

function isInThisForm(name) {
  return IS_LONG || !OF_LONG_FORM.test(name);
}

/**
 * The tables of a run. `key` is the text's heading and the page's column that name a row, and
 * `figures` has the page's column for each of the text's. `isRow` picks among the text's lines, and
 * `isTwin` finds a row's own on the page, where their names differ.
 */
const TABLES = [
  {
    label: "Functions", heading: /Group \/ function/, key: ["Group", "name"],
    figures: {
      "Time%": "share", Min: "min", Mean: "mean", Self: "mean", Max: "max", Total: "total",
      "Imb.": "imbalance", "Imb.%": "imbalance-pct",
    },
  },
  {
    label: "Other threads", heading: /Other threads \(/, key: ["Other threads", "name"],
    figures: { "CPU%": "share", "Core-s": "cpu" },
  },
  {
    label: "Named regions", heading: /Named region$/, key: ["Named region", "name"],
    figures: { "Time%": "share", Mean: "total", Max: "max", Self: "self", Calls: "calls" },
  },
  {
    label: "Ranks", heading: /^ +Rank +Node +Compute/, key: ["Rank", "rank"],
    figures: { Compute: "compute", MPI: "mpi", Blocked: "idle", "Core wait": "core-wait" },
  },
  {
    label: "Stragglers", heading: /Straggler:/, key: ["Straggler:", "command"],
    figures: { Elapsed: "elapsed" },
  },
  {
    view: "MPI", label: "MPI calls", heading: /MPI call, mean rank/, key: ["MPI call,", "name"],
    figures: { Calls: "calls", Bytes: "bytes", Elapsed: "mean", Waiting: "wait" },
  },
  {
    view: "Threads", label: "Threads", heading: /^ +Thread +Min/, key: ["Thread", "thread"],
    figures: { Work: "work", Spin: "spin", Blocked: "blocked", "Core wait": "core-wait" },
  },
  {
    view: "Threads", label: "OpenMP regions", heading: /OpenMP regions \(/,
    key: ["OpenMP regions", "name"],
    figures: { Mean: "mean", Max: "max", "Imb.": "imbalance", "Imb.%": "imbalance-pct" },
  },
  {
    view: "Inside libraries", label: "Inside library calls", heading: /Library call, and what/,
    key: ["Library call,", "name"], isRow: /%( +[\d.]+){2} {4}\S/,
    figures: { "Time%": "share", Total: "total", Self: "self" },
  },
  {
    view: "MPI", label: "MPI calls by caller", heading: /MPI call +Caller/, key: ["MPI call"],
    isTwin: (name, { call, caller }) => flat(name) === `${call} ${caller}`,
    figures: { Mean: "mean" },
  },
  {
    view: "Lines", label: "Source lines", heading: /Function and line/, key: ["Function and"],
    isTwin: (name, row) => `${flat(name)} `.startsWith(`${row.name} ${row.line} `),
    figures: { "CPU%": "share", "Core-s": "cpu" },
  },
  {
    view: "Loops", label: "Hot loops", heading: /Width +Depth +Loop/, key: ["Loop"],
    isTwin: (name, row) => `${flat(name)} `.includes(` ${row.loop} `),
    figures: { "CPU%": "share", "Core-s": "cpu", Depth: "depth" },
  },
  {
    view: "I/O", label: "Files", heading: /File, all ranks/, key: ["File,"],
    isTwin: (name, { path }) => path.endsWith(name),
    figures: { Ranks: "ranks", Read: "read", Written: "written", Elapsed: "seconds" },
  },
  {
    view: "I/O", label: "I/O by rank", heading: /^ +Rank +Node +Memory/, key: ["Rank", "rank"],
    figures: { Read: "read", Written: "written" },
  },
  {
    view: "Memory", label: "Memory by rank", heading: /^ +Rank +Node +Memory/,
    key: ["Rank", "rank"], figures: { Memory: "peak" },
  },
  {
    view: "Memory", label: "Memory by node", heading: /^ +Node +Ranks +CPUs/, key: ["Node", "node"],
    figures: { Ranks: "ranks", CPUs: "cpus", Memory: "peak", Counted: "counted", Limit: "limit" },
  },
  {
    view: "Heap", label: "Live heap by caller", heading: /Live heap by caller/, key: ["Live heap"],
    isTwin: (name, row) => name.split(",")[0] === row.name,
    figures: { "At peak": "peak", "+/-": "error", Mean: "mean", "At end": "end" },
  },
];

/** The text's tables that the page draws instead, and the job's, which have a test of their own. */
const OTHER_TABLES =
  /callers and its callees|Mean (rank|live)|From rank|Message sizes|^ (Step|Run) |was last seen/;

/** A group of functions, a legend or a note. */
const NO_ROW = /^([A-Z]*|Waiting for late.*|\(all files\))$/;

/** What the text says in sentences, and how the page says it. */
const SENTENCES = [
  [/Time (\S+ \w+) elapsed/, /Elapsed (\S+ \w+)/],
  [/elapsed; (?:under )?(\S+) /, /CPU time (\S+) core-s/],
  [/Memory peak (\S+ \w+)/, /Peak memory (\S+ \w+)/],
  [/x (\d+) thread/, /threads \S+ × (\d+)/],
  [/(\d+%) compute/, /Compute (\d+%)/],
  [/(\d+%) MPI/, /MPI (\d+%)/],
  [/(\d+%) I\/O/, /I\/O (\d+%)/],
  [/(\d+%) blocked/, /Blocked (\d+%)/],
  [/Load balance (\d+%)/, /Load balance (\d+%)/],
  [/parallel efficiency (\d+%)/, /Parallel efficiency (\d+%)/],
  [/overall imbalance of (\d+%)/, /an imbalance of (\d+%)/],
  [/(\S+) samples at/, /(\S+) samples at/],
  [/shares \+\/-(\S+) points/, /shares within ±(\S+)/],
];

let sandbox;
let browser;
let jobs;

before(async () => {
  sandbox = new Sandbox();
  browser = await launchBrowser();
  jobs = runShapes(sandbox, IS_LONG);
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

/** axe-core costs as much as several pages do. */
async function assertUsable(page) {
  if (IS_LONG) {
    await assertAccessible(page);
  }
  await assertFitsPhone(page);
}

const differences = [];

function compare(where, printed, shown) {
  if (!isSameFigure(printed, shown)) {
    differences.push(`${where}: the text has "${printed}", the page "${shown}"`);
  }
}

async function open(page, name, within = page) {
  await within.getByRole("link", { name, exact: true }).click();
  await settled(page);
}

/** It clicks from within the page, which costs a fraction of what Playwright's own clicks do. */
async function readWholeTable(page, view, label) {
  await page.evaluate((name) => {
    [...document.querySelectorAll(".tabs a")].find((tab) => tab.innerText === name).click();
  }, view);
  const table = page.locator(`table[aria-label="${label}"]`);
  await table.evaluate((shown) =>
    shown.closest(".scroller").nextElementSibling.querySelector("button:not(.csv)")?.click());
  return readRows(table);
}

/** The text may have more columns after a name, and leaves out its outer namespaces. */
function isSameName(printed, shown) {
  return `::${shown}`.endsWith(`::${printed.split("  ")[0]}`);
}

/** Returns the headings of the figures that it has compared. */
async function compareTable(page, text, table) {
  const { view = "Functions", label, heading, key, figures, isRow = /./ } = table;
  const isTwin = table.isTwin ?? ((name, one) => isSameName(name, one[key[1]]));
  const nameOf = (row) => (/^(rank|thread)$/.test(key[1]) ? row.figure(key[0]) : row.rest(key[0]));
  const printed = printedTable(text, heading)
    .filter((row) => isRow.test(row.line) && !NO_ROW.test(nameOf(row)));
  if (printed.length === 0) {
    return [];
  }
  const shown = await readWholeTable(page, view, label);
  const compared = [];
  for (const row of printed) {
    const name = nameOf(row);
    const twins = shown.filter((one) => isTwin(name, one));
    if (twins.length === 0 && !name.includes("..")) {
      differences.push(`${label} lacks ${name}`);
    }
    for (const [title, column] of Object.entries(figures)) {
      if (twins.length === 1 && row.has(title)) {
        compare(`${title} of ${name} in ${label}`, row.figure(title), twins[0][column]);
        compared.push(`${label}: ${title}`);
      }
    }
  }
  return compared;
}

async function compareSentences(page, text, run) {
  const shown = flat(await page.locator(".verdict").innerText());
  for (const [inText, onPage] of SENTENCES.filter(([pattern]) => pattern.test(flat(text)))) {
    compare(inText.source, flat(text).match(inText)[1], shown.match(onPage)?.[1] ?? "");
  }
  const outcomes = text.includes("still running") ? [] : [run.outcome];
  for (const words of [...outcomes, ...run.findings.map((finding) => finding.text)]) {
    assert.ok(shown.includes(words.replaceAll("`", "")), words);
    assert.ok(flat(text).includes(words.slice(0, 30)), words);
  }
  assert.equal(shown.includes("looks healthy"), text.includes("looks healthy"));
  differences.push(...linesMissingFrom(await page.locator("main").innerText(), text));
}

function isUnknownTable(line) {
  return !OTHER_TABLES.test(line) && !TABLES.some(({ heading }) => heading.test(line));
}

test("every figure of every run is on its page as it is in the text", async () => {
  const compared = new Set();
  const wasCompared = ({ label }) => [...compared].some((one) => one.startsWith(`${label}:`));
  // Opening a view is what costs, so the short form does it only until its table has had rows.
  const isDue = (table) => !table.view || !wasCompared(table) || IS_LONG;
  await withPage(browser, async (page) => {
    const shapes = IS_LONG ? Object.values(jobs) : [jobs.mpi, jobs.mixed, jobs.heap];
    for (const { id, link, report } of shapes) {
      for (const run of report.runs) {
        const text = sandbox.run("siteprof", "report", id, "--all", "--run", run.id);
        await page.goto(link.replace("#", `&run=${run.number}#`));
        await settled(page);
        await compareSentences(page, text, run);
        differences.push(...tableHeadings(text).filter(isUnknownTable));
        for (const table of TABLES.filter(isDue)) {
          (await compareTable(page, text, table)).forEach((figure) => compared.add(figure));
        }
      }
    }
  });
  assert.deepEqual(differences.splice(0), []);
  const missed = TABLES.filter((table) => !wasCompared(table)).map(({ label }) => label);
  assert.deepEqual(missed.filter(isInThisForm), []);
  assert.ok(compared.has("Functions: Imb.") && compared.has("MPI calls: Calls"));
});

/** Row by row, of a table that has the same order in both. */
async function compareInOrder(page, text, [label, heading, figures]) {
  const [printed, shown] = [printedTable(text, heading), await readTable(page, label)];
  assert.ok(printed.length > 0 && printed.length === shown.length, label);
  for (const [i, row] of printed.entries()) {
    if (row.has("Ending")) {
      assert.equal(shown[i].ending, row.rest("Ending"));
    }
    for (const [title, column] of Object.entries(figures)) {
      compare(`${title} in ${label}`, row.figure(title), shown[i][column]);
    }
  }
}

test("so are the job's steps and runs", () =>
  withAddress(browser, jobs.mixed.link, async (page) => {
    const text = sandbox.run("siteprof", "report", jobs.mixed.id, "--all");
    const tables = [
      ["Steps", /^ Step +Elapsed/, { Elapsed: "elapsed", "Core-s": "cpu", "Of job": "share" }],
      ["Runs", /^ Run +Program/, { Run: "run", Elapsed: "elapsed", "Core-s": "cpu" }],
    ];
    for (const table of tables) {
      await compareInOrder(page, text, table);
    }
    assert.deepEqual(differences.splice(0), []);
    assert.deepEqual((await readColumn(page, "Runs", "step")).sort(), ["0", "1", "2", "batch"]);
  }));

test("a program that was sampled from outside says so, and scripts have frames", LONG_FORM, () =>
  withAddress(browser, sandbox.run("siteprof", "login").trim(), async (page) => {
    const show = async (path) => {
      await page.goto(`${sandbox.url}/jobs/${path}`);
      return readColumn(page, "Functions", "name");
    };
    assert.ok((await show(jobs.outside.id)).includes("relax"));
    await page.getByText("from outside, by perf events (statically linked)").waitFor();
    await assertUsable(page);
    await show(`${jobs.scripts.id}?program=node`);
    await page.getByText("Run it with --profile=jit").waitFor();
    assert.match((await show(`${jobs.scripts.id}?run=2`)).join(), /tally/);
  }));

test("a crash in a job that went on opens its page, as it opens the text", () =>
  withAddress(browser, jobs.crash.link, async (page) => {
    assert.match(jobs.crash.output, /Failed +run 2, crashing: signal SIGSEGV/);
    const alert = flat(await page.getByRole("alert").innerText());
    assert.match(alert, /^Run 2, crashing, crashed: signal SIGSEGV In .*fault.*crashing.c:\d+/);
    assert.match(await page.locator("header.title").innerText(), /a program failed/);
    assert.doesNotMatch(await page.locator("main").innerText(), /healthy/);
    await open(page, "Last stacks");
    assert.doesNotMatch(await page.locator(".panel").innerText(), /finished/);
    const { debugger: advice } = jobs.crash.report.runs.find((run) => run.crash);
    assert.ok(flat(await page.locator(".panel").innerText()).includes(advice.text), advice.text);
    await assertUsable(page);

    await page.goto(`${sandbox.url}/`);
    await settled(page);
    const marked = page.getByRole("row").filter({ hasText: "a program failed" });
    assert.deepEqual(await marked.locator("a:not(.note)").allInnerTexts(),
      [jobs.hang.id, jobs.crash.id]);
    assert.deepEqual(sandbox.run("siteprof", "jobs").match(/\d+(?= completed, but a program)/g),
      [jobs.hang.id, jobs.crash.id]);
  }));

test("so does a hang, with the rank that stays in the caller of the others' MPI call", () =>
  withAddress(browser, jobs.hang.link, async (page) => {
    assert.match(jobs.hang.output, /\n +1 +\[in the function itself\]\n +0,2 +.*MPI_Barrier/);
    const places = page.getByRole("list", { name: "Where it was last seen" }).getByRole("listitem");
    const [culprit, others] = await places.allInnerTexts();
    assert.match(culprit, /^rank 1: .*loop > \[in the function itself\]$/);
    assert.match(others, /^ranks 0,2: .*MPI_Barrier$/);
  }));

test("a saved run keeps its number, and its stacks", LONG_FORM, () => {
  const file = join(sandbox.workDir, "run.html");
  writeFileSync(file, sandbox.run("siteprof", "report", jobs.mixed.id, "--html", "--run", "3"));
  return withAddress(browser, pathToFileURL(file).href, async (page) => {
    await open(page, "Flame graph");
    await page.getByRole("tree").waitFor();
    await open(page, "Export");
    await page.getByText(`siteprof export ${jobs.mixed.id} --run 3 `).waitFor();
  });
});

test("a table saves all its rows as CSV, with their figures whole", () =>
  withAddress(browser, jobs.mpi.link, async (page) => {
    const [heading, ...rows] = await saveAsCsv(page, "Ranks");
    assert.match(heading, /^Rank,Node,Compute \(s\),MPI \(s\),.*,Peak memory \(KiB\)$/);
    const expected = jobs.mpi.report.runs[0].rank_rows.map((row) => [
      row.rank, row.node, row.compute_s, row.mpi_s, row.io_s, row.idle_s, row.core_wait_s,
      row.peak_rss_kib,
    ].join());
    assert.deepEqual(rows, expected);
  }));

test("a swap compares the same two runs, and Back restores the fields", () =>
  withAddress(browser, jobs.mixed.link, async (page) => {
    const commands = () => page.locator(".side-by-side a.code").allInnerTexts();
    await page.goto(`${sandbox.url}/compare?a=${jobs.crash.id}&b=${jobs.mixed.id}`);
    await page.getByRole("heading", { name: "These runs are not comparable" }).waitFor();
    await settled(page);
    const text = sandbox.run("siteprof", "compare", jobs.crash.id, jobs.mixed.id);
    const times = ["A", "B"].map((side) => text.match(RegExp(`^${side} .* (\\S+ s)$`, "m"))[1]);
    assert.ok((await page.locator(".verdict").innerText()).includes(times.join(", and B ")), text);
    assert.match(await page.locator(".side-by-side").innerText(), /with 5 tasks/);
    const [a, b] = await commands();
    assert.match(b, /^serial compute/, "B's is not its largest run");
    await open(page, "Swap A and B");
    assert.deepEqual(await commands(), [b, a]);

    await page.getByLabel("Job A").fill(jobs.mpi.id);
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: /^ranks.openmpi|\/ranks.openmpi/ }).waitFor();
    const sides = (await readTable(page, "Set-up")).find(({ what }) => /^program ranks/.test(what));
    assert.match(sides.before, /\/tests\/report\/ranks.openmpi$/);
    assert.equal(sides.after, "in no sample");
    await page.goBack();
    assert.equal(await page.getByLabel("Job A").inputValue(), jobs.mixed.id);
  }));

test("the job list finds a job by any of its programs, and by a part of its name", () =>
  withAddress(browser, jobs.mixed.link, async (page) => {
    await sandbox.awaitCounts();
    const list = async (query) => {
      await page.goto(`${sandbox.url}/?${query}`);
      return readColumn(page, "Jobs", "job");
    };
    assert.deepEqual(await list("program=serial"), [jobs.hang.id, jobs.crash.id, jobs.mixed.id]);
    assert.deepEqual(await list("name=IXED"), [jobs.mixed.id]);
    assert.deepEqual(await list("program=annotated"), [jobs.mixed.id]);
    await open(page, jobs.mixed.id);
    assert.match(await page.locator(".verdict .command-line").innerText(), /annotated/);
  }));

function ask(words) {
  return JSON.parse(sandbox.run("siteprof", ...words.split(" "), "--json", "--limit=1000")).rows;
}

/** The sums count each run's figures in milliseconds, which shows in the shares of a brief one. */
function marginOf(field, figure, { held_core_hours: held = Infinity }) {
  if (field.endsWith("core_hours")) {
    return 0.01 / 3600 + 0.01 * figure;
  }
  const roundingPct = (100 * 0.002) / (3600 * held);
  return field.endsWith("_pct") ? 0.25 + 0.01 * figure + roundingPct : 0.002;
}

test("every question's answer equals a recount of the reports", async () => {
  await sandbox.awaitCounts();
  const runs = runsOf(Object.values(jobs).map(({ report }) => report));
  const recounts = RECOUNTS.filter((one) => isInThisForm(one.ask));
  for (const { ask: words, keyOf, count, inParts } of recounts) {
    const [rows, expected] = [ask(words), count(runs)];
    assert.ok(rows.length > 0, `${words} has no row`);
    assert.deepEqual(rows.map(keyOf).filter((key) => !expected.has(key)), [], words);
    for (const [key, figures] of expected) {
      const own = rows.filter((row) => keyOf(row) === key);
      assert.ok(inParts || own.length === 1, `${words} has ${own.length} rows for ${key}`);
      for (const [field, figure] of Object.entries(figures)) {
        const answered = own.reduce((sum, row) => sum + row[field], 0);
        if (!(Math.abs(answered - figure) <= marginOf(field, figure, figures))) {
          differences.push(`${words}: ${field} of ${key} is ${answered}, by the reports ${figure}`);
        }
      }
    }
  }
  assert.deepEqual(differences.splice(0), []);
});

test("a job that measured no overhead leaves that of the others as it is", async () => {
  await sandbox.awaitCounts();
  const [{ overhead_pct: measured }] = ask("quality --by=all");
  sandbox.sendSimulatedJob({ id: 900, nodes: 1, ranksANode: 8 });
  await sandbox.awaitCounts();
  assert.ok(measured > 0);
  assert.deepEqual(ask("quality --by=all").map((row) => row.overhead_pct), [measured]);
});

test("a function's jobs open at the run that has it", () =>
  withAddress(browser, sandbox.run("siteprof", "login").trim(), async (page) => {
    await page.goto(`${sandbox.url}/staff/function?function=wanted&by=job`);
    await open(page, jobs.mixed.id);
    assert.equal((await readColumn(page, "Functions", "name"))[0], "wanted");
  }));

test("an array's id opens one report over its tasks, with the text's figures", async () => {
  const script = `${PATH}; serial compute 0.1
    case $SLURM_ARRAY_TASK_ID in 2) serial doze 4 ;; 4) exit 3 ;; esac`;
  const id = sandbox.run(
    "sbatch", "--parsable", "--profile=lite", "--array=0-5", "--wrap", script).trim();
  sandbox.awaitEnd(id);
  await sandbox.awaitCounts();
  const text = sandbox.run("siteprof", "report", id).replace(/^(?=.)/gm, " ");
  const spread = { Least: "min", Median: "median", Most: "max", "In task": "task" };
  const tables = [
    ["Spread", /Least +Median/, spread],
    ["Functions", /Share +Least s/, { Share: "share", "Median s": "median", "In task": "task" }],
    ["Outliers", /Change%/, { Task: "task", Elapsed: "elapsed", "Change%": "change" }],
    ["Failed tasks", /State +Ending/, { Task: "task", Elapsed: "elapsed" }],
  ];
  await withAddress(browser, sandbox.run("siteprof", "login").trim(), async (page) => {
    await page.goto(`${sandbox.url}/jobs/${id}`);
    for (const table of tables) {
      await compareInOrder(page, text, table);
    }
    assert.deepEqual(differences.splice(0), []);
    await assertUsable(page);
    await open(page, "4", page.getByRole("table", { name: "Failed tasks" }));
    await page.getByRole("heading", { name: `Job ${id}_4` }).waitFor();
    await open(page, "All tasks");
    await open(page, "6");
    await open(page, `${id}_5`);
    await page.getByRole("heading", { name: `Job ${id}_5` }).waitFor();
  });
});

test("a running job's page has the text's figures, and keeps to its run", LONG_FORM, () => {
  const script = `${PATH}; srun serial compute 0.3; touch first
    until [ -e go ]; do sleep 0.1; done; srun threaded.gcc even 0.8`;
  const id = sandbox.run("sbatch", "--parsable", "--profile=lite", "--wrap", script).trim();
  sandbox.run("sh", "-c", "until [ -e first ]; do sleep 0.1; done");
  return withAddress(browser, sandbox.run("siteprof", "login").trim(), async (page) => {
    await eventually("Slurm's state", () => sandbox.run("siteprof", "jobs").includes("RUNNING"));
    await page.goto(`${sandbox.url}/jobs/${id}`);
    await page.getByRole("heading", { name: "This job is still running" }).waitFor();
    const readRuns = () => JSON.parse(sandbox.run("siteprof", "report", id, "--json")).runs;
    const [run] = readRuns();
    const text = sandbox.run("siteprof", "report", id, "--all");
    await compareSentences(page, text, run);
    await compareTable(page, text, TABLES[0]);
    assert.deepEqual(differences.splice(0), []);

    await open(page, "Export");
    await page.getByText(`--run ${run.id} `).waitFor();
    sandbox.run("touch", "go");
    sandbox.awaitEnd(id);
    await eventually("The second run", () => readRuns().length === 2);
    await page.reload();
    await page.getByRole("heading", { name: "2 runs" }).waitFor();
    assert.match(await page.locator(".command-line").innerText(), /serial compute 0.3$/);
    assert.match(await page.locator("tr[aria-current]").innerText(), /^2\s/);
  });
});
