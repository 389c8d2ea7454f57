// Every view of a job, against the real daemon: a user's real job, and a large simulated one that
// staff look at.
// tests/run: computes, 45 s
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertAccessible, assertFitsPhone, launchBrowser, parkPointer, readColumn, readTable, settled,
  withAddress,
} from "./browser.js";
import { startProxy } from "./proxy.js";
import { AS_USER, BUILD, Sandbox } from "./sandbox.js";

const JOB_NAME = "</script><script>document.title='x'</script><!--";
const LARGE = { id: 900, nodes: 70, ranksANode: 8 };

let sandbox;
let browser;
let job;
let report;
let staffLink;

before(async () => {
  sandbox = new Sandbox();
  browser = await launchBrowser();
  const script = `srun --mpi=pmix '${join(BUILD, "demo/heat")}'
    OMP_NUM_THREADS=2 srun -N1 -n1 '${join(BUILD, "tests/report/threaded.gcc")}' uneven 0.3`;
  const options = ["--profile=full", "--nodes=2", "--ntasks=2", `--job-name=${JOB_NAME}`];
  job = sandbox.runJob([...options, "--wrap", script], AS_USER);
  report = JSON.parse(sandbox.run("siteprof", "report", job.id, "--json"));
  sandbox.sendSimulatedJob(LARGE);
  staffLink = sandbox.run("siteprof", "login").trim();
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

function asUser(query, body) {
  return withAddress(browser, job.link.replace("#", `&${query}#`), body);
}

function asStaff(path, body) {
  return withAddress(browser, staffLink.replace("/#", `${path}#`), body);
}

function tabsOf(page) {
  return page.getByRole("navigation", { name: "Views of this run" }).getByRole("link");
}

/** Opens each tab in turn, and returns their names. None may fail or show a stray value. */
async function visitTabs(page, check) {
  const names = await tabsOf(page).allInnerTexts();
  for (const name of names) {
    await tabsOf(page).getByText(name, { exact: true }).click();
    await settled(page);
    const text = await page.locator(".panel").innerText();
    assert.doesNotMatch(text, /cannot be|could not answer|(?<![\w/.])(undefined|NaN|null)\b/, name);
    await check(page);
  }
  return names;
}

function frame(page, name) {
  return page.getByRole("treeitem", { name: new RegExp(`^${name}:`) }).first();
}

async function widthOf(locator) {
  return (await locator.boundingBox()).width;
}

test("a user opens every view of their job, and each is accessible", () =>
  asUser("", async (page) => {
    assert.equal((await visitTabs(page, assertAccessible)).length, 13);
    await page.getByRole("link", { name: "Functions", exact: true }).click();
    const [inner] = report.runs[0].inside.filter(({ call }) => call.startsWith("MPI_Init"));
    await page.getByRole("link", { name: `Look inside ${inner.call}` }).click();
    const [first] = await readTable(page, "Inside library calls");
    assert.deepEqual([first.call, first.caller], [inner.call, inner.callers[0].name]);
    await page.getByRole("link", { name: "MPI", exact: true }).click();
    const { calls } = report.runs[0].mpi_traffic.calls.find(({ name }) => name === "MPI_Allreduce");
    const rows = await readTable(page, /^MPI calls$/);
    assert.equal(rows.find(({ name }) => name === "MPI_Allreduce").calls, String(calls.mean));
    await parkPointer(page);
    await page.getByRole("application", { name: "Traffic between ranks" }).press("ArrowRight");
    const { messages } = report.runs[0].mpi_traffic.matrix.cells[0];
    const tip = await page.getByRole("tooltip").innerText();
    assert.match(tip, /^From rank 0 to rank 1/);
    assert.ok(tip.includes(` in ${messages.toLocaleString("en")} message`), tip);

    const runs = page.getByRole("table", { name: "Runs" });
    await runs.getByRole("link", { name: /threaded\.gcc/ }).click();
    await page.getByRole("link", { name: "Threads" }).click();
    assert.deepEqual(await readColumn(page, "Threads", "thread"), ["0", "1"]);
    await assertAccessible(page);
  }));

test("staff open every view of a large job in the dark, and each fits a phone", () =>
  asStaff(`/jobs/${LARGE.id}`, async (page) => {
    await page.emulateMedia({ colorScheme: "dark" });
    await visitTabs(page, assertFitsPhone);
    await page.getByRole("link", { name: "Flame graph" }).click();
    await page.getByText("Mean of 512 of the 560 ranks").waitFor();
    await assertAccessible(page);
  }));

test("the flame graph zooms, searches and inverts, and its address restores all three", () =>
  asUser("view=flame", async (page) => {
    const share = report.runs[0].functions.find(({ name }) => name === "conduct").share_pct;
    const conduct = page.getByRole("treeitem", { name: /^conduct:/, level: 2 });
    const whole = await widthOf(frame(page, "all"));
    await page.getByRole("button", { name: "Inverted" }).click();
    assert.ok(Math.abs((100 * await widthOf(conduct)) / whole - share) < 1);

    await page.getByRole("searchbox").fill("CONDUCT");
    await conduct.click();
    await page.reload();
    assert.equal(await widthOf(conduct), whole);
    assert.equal(await page.getByRole("searchbox").inputValue(), "CONDUCT");
    assert.equal(await conduct.getAttribute("class"), null);
    assert.equal(await frame(page, "main").getAttribute("class"), "faded");

    await parkPointer(page);
    await page.getByRole("tree").press("Escape");
    assert.ok(await widthOf(conduct) < whole);
    await page.getByRole("tree").press("ArrowDown");
    await page.getByRole("tooltip").getByText("of all").waitFor();
  }));

test("the heat map zooms into a column and opens a rank, by keyboard", () =>
  asStaff(`/jobs/${LARGE.id}?view=ranks`, async (page) => {
    await page.getByRole("application", { name: "Functions by rank" }).focus();
    for (const zoomed of ["rank 558", "Rank 559 on"]) {
      await page.keyboard.press("End");
      await page.keyboard.press("Enter");
      await page.getByText(zoomed).first().waitFor();
    }
    await page.reload();
    const [first] = await readTable(page, "Functions of this rank");
    const [stored] = sandbox.sql(`SELECT function, self_s FROM function_ranks
      WHERE job_id = ${LARGE.id} AND rank = 559 ORDER BY self_s DESC LIMIT 1`);
    assert.deepEqual([first.name, first.self], [stored.function, stored.self_s.toFixed(2)]);
    await frame(page, stored.function).waitFor();
    await assertAccessible(page);
  }));

test("a span dragged on the timeline refilters the functions, also after a reload", () =>
  asStaff(`/jobs/${LARGE.id}?view=timeline`, async (page) => {
    const outermostSeconds = async () => {
      await page.getByRole("heading", { name: "Flame graph of the span" }).waitFor();
      return parseFloat((await frame(page, "all").getAttribute("aria-label")).slice("all:".length));
    };
    const whole = await outermostSeconds();
    const [inWhole] = await readColumn(page, "Functions in the span", "self");
    const plot = page.locator(".u-over");
    const width = await widthOf(plot);
    await plot.dragTo(plot, {
      sourcePosition: { x: 0.25 * width, y: 50 },
      targetPosition: { x: 0.5 * width, y: 50 },
    });
    await page.getByRole("link", { name: "Whole run" }).waitFor();
    await page.reload();
    const [inSpan] = await readColumn(page, "Functions in the span", "self");
    assert.ok(Number(inSpan) < Number(inWhole) / 2, `${inSpan} of ${inWhole}`);
    assert.ok(Math.abs(await outermostSeconds() / whole - 0.25) < 0.1);
  }));

test("a download is what siteprof export writes, and the report's has no secret", () =>
  asUser("view=export", async (page) => {
    async function download(name) {
      const arriving = page.waitForEvent("download");
      await page.getByRole("button", { name }).click();
      return readFileSync(await (await arriving).path(), "utf8");
    }
    const exported = sandbox.run("siteprof", "export", job.id, "--run=1", "--format=folded");
    assert.equal(await download("Folded stacks"), exported);
    assert.doesNotMatch(await download("Report as JSON"), /token=/);
  }));

test("the job list shows verdicts, and searches, filters and sorts", () =>
  asStaff("/", async (page) => {
    const shows = async (ids) => {
      await settled(page);
      assert.deepEqual(await readColumn(page, "Jobs", "job"), ids.map(String));
    };
    await page.getByRole("button", { name: "CPU time" }).click();
    await shows([LARGE.id, job.id]);
    const [, row] = await readTable(page, "Jobs");
    assert.equal(row.efficiency, `${report.runs[0].efficiency.parallel_pct.toFixed(0)}%`);
    assert.equal((await readColumn(page, "Jobs", "verdict"))[0], "Compute-bound");
    await assertAccessible(page);
    await assertFitsPhone(page);

    await page.getByLabel("Job id").fill(job.id);
    await page.keyboard.press("Enter");
    await page.reload();
    await shows([job.id]);
    await page.getByLabel("State").selectOption("Running");
    await page.getByText("No job matches").waitFor();

    const setState = (value) => sandbox.run("psql", "--command",
      `UPDATE store.jobs SET final_state = ${value} WHERE job_id = ${job.id}`);
    for (const [label, state] of [["Node failed", "NODE_FAIL"], ["Requeued", "REQUEUED"]]) {
      setState(`'${state}'`);
      await page.getByLabel("State").selectOption(label);
      await page.getByRole("cell", { name: state }).waitFor();
    }
    setState("NULL");
  }));

test("a term explains itself to the keyboard", () =>
  asUser("", async (page) => {
    await page.locator(".facts").getByText("Load balance").focus();
    assert.match(await page.getByRole("tooltip").innerText(), /100% is even work/);
  }));

test("every address works under a proxy's sub-path", async (t) => {
  const root = await startProxy(t, sandbox.url);
  await withAddress(browser, staffLink.replace(sandbox.url, root), async (page) => {
    await page.getByRole("link", { name: job.id, exact: true }).click();
    await page.getByRole("link", { name: "Flame graph" }).click();
    await page.reload();
    await frame(page, "conduct").waitFor();
    assert.ok(page.url().startsWith(`${root}/jobs/${job.id}?`));
    await page.goBack();
    await page.getByRole("table", { name: "Functions" }).waitFor();
    await page.getByRole("link", { name: "Across jobs" }).click();
    await page.getByRole("link", { name: "Hotspots" }).click();
    await page.reload();
    await page.getByRole("heading", { name: "Which functions are hottest?" }).waitFor();
  });
});

test("report --html has the same views in one file, without the link's secret", () => {
  const file = join(sandbox.workDir, "job.html");
  writeFileSync(file, sandbox.run(...AS_USER, "siteprof", "report", job.id, "--html"));
  assert.doesNotMatch(readFileSync(file, "utf8"), /#token=[0-9a-f]/);
  return withAddress(browser, pathToFileURL(file).href, async (page) => {
    const title = await page.getByRole("heading", { level: 1 }).innerText();
    assert.equal(title, `Job ${job.id} ${JOB_NAME}`);
    assert.equal((await visitTabs(page, () => {})).length, 13);
    await page.getByRole("link", { name: "Flame graph" }).click();
    await page.reload();
    await frame(page, "conduct").waitFor();
  });
});

test("once its uploads are deleted, a job says so and keeps its heat map", () => {
  sandbox.run("psql", "--command", `DELETE FROM store.uploads
    WHERE stored_id = (SELECT stored_id FROM jobs WHERE job_id = ${LARGE.id})`);
  return asStaff(`/jobs/${LARGE.id}?view=flame`, async (page) => {
    await page.getByText("are no longer kept").waitFor();
    await page.getByRole("link", { name: "Heat map" }).click();
    await page.getByRole("application", { name: "Functions by rank" }).waitFor();
  });
});
