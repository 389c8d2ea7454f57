// The page of a run in mode counts against its text report.
// tests/run: computes, 4 s
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertAccessible, assertFitsPhone, launchBrowser, readTable, settled, withAddress,
} from "./browser.js";
import { BUILD } from "./sandbox.js";
import { isSameFigure, printedTable } from "./text.js";

const folder = mkdtempSync(join(tmpdir(), "siteprof-calls."));
let browser;

function siteprof(...words) {
  return execFileSync(join(BUILD, "bin", "siteprof"), words, {
    cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26,
    env: {
      ...process.env,
      SITEPROF_FUNCTIONS: "cblas_dgemm,fftw_execute,no_such_function",
      LD_LIBRARY_PATH: "/usr/lib/x86_64-linux-gnu/openblas-serial",
    },
  });
}

before(async () => {
  browser = await launchBrowser();
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("the counts, the matrix sizes and the reasons are on the page as in the text", () => {
  const script = new URL("../e2e/counts/libraries.py", import.meta.url).pathname;
  const file = join(folder, "report.html");
  siteprof("run", "--profile=counts", "-o", "profile", "--", "/usr/bin/python3", script);
  writeFileSync(file, siteprof("report", "profile", "--html"));
  const printed = printedTable(siteprof("report", "profile", "--calls"), /Counted function/);

  return withAddress(browser, pathToFileURL(file).href, async (page) => {
    await page.getByRole("link", { name: "Calls", exact: true }).click();
    await settled(page);
    const shown = await readTable(page, "Counted functions");
    assert.equal(printed.length, 2);
    for (const row of printed) {
      const twin = shown.find(({ name }) => name.startsWith(row.rest("Counted function")));
      assert.ok(isSameFigure(row.figure("Calls"), twin.calls), row.line);
      assert.ok(isSameFigure(row.figure("Time"), twin.time), row.line);
    }
    const sizes = await readTable(page, "Matrix sizes");
    assert.equal(sizes.find((row) => row.sizes === "300 × 200 × 100").calls, "30");
    const [missing] = await readTable(page, "Not counted");
    assert.match(`${missing.name} ${missing.why}`, /^no_such_function\s+no loaded file has it/);
    await assertAccessible(page);
    await assertFitsPhone(page);
  });
});
