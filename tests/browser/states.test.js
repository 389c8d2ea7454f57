// The pages, served by the real daemon, when the API's answer is simulated: rare, huge or failed.
// tests/run: computes, 25 s
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import {
  assertFitsPhone, launchBrowser, readColumn, readTable, saveAsCsv, settled, withPage,
} from "./browser.js";
import { Sandbox } from "./sandbox.js";
import { simulatedFunction, simulatedRank, simulatedReport, simulatedRun } from "./simulated.js";

let sandbox;
let browser;

before(async () => {
  sandbox = new Sandbox();
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

function withAnswer(path, answer, body, prepare) {
  return withPage(browser, async (page) => {
    await prepare?.(page);
    await page.route("**/api/v1/**", answer);
    await page.route("**/api/v1/me", (route) => route.continue());
    await page.goto(sandbox.url + path);
    await body(page);
  });
}

function withReport(changes, body) {
  return withAnswer("/jobs/7", (route) => route.fulfill({ json: simulatedReport(changes) }), body);
}

test("the function table sorts both ways, and its address restores the order", () =>
  withReport({}, async (page) => {
    const names = () => readColumn(page, "Functions", "name");
    const heading = page.getByRole("button", { name: "Function", exact: true });
    assert.deepEqual(await names(), ["sweep", "MPI_Wait", "assemble"]);

    await heading.click();
    assert.deepEqual(await names(), ["assemble", "MPI_Wait", "sweep"]);
    await page.reload();
    assert.deepEqual(await names(), ["assemble", "MPI_Wait", "sweep"]);
    await heading.press("Enter");
    assert.deepEqual(await names(), ["sweep", "MPI_Wait", "assemble"]);
  }));

test("choosing a run shows its functions, also after a reload", () => {
  const second = simulatedRun({
    id: "r00000002", number: 2, command: "./mesher", functions: [simulatedFunction("refine", 2)],
  });
  return withReport({ runs: [simulatedRun(), second] }, async (page) => {
    await page.getByRole("link", { name: "./mesher" }).click();
    assert.deepEqual(await readColumn(page, "Functions", "name"), ["refine"]);
    await page.reload();
    assert.deepEqual(await readColumn(page, "Functions", "name"), ["refine"]);
  });
});

test("one slow rank among 100,000 is in the chart and heads the table", () => {
  const rows = Array.from({ length: 2048 }, (_, i) => simulatedRank(48 * i, i === 1001 ? 9.5 : 4));
  const run = simulatedRun({
    ranks: 100_000,
    ranks_reported: 100_000,
    rank_rows: rows,
    rank_rows_omitted: 100_000 - rows.length,
  });
  return withReport({ runs: [run] }, async (page) => {
    const ranks = await readColumn(page, "Ranks", "rank");
    assert.equal(ranks.length, 8);
    assert.equal(ranks[0], "48048");
    const chart = page.getByRole("img", { name: "Time by rank" });
    assert.match(await chart.textContent(), /Rank 48048 on n376: Compute 9\.5 s/);
    await page.getByText("2,048 of 100,000 ranks").waitFor();
    assert.equal((await saveAsCsv(page, "Ranks")).length, 1 + rows.length);
  });
});

test("what was not measured reads n/a", () => {
  const row = { ...simulatedRank(0, 9), core_wait_s: null, peak_rss_kib: null };
  return withReport({ runs: [simulatedRun({ rank_rows: [row] })] }, async (page) => {
    const [shown] = await readTable(page, "Ranks");
    assert.deepEqual([shown["core-wait"], shown.memory, shown.io], ["n/a", "n/a", "0.00"]);
  });
});

test("markup in a function's name stays text", () => {
  const name = "<b>std::vector<int></b>&amp;";
  const run = simulatedRun({ functions: [simulatedFunction(name, 1)] });
  return withReport({ runs: [run] }, async (page) => {
    assert.deepEqual(await readColumn(page, "Functions", "name"), [name]);
  });
});

test("last stacks fork where the ranks part", () => {
  const frame = (depth, name, ranks, count) => ({ depth, function: name, ranks, count });
  const stacks = [
    frame(0, "main", "0-3", 4), frame(1, "step", "0-3", 4),
    frame(2, "MPI_Barrier", "0-1,3", 3), frame(2, "MPI_Recv", "2", 1),
  ];
  return withReport({ runs: [simulatedRun({ stacks })] }, async (page) => {
    await page.getByRole("link", { name: "Last stacks" }).click();
    const forks = page.locator(".branches .branches > li");
    await forks.first().waitFor();
    const texts = (await forks.allInnerTexts()).map((text) => text.replace(/\s+/g, " "));
    assert.deepEqual(texts, ["3 ranks: 0-1,3 MPI_Barrier", "1 rank: 2 MPI_Recv"]);
  });
});

test("named regions and counters are shown where a run has them", () => {
  const counters = { events: { PAPI_TOT_INS: 2.5e9 }, counted_s: 8.8, ipc: 1.25, gflops: null };
  const { self_s: times } = simulatedFunction("halo", 2);
  const run = simulatedRun({
    named_regions: [{ name: "halo", calls: times, total_s: times, self_s: times }],
    rank_rows: [{ ...simulatedRank(0, 9), counters }],
    counters,
    ranks_counted: 1,
    energy_j: 7200,
  });
  return withReport({ runs: [run] }, async (page) => {
    assert.deepEqual(await readColumn(page, "Named regions", "total"), ["2.00"]);
    await page.getByRole("link", { name: "Counters" }).click();
    const [row] = await readTable(page, "Counters by rank");
    assert.deepEqual([row.ipc, row.gflops, row.PAPI_TOT_INS], ["1.25", "n/a", "2.5B"]);
    await page.getByText("counted for 8.80 s").waitFor();
    await page.getByText("2.00 Wh").waitFor();
  });
});

test("a partial profile says what it lacks, and markup in that stays text", () => {
  const text = "<b>Step 0</b> has reported from 3 of 4 nodes. `siteprof doctor` says why.";
  const notes = [{ label: "Note", text, routine: false }];
  return withReport({ complete: false, notes }, async (page) => {
    const shown = await page.getByRole("status").filter({ hasText: "has gaps" }).innerText();
    assert.ok(shown.includes(text.replaceAll("`", "")), shown);
  });
});

test("a job without runs says so", () =>
  withReport({ runs: [] }, (page) => page.getByText("No program was profiled").waitFor()));

test("an empty job list says how to profile a job", () =>
  withAnswer("/", (route) => route.fulfill({ json: { rows: [] } }), (page) =>
    page.getByText("sbatch --profile=lite").waitFor(),
  ));

test("the job list pages backwards from its last row", () => {
  const { job } = simulatedReport();
  const jobs = Array.from({ length: 60 }, (_, i) => ({ ...job, id: 60 - i, stored_id: 160 - i }));
  const answer = (route) => {
    const query = new URL(route.request().url()).searchParams;
    const older = jobs.filter((row) => row.stored_id < Number(query.get("before") ?? Infinity));
    return route.fulfill({ json: { rows: older.slice(0, Number(query.get("limit"))) } });
  };
  return withAnswer("/", answer, async (page) => {
    const first = await readColumn(page, "Jobs", "job");
    await page.getByRole("link", { name: "Older jobs" }).click();
    await page.getByRole("link", { name: "Newest jobs" }).waitFor();
    const second = await readColumn(page, "Jobs", "job");
    assert.deepEqual([...first, ...second], jobs.map((row) => String(row.id)));
    assert.equal(await page.getByRole("link", { name: "Older jobs" }).count(), 0);
  });
});

test("a late answer shows that the page is loading", () =>
  withAnswer("/jobs/7", () => {}, (page) => page.getByText("Loading").waitFor()));

test("the server's error is passed on, and trying again recovers", () => {
  const answers = [
    { status: 503, json: { error: "the database is away" } },
    { json: simulatedReport() },
  ];
  return withAnswer("/jobs/7", (route) => route.fulfill(answers.shift()), async (page) => {
    assert.match(await page.getByRole("alert").innerText(), /The database is away/);
    await page.getByRole("button", { name: "Try again" }).click();
    await page.getByRole("heading", { name: "Job 7" }).waitFor();
  });
});

test("a server that cannot be reached is named as such", () =>
  withAnswer("/jobs/7", (route) => route.abort(), async (page) => {
    assert.match(await page.getByRole("alert").innerText(), /cannot be reached/);
  }));

function withOwnClock(path, answer, body) {
  return withAnswer(path, answer, body, (page) => page.clock.install());
}

/** Lets the page's timers run, until `locator` is there. */
async function awaitInTime(page, locator) {
  for (let turn = 0; turn < 600 && !(await locator.isVisible()); turn++) {
    await page.clock.fastForward(5000);
    await pause(200);
  }
  assert.ok(await locator.isVisible(), `${locator} never came`);
}

test("a frozen server is named as such, and the page recovers by itself", () => {
  let frozen = true;
  const answer = (route) => frozen || route.fulfill({ json: simulatedReport() });
  return withOwnClock("/jobs/7", answer, async (page) => {
    await awaitInTime(page, page.getByText("The server cannot be reached"));
    frozen = false;
    await awaitInTime(page, page.getByRole("heading", { name: "Job 7" }));
  });
});

test("a view whose code did not come in an outage comes when that is over", async () => {
  const page = await browser.newPage();
  await page.clock.install();
  await page.route("**/api/v1/jobs/7", (route) => route.fulfill({ json: simulatedReport() }));
  await page.goto(`${sandbox.url}/jobs/7`);
  await page.getByRole("table", { name: "Functions" }).waitFor();
  await page.context().setOffline(true);
  const refused = page.waitForEvent("requestfailed", (asked) => asked.url().endsWith("/health"));
  await page.getByRole("link", { name: "Counters" }).click();
  await refused;
  await page.context().setOffline(false);
  await awaitInTime(page, page.getByText("Hardware counters are not available"));
  await page.close();
});

test("a job's page waits for its first profile, and then for its first run", () => {
  const { job } = simulatedReport();
  const answers = [
    { status: 404, json: { error: "there is no profile" } },
    { json: simulatedReport({ job: { ...job, state: "RUNNING" }, complete: false, runs: [] }) },
    { json: simulatedReport() },
  ];
  const [none] = answers;
  const answer = (route) => route.fulfill(/arrays/.test(route.request().url()) ? none : answers[0]);
  return withOwnClock("/jobs/7", answer, async (page) => {
    for (const text of ["some minutes after it starts", "No program has reported yet", "sweep"]) {
      await awaitInTime(page, page.getByText(text).first());
      answers.shift();
    }
  });
});

test("a running job's address and downloads keep to their run when its number changes", () => {
  const mesher = simulatedRun({ id: "r00000002", number: 2, command: "./mesher" });
  let runs = [simulatedRun(), mesher];
  const answer = (route) => route.fulfill({ json: simulatedReport({ complete: false, runs }) });
  return withAnswer("/jobs/7?run=2&view=export", answer, async (page) => {
    await page.getByText("siteprof export 7 --run r00000002 ").waitFor();
    runs = [{ ...mesher, number: 1 }, simulatedRun({ number: 2 })];
    const asked = page.waitForRequest(/exports/);
    await page.getByRole("button", { name: "Folded stacks" }).click();
    assert.match((await asked).url(), /run=r00000002/);
    await page.reload();
    assert.equal(await page.locator(".command-line").innerText(), "./mesher");
  });
});

test("a text that a spreadsheet would run stays text in CSV", () => {
  const run = simulatedRun({ functions: [simulatedFunction('=cmd("a,b")', 1)] });
  return withReport({ runs: [run] }, async (page) => {
    const [, row] = await saveAsCsv(page, "Functions");
    assert.equal(row, `"'=cmd(""a,b"")",USER · solver,10,0.5,1,1.5,0,0.5,66.7,1`);
  });
});

test("long names keep a comparison within a phone's width", () => {
  const long = `/projects/${"very_long_name_".repeat(12)}/solver`;
  const run = simulatedRun({ program: long, command: long });
  const side = { job: 7, run: 1, run_id: run.id, program: long, command: long };
  const row = { function: long, a_s: 1, b_s: 2, difference_s: 1, error_s: 0, significant: true };
  const answers = {
    jobs: simulatedReport({ runs: [run, { ...run, id: "r00000002", number: 2 }] }),
    trees: { functions: [{ name: long }], calls: [{ depth: 0, function: 0, self_s: 1 }] },
    compare: {
      a: side, b: side, reasons: [long], difference_s: 1, difference_pct: 10, rows: [row],
      kernel_rows: [],
      differs: [{ kind: "program", name: long, before: "ab", after: "cd", before_path: long }],
    },
  };
  const answer = (route) =>
    route.fulfill({ json: answers[route.request().url().match(/v1\/(\w+)/)[1]] });
  return withAnswer("/compare?a=7&b=7", answer, async (page) => {
    await settled(page);
    await assertFitsPhone(page);
  });
});
