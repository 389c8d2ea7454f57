// The staff views and the comparison, over the demo's simulated history in the real siteprofd and
// PostgreSQL. packaging/demo/history.c tells the story that the views must find.
// tests/run: computes, 55 s
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  assertAccessible, assertFitsPhone, launchBrowser, readColumn, readTable, settled, withPage,
} from "./browser.js";
import { BUILD, Sandbox } from "./sandbox.js";

const SIMULATE = fileURLToPath(new URL("../../packaging/demo/simulate", import.meta.url));
const IS_LONG = Boolean(process.env.SITEPROF_TEST_SLOW);
const TABS = [
  "Overview", "Regressions", "Hotspots", "Libraries", "Packages", "Imbalance", "MPI calls",
  "Vectors", "Scaling", "Nodes", "Advice", "Data quality",
];
const AS_SIM_ADA = ["setpriv", "--reuid=60001", "--regid=60001", "--clear-groups"];
const AS_MANAGER = ["setpriv", "--reuid=bin", "--regid=bin", "--clear-groups"];
const NEEDS_ROOT = { skip: process.getuid() !== 0 && "needs root" };

let sandbox;
let browser;
let jobCount;

function ask(question, ...options) {
  return JSON.parse(sandbox.run("siteprof", question, "--cluster=all", "--json", ...options));
}

