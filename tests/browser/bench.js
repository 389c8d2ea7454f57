// Times the page of a simulated job of 102,400 ranks, and weighs its code. docs/pages.md has the
// method. NODES makes the job smaller.
import { gzipSync } from "node:zlib";
import { launchBrowser } from "./browser.js";
import { Sandbox } from "./sandbox.js";

const JOB = { id: 1, nodes: Number(process.env.NODES ?? 800), ranksANode: 128, functions: 100 };
const LOADS = 5;
const GOAL_MS = 1000;
const GOAL_KB = 200;

const VIEWS = [
  { name: "first screen", query: "", drawn: "table[aria-label=Functions] td", goal: GOAL_MS },
  { name: "flame graph", query: "view=flame", drawn: ".flame" },
  { name: "heat map", query: "view=ranks", drawn: ".cells" },
  { name: "one rank", query: "view=ranks&rank=77", drawn: ".flame" },
  { name: "timeline and its functions", query: "view=timeline", drawn: ".flame" },
];

/** Runs in the page: notes when the first frame that shows `selector` has been painted. */
function watchFor(selector) {
  globalThis.drawnAt = new Promise((resolve) => {
    const look = () => {
      if (document.querySelector(selector)) {
        setTimeout(() => resolve(performance.now()));
      } else {
        requestAnimationFrame(look);
      }
    };
    look();
  });
}

/** Loads a view with nothing cached. `code` gains the gzipped size of each file that it needs. */
async function load(browser, address, selector, code) {
  const page = await browser.newPage();
  const files = [];
  page.on("response", (response) => response.url().includes("/api/") || files.push(response));
  await page.addInitScript(watchFor, selector);
  await page.goto(address);
  await page.waitForSelector(selector);
  const ms = await page.evaluate(() => globalThis.drawnAt);
  for (const file of files) {
    code.set(new URL(file.url()).pathname, gzipSync(await file.body()).length);
  }
  await page.close();
  return ms;
}

function verdict(figure, goal, unit) {
  return goal ? `; goal ${goal} ${unit}: ${figure <= goal ? "met" : "MISSED"}` : "";
}

async function measure(server, browser) {
  server.sendSimulatedJob(JOB);
  const link = server.run("siteprof", "login").trim();
  const code = new Map();
  console.log(`The page of a simulated job of ${JOB.nodes * JOB.ranksANode} ranks`);
  for (const { name, query, drawn, goal } of VIEWS) {
    const times = [];
    while (times.length < LOADS) {
      times.push(await load(browser, link.replace("/#", `/jobs/${JOB.id}?${query}#`), drawn, code));
    }
    const [least, , median, , most] = times.map(Math.round).sort((a, b) => a - b);
    const kb = Math.round([...code.values()].reduce((sum, bytes) => sum + bytes) / 1000);
    console.log(`  ${name}: ${median} ms (${least} to ${most})${verdict(median, goal, "ms")}`);
    console.log(`    code so far, gzipped: ${kb} KB${verdict(kb, GOAL_KB, "KB")}`);
  }
}

const sandbox = new Sandbox();
try {
  const chromium = await launchBrowser();
  await measure(sandbox, chromium).finally(() => chromium.close());
} finally {
  sandbox.destroy();
}
