// The page of a real job that is a farm, a thread pool and a crash, as a saved file.
// tests/run: timed, 10 s
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertAccessible, launchBrowser, readColumn, withPage } from "./browser.js";
import { FIREFOX, startFirefox } from "./firefox.js";
import { BUILD, eventually } from "./sandbox.js";
import { linesMissingFrom } from "./text.js";

const SCRIPT = `
  echo 0.1 0.1 0.1 0.1 0.8 | xargs -n 1 -P 2 threaded.gcc alone
  threaded.clang uneven-workers 1.2
  crashing fault 0.2
  true`;

const folder = mkdtempSync(join(tmpdir(), "siteprof-test."));
let browser;

function execute(program, ...words) {
  const folders = ["bin", "tests/report", "tests/outside", "tests/programs"];
  const PATH = [...folders.map((name) => join(BUILD, name)), process.env.PATH].join(":");
  const options = { cwd: folder, env: { ...process.env, PATH }, maxBuffer: 64 << 20 };
  return execFileSync(program, words, { ...options, stdio: "pipe", encoding: "utf8" });
}

function siteprof(...words) {
  return execute("siteprof", ...words);
}

function withJob(body) {
  return withPage(browser, async (page) => {
    await page.goto(pathToFileURL(join(folder, "job.html")).href);
    await body(page);
  });
}

before(async () => {
  siteprof("run", "-o", "profile", "--", "sh", "-c", SCRIPT);
  writeFileSync(join(folder, "job.html"), siteprof("report", "profile", "--html"));
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("the page opens with the job's failure and the findings of all its runs", () =>
  withJob(async (page) => {
    const text = await page.getByRole("region", { name: "The whole job" }).innerText();
    assert.match(await page.getByRole("alert").innerText(), /crashing, crashed: signal SIGSEGV/);
    assert.match(text, /Run 1, threaded.clang: In work the busiest thread/);
    await assertAccessible(page);
  }));

test("a thread pool's table and flame graph show its workers", () =>
  withJob(async (page) => {
    await page.getByRole("link", { name: "threaded.clang uneven-workers" }).click();
    assert.equal((await readColumn(page, "Functions", "name"))[0], "work");
    await page.getByRole("link", { name: "Flame graph" }).click();
    await page.getByText("CPU time of all a rank's threads.").waitFor();
    await page.getByRole("treeitem", { name: /^work:/ }).first().waitFor();
  }));

test("a farm shows its tasks and its straggler", () =>
  withJob(async (page) => {
    await page.getByRole("link", { name: "threaded.gcc alone 0.1" }).click();
    const stragglers = await readColumn(page, "Stragglers", "command");
    assert.ok(stragglers.includes("threaded.gcc alone 0.8"), `${stragglers}`);
    assert.ok((await readColumn(page, "Runs", "ranks")).includes("5 tasks"));
    await assertAccessible(page);
  }));

test("without perf events, the page has the text's skipped program, cure and unseen time", () => {
  const script = `
    unreached-static relax 0.2
    env -i PATH="$PATH" sh -c 'for i in $(seq 100); do unreached relax 0.003; done'
    CONSTRUCTOR_WORK=0.3 slow-start relax 0.1`;
  execute("without_perf", "siteprof", "run", "-o", "unreached", "--", "sh", "-c", script);
  const text = siteprof("report", "unreached");
  assert.match(text, /^Skipped .*perf_event_paranoid.*too brief to be seen/ms);
  writeFileSync(join(folder, "unreached.html"), siteprof("report", "unreached", "--html"));
  return withPage(browser, async (page) => {
    await page.goto(`${pathToFileURL(join(folder, "unreached.html"))}?program=slow-start`);
    assert.equal((await readColumn(page, "Functions", "name"))[0], "[starting the program]");
    assert.deepEqual(linesMissingFrom(await page.locator("main").innerText(), text), []);
  });
});

const IN_FIREFOX = {
  skip: (!process.env.SITEPROF_TEST_SLOW && "a long form") || (!FIREFOX && "needs Firefox"),
};

test("Firefox shows every view of the file, with its style", IN_FIREFOX, async (t) => {
  const send = await startFirefox(t, mkdtempSync(join(folder, "firefox.")));
  const evaluate = (script) => send("WebDriver:ExecuteScript", { script: `return ${script}` });
  const shownText = (view) => eventually(view, () => evaluate(`
    document.querySelector(".tabs [aria-current]")?.innerText === "${view}"
    && !document.querySelector(".loading") && document.querySelector(".panel").innerText`.trim()));

  await send("WebDriver:Navigate", { url: `${pathToFileURL(join(folder, "job.html"))}?run=1` });
  assert.match(await shownText("Functions"), /\bwork\b/);
  assert.equal(await evaluate('getComputedStyle(document.querySelector(".tabs")).display'), "flex");
  const views = await evaluate('[...document.querySelectorAll(".tabs a")].map((a) => a.innerText)');
  assert.ok(views.includes("Flame graph") && views.includes("Threads"), `${views}`);
  for (const [i, view] of views.entries()) {
    await evaluate(`document.querySelectorAll(".tabs a")[${i}].click()`);
    assert.doesNotMatch(await shownText(view), /cannot be|undefined|NaN/, view);
  }
  await send("WebDriver:Refresh");
  assert.match(await shownText("Export"), /--run 1 /);
});
