// The chromium on the PATH (or $CHROMIUM), and ways to read a page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** For each wait. Only a test that fails, or a very busy machine, takes long over one. */
const PATIENCE_MS = 120_000;

/** Fourteen hours ahead, so that a date in the wrong time zone mostly shows. */
const FAR_FROM_UTC = "Pacific/Kiritimati";

/** The headless shell is Chromium without its windows, and opens a tab in a third of the time. */
const FIND_CHROMIUM = "command -v chromium-headless-shell || command -v chromium";

export function launchBrowser() {
  const onPath = () => execFileSync("sh", ["-c", FIND_CHROMIUM], { encoding: "utf8" });
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath().trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Runs `body` in a fresh tab. A script error, a breach of the Content-Security-Policy or a request
 * to another host fails the test. The API's refusals do not: tests provoke them.
 */
export async function withPage(browser, body) {
  const context = await browser.newContext({ locale: "en-US", timezoneId: FAR_FROM_UTC });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const problems = [];
  const hosts = new Set();
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => hosts.add(new URL(request.url()).host));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.location().url.includes("/api/v1/")) {
      problems.push(message.text());
    }
  });
  try {
    await body(page);
  } finally {
    await context.close();
    assert.deepEqual(problems, []);
  }
  assert.equal(hosts.size, 1, `requests went to ${[...hosts]}`);
}

/** The same, once the page at that address has settled. */
export function withAddress(browser, address, body) {
  return withPage(browser, async (page) => {
    await page.goto(address);
    await settled(page);
    await body(page);
  });
}

/** Returns a table's rows, as objects from each column's id to its first line of text. */
export function readRows(table) {
  return table.locator("tbody tr").evaluateAll((rows) =>
    rows.map((row) =>
      Object.fromEntries(
        [...row.cells].map((cell) => [cell.dataset.column, cell.innerText.split("\n")[0]]),
      ),
    ),
  );
}

export async function readTable(page, name) {
  const table = page.getByRole("table", { name });
  await table.waitFor();
  return readRows(table);
}

export async function readColumn(page, name, column) {
  return (await readTable(page, name)).map((row) => row[column]);
}

/** Presses a table's button, and returns the lines of the file. */
export async function saveAsCsv(page, label) {
  const arriving = page.waitForEvent("download");
  await page.getByTitle(`Save ${label} as CSV`).click();
  return readFileSync(await (await arriving).path(), "utf8").split("\n").slice(0, -1);
}

/** Fails on a serious or critical finding of axe-core in what the page shows now. */
export async function assertAccessible(page) {
  await page.evaluate(`globalThis.axe || (() => { ${axe.source} })(); null`);
  const { violations } = await page.evaluate(() =>
    globalThis.axe.run({ resultTypes: ["violations"], preload: false }),
  );
  const serious = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  assert.deepEqual(serious, [], page.url());
}

/** Waits until the page has its view and all its answers. */
export async function settled(page) {
  await page.waitForFunction(
    () => document.querySelector("main > *") && !document.querySelector(".loading"),
  );
}

/** Content that moves under the pointer would, some frames later, replace the keyboard's tip. */
export function parkPointer(page) {
  return page.mouse.move(0, 0);
}

/** Fails if the page is wider than a phone's screen. Its tables may scroll by themselves. */
export async function assertFitsPhone(page) {
  const laptop = page.viewportSize();
  await page.setViewportSize({ width: 375, height: 700 });
  await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
  await page.setViewportSize(laptop);
}