before(async () => {
  sandbox = new Sandbox();
  const config = join(sandbox.dir, "siteprof.conf");
  writeFileSync(config, readFileSync(config, "utf8").replace("access = user", "access = job"));
  jobCount = Number(sandbox.run(SIMULATE, BUILD, sandbox.dir).match(/Posted (\d+)/)[1]);
  appendFileSync(config, "managers = ocean:bin\n");
  sandbox.control("stop", "siteprofd");
  sandbox.control("start", "siteprofd");
  browser = await launchBrowser();
  await sandbox.awaitCounts();
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

/** Opens `path` as staff, or as the user whom the command `asUser` becomes. */
function loggedIn(path, body, asUser = []) {
  const secret = sandbox.run(...asUser, "sh", "-c", "siteprof login 2>&1").match(/#\S+/)[0];
  return withPage(browser, async (page) => {
    await page.goto(`${sandbox.url}/${path}${secret}`);
    await settled(page);
    await body(page);
  });
}

async function follow(page, name, within = page) {
  await within.getByRole("link", { name, exact: typeof name === "string" }).first().click();
  await settled(page);
}

async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
  await settled(page);
}

function openTab(page, name) {
  return follow(page, name, page.getByRole("navigation", { name: "Questions" }));
}

function figure(text) {
  return parseFloat(text.replaceAll(",", "").replace("−", "-"));
}

function fact(page, label) {
  const term = page.getByText(label, { exact: true });
  return page.locator(".fact", { has: term }).locator("dd").first();
}

async function assertNoStrayValue(page) {
  assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|null|cannot be shown/);
}

async function assertPresentable(page) {
  await assertNoStrayValue(page);
  await assertAccessible(page);
  await assertFitsPhone(page);
}

test("every view says what it rests on, and is accessible in light or dark and on a phone", () =>
  loggedIn("staff/overview", async (page) => {
    for (const [i, tab] of TABS.entries()) {
      await page.emulateMedia({ colorScheme: i % 2 ? "dark" : "light" });
      await openTab(page, tab);
      assert.equal(await page.evaluate(() => document.activeElement.innerText), tab);
      await page.getByText(`Based on ${jobCount} jobs and`).first().waitFor();
      await page.getByText(`include ${jobCount} jobs that never ran`).waitFor();
      await (IS_LONG || i % 3 === 0 ? assertPresentable(page) : assertNoStrayValue(page));
    }
  }));

test("the overview has the command's figures, and names what needs attention", () =>
  loggedIn("staff/overview", async (page) => {
    const { core_hours: hours, rows } = ask("programs");
    const lost = rows.reduce((sum, row) => sum + row.imbalance_core_hours, 0);
    assert.ok(Math.abs(figure(await fact(page, "Core-hours").innerText()) - hours) < 1);
    assert.ok(Math.abs(figure(await fact(page, "Imbalance").innerText()) - lost) < 1);
    assert.deepEqual(
      (await readTable(page, "Programs")).map(({ program, jobs }) => [program, figure(jobs)]),
      rows.map(({ program, jobs }) => [program, jobs]));
    const [regressions, nodes] = await page.locator(".shortlist").allInnerTexts();
    assert.match(regressions, /library libsimfft/);
    assert.deepEqual(nodes.match(/sim-n\d+/g), ["sim-n07"]);
  }));

test("filters follow from view to view, and the address restores them", () =>
  loggedIn("staff/overview", async (page) => {
    await enter(page, "User", "sim-dee");
    await press(page, "30");
    await openTab(page, "Imbalance");
    await page.reload();
    const { jobs } = ask("imbalance", "--user=sim-dee", "--since=29d");
    await page.getByText(`Based on ${jobs} jobs`).waitFor();
    const [row, ...others] = await readTable(page, "Imbalance");
    assert.deepEqual([row.program, row.function, others], ["sim-md", "pair_force", []]);

    await follow(page, "Clear");
    await page.getByText(`Based on ${jobCount} jobs`).waitFor();
    assert.equal(await page.getByLabel("User", { exact: true }).inputValue(), "");
  }));

test("a hotspot leads down to its programs, their users, and a job's page", () =>
  loggedIn("staff/hotspots", async (page) => {
    const [top] = await readTable(page, "Hotspots");
    assert.equal(top.name, "fft_execute");
    assert.ok(Math.abs(figure(top.trend_pct) - ask("hotspots").rows[0].trend_pct) < 0.06);
    await follow(page, /^fft_execute/);
    await page.getByRole("img", { name: "Its share over time" }).waitFor();
    const programs = await readColumn(page, "Usage", "program");
    assert.deepEqual(programs.sort(), ["sim-climate", "sim-ocean"]);
    await assertPresentable(page);
    await follow(page, "sim-ocean");
    assert.deepEqual((await readColumn(page, "Usage", "user")).sort(), ["sim-ada", "sim-bo"]);
    await follow(page, "sim-ada");
    const first = await readColumn(page, "Usage", "examples");
    await follow(page, "Show more");
    assert.ok((await readTable(page, "Usage")).length > first.length);
    await follow(page, first[0]);
    await page.getByText("sim-ada on simulated").waitFor();
  }));

test("a library's two builds are told apart, each with its own jobs", () =>
  loggedIn("staff/libraries", async (page) => {
    await enter(page, "Library", "libblas.so.3");
    const builds = await readTable(page, "Libraries");
    assert.equal(new Set(builds.map(({ build }) => build)).size, 2);
    await follow(page, /^libblas/);
    const [user] = await readTable(page, "Usage");
    assert.deepEqual([user.program, user.jobs], ["sim-qchem", builds[0].jobs]);
  }));

test("a package leads to its versions, and those to their users", () =>
  loggedIn("staff/packages?by=package", async (page) => {
    await follow(page, "numpy");
    const versions = await readTable(page, "Packages");
    assert.deepEqual(versions.map(({ version }) => version).sort(), ["1.26.4", "2.1.3"]);
    await follow(page, "numpy");
    await page.getByRole("link", { name: "sim-fay" }).first().waitFor();
  }));

test("the slow node, the end of scaling, the MPI call and the untuned BLAS are found", () =>
  loggedIn("staff/nodes", async (page) => {
    const nodes = await readTable(page, "Nodes");
    const slow = nodes.filter(({ verdict }) => verdict === "slow");
    assert.deepEqual(slow.map(({ node }) => node), ["sim-n07"]);
    await openTab(page, "Scaling");
    await page.getByRole("heading", { name: "sim-cfd stops scaling after 16 ranks" }).waitFor();
    await openTab(page, "MPI calls");
    const [call] = await readTable(page, "MPI calls");
    assert.deepEqual([call.call, call.program], ["MPI_Allreduce", "sim-climate"]);
    await openTab(page, "Vectors");
    assert.equal((await readColumn(page, "Vectors", "program"))[0], "sim-climate");
    await openTab(page, "Advice");
    await page.getByLabel("Finding").selectOption("reference-blas");
    await settled(page);
    assert.deepEqual(await readColumn(page, "Advice", "user"), ["sim-eli"]);
  }));

test("a regression shows its series and suspect, and staff can acknowledge and reopen it", () =>
  loggedIn("staff/regressions", async (page) => {
    const note = "<b>ticket</b> 4711 & more";
    const notes = () => ask("regressions", "--state=acknowledged").rows.map((row) => row.note);
    await page.getByRole("heading", { name: /^Site event: library libsimfft/ }).waitFor();
    await follow(page, "sim-cfd");
    await page.getByRole("img", { name: "The time of each run" }).waitFor();
    assert.equal(await fact(page, "Mostly in").innerText(), "assemble_fluxes");
    assert.equal((await readColumn(page, "Set-up", "what"))[0], "program sim-cfd");
    await assertPresentable(page);

    await page.getByLabel("Note").fill(note);
    await press(page, "Acknowledge");
    await page.getByText(note).waitFor();
    assert.deepEqual(notes(), [note]);
    await page.goto(`${sandbox.url}/staff/regressions?state=acknowledged`);
    await page.getByRole("table", { name: "Regressions" }).getByText(note).waitFor();
    await follow(page, "sim-cfd");
    await press(page, "Reopen");
    await page.getByRole("button", { name: "Acknowledge" }).waitFor();
    assert.deepEqual(notes(), []);
  }));

test("a comparison blames the function and the build, and swapping turns it round", () =>
  loggedIn("staff/regressions?program=sim-climate", async (page) => {
    const colourOf = (name) =>
      page.getByRole("treeitem", { name }).evaluate((frame) => frame.style.cssText);
    await follow(page, "sim-climate");
    await follow(page, /^Compare a run before/);
    await page.getByRole("heading", { name: /^B took .* longer than A/ }).waitFor();
    const [most] = await readTable(page, "Differences");
    assert.equal(most.name, "fft_execute");
    assert.ok(figure(most.difference) > 10 * figure(most.error.slice(1)));
    assert.match(await colourOf("fft_execute"), /--slower/);
    assert.equal((await readColumn(page, "Set-up", "what"))[0], "library libsimfft.so.3");
    await assertPresentable(page);

    await follow(page, "Swap A and B");
    const [turned] = await readTable(page, "Differences");
    assert.equal(figure(turned.difference), -figure(most.difference));
    assert.match(await colourOf("fft_execute"), /--faster/);
  }));

test("a job of an open regression is called slower on its page", () =>
  loggedIn("?program=sim-climate", async (page) => {
    await follow(page, /^900/);
    await page.getByText(/% slower than its \d+ runs before an open regression/).waitFor();
  }));

test("a comparison starts from the job list or a job, and says when the work may differ", () =>
  loggedIn("?job=900001", async (page) => {
    await follow(page, "compare");
    await follow(page, "sim-ocean atlantic.nml");
    await follow(page, "Compare with another job");
    await page.getByText("Choose A among the latest jobs of sim-ocean").waitFor();
    await follow(page, /^900/, page.getByRole("table", { name: "Jobs" }));
    await readTable(page, "Differences");
    await enter(page, "Job B", String(ask("programs", "--program=sim-md").rows[0].examples[0].id));
    await page.getByText("These runs are not comparable").waitFor();
  }));

test("a user gets the same views over their own jobs, and cannot acknowledge", NEEDS_ROOT, () =>
  loggedIn("staff/overview", async (page) => {
    const { jobs } = ask("overview", "--user=sim-ada");
    await page.getByRole("heading", { name: "All your jobs" }).waitFor();
    for (const tab of TABS) {
      await openTab(page, tab);
      await page.getByText(`Based on ${jobs} jobs and`).first().waitFor();
      assert.doesNotMatch(await page.locator("main").innerText(), /sim-(bo|cy|dee|eli|climate)/);
    }
    await openTab(page, "Regressions");
    await follow(page, "sim-ocean");
    await page.getByRole("img", { name: "The time of each run" }).waitFor();
    assert.doesNotMatch(await page.locator("main").textContent(), /sim-bo|Acknowledge/);

    const [other] = ask("programs", "--user=sim-dee").rows[0].examples;
    await page.goto(`${sandbox.url}/compare?a=900001&b=${other.id}`);
    await page.getByRole("heading", { name: "This cannot be shown" }).waitFor();
    assert.doesNotMatch(await page.locator("main").innerText(), /sim-md/);
  }, AS_SIM_ADA));

test("a manager gets their account's jobs and no others, and cannot acknowledge", NEEDS_ROOT,
  async () => {
    sandbox.run("psql", "--command", `UPDATE store.jobs SET account = 'ocean', rollup_due = true
      WHERE user_name = 'sim-ada'`);
    await sandbox.awaitCounts();
    await loggedIn("staff/overview", async (page) => {
      const { jobs } = ask("overview", "--account=ocean");
      await page.getByText("Signed in as bin (manager)").waitFor();
      for (const tab of TABS) {
        await openTab(page, tab);
        await page.getByText(`Based on ${jobs} jobs and`).first().waitFor();
        assert.doesNotMatch(await page.locator("main").innerText(), /sim-(bo|cy|dee|eli|fay)/);
      }
      await openTab(page, "Regressions");
      await follow(page, "sim-ocean");
      assert.doesNotMatch(await page.locator("main").textContent(), /sim-bo|Acknowledge/);
      await follow(page, "Jobs");
      assert.deepEqual([...new Set(await readColumn(page, "Jobs", "user"))], ["sim-ada"]);
      await follow(page, /^900/);
      await page.getByText("sim-ada on simulated").waitFor();
    }, AS_MANAGER);
  });

test("the savings add up by user, and lead to that user's findings", () =>
  loggedIn("staff/overview", async (page) => {
    const { rows } = ask("savings");
    await follow(page, "Most to gain");
    assert.deepEqual(await readColumn(page, "Savings", "user"), rows.map((row) => row.user_name));
    await assertPresentable(page);
    await follow(page, rows[0].user_name);
    assert.deepEqual([...new Set(await readColumn(page, "Advice", "user"))], [rows[0].user_name]);
  }));

test("far from UTC, days are the filters' own, and a count leads to incomplete jobs", async () => {
  const [{ id, day }] = sandbox.sql(`SELECT job_id AS id, day FROM jobs
    WHERE (started_at AT TIME ZONE 'UTC')::time > '12:00' ORDER BY job_id DESC LIMIT 1`);
  sandbox.run("psql", "--command",
    `UPDATE store.jobs SET complete = false, rollup_due = true WHERE job_id = ${id}`);
  await sandbox.awaitCounts();
  const shown = new Date(day).toLocaleDateString("en-US", { dateStyle: "medium", timeZone: "UTC" });
  await loggedIn(`staff/quality?since=${day}&until=${day}`, async (page) => {
    await page.getByText(`core-hours, on ${shown}.`).waitFor();
    await follow(page, "1", page.getByRole("table", { name: "Data quality" }));
    const [row, ...others] = await readTable(page, "Jobs");
    assert.deepEqual([row.job, row.start, others], [String(id), shown, []]);

    await page.goto(`${sandbox.url}/staff/regressions?program=sim-cfd`);
    const [{ since }] = ask("regressions", "--program=sim-cfd").rows;
    const [began] = await readColumn(page, "Regressions", "since");
    assert.equal(Date.parse(`${began} UTC`) / 1000, since - (since % 86_400));
  });
});

test("without jobs, rows or a valid date, a view says which", () =>
  loggedIn("staff/scaling?program=sim-md", async (page) => {
    await page.getByText("No workload has ended normally").waitFor();
    await enter(page, "Program", "<i>none</i>");
    await page.getByText("No job that you may see passes these filters").waitFor();
    await page.goto(`${sandbox.url}/staff/hotspots?library=libopen-pal.so.40`);
    await page.getByText("No function of libopen-pal.so.40 is listed").waitFor();
    const ownTime = page.getByRole("link", { name: "See the time in its own code" });
    assert.match(await ownTime.getAttribute("href"), /libraries\?library=libopen-pal/);
    await page.goto(`${sandbox.url}/staff/hotspots?since=someday`);
    await page.getByText(/Since must be .* not 'someday'/).waitFor();
  }));

test("without a login, or with one job's link, the views say how to get in", () =>
  withPage(browser, async (page) => {
    await page.goto(`${sandbox.url}/staff/overview`);
    await page.getByRole("heading", { name: "This page needs you to log in" }).waitFor();
    const config = `SITEPROF_CONF=${join(sandbox.dir, "simulated.conf")}`;
    const report = sandbox.run("env", config, "siteprof", "report", "900001");
    await page.goto(`${sandbox.url}/staff/nodes${report.match(/#token=\S+/)[0]}`);
    await page.getByRole("heading", { name: "Your link opens one job only" }).waitFor();
  }));
