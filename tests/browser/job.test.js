// A real job, through the real Slurm, siteprofd and PostgreSQL, to the page that its link opens.
// tests/run: computes, 25 s
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser, readColumn, readTable, withPage } from "./browser.js";
import { startProxy } from "./proxy.js";
import { AS_USER, BUILD, Sandbox } from "./sandbox.js";

const JOB_NAME = "<i>heat</i> & 'co'";
const HOT_FUNCTION = "conduct";
const NEEDS_ROOT = { skip: process.getuid() !== 0 && "needs root" };

let sandbox;
let browser;
let job;
let run;

before(async () => {
  sandbox = new Sandbox();
  browser = await launchBrowser();
  const script = `srun --mpi=pmix '${join(BUILD, "demo/heat")}'`;
  job = sandbox.runJob(["--nodes=2", "--ntasks=2", `--job-name=${JOB_NAME}`, "--wrap", script]);
  [run] = JSON.parse(sandbox.run("siteprof", "report", job.id, "--json")).runs;
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

function withLink(link, body) {
  return withPage(browser, async (page) => {
    await page.goto(link);
    await body(page);
  });
}

/** Each text must be its figure, rounded to as many decimals as the text has. */
function assertShown(where, texts, figures) {
  assert.equal(texts.length, figures.length, where);
  texts.forEach((text, i) => {
    const decimals = text.match(/\.(\d+)/)?.[1].length ?? 0;
    const error = Math.abs(parseFloat(text) - figures[i]);
    assert.ok(error <= 0.5 * 10 ** -decimals + 1e-9, `${where} shows ${text} for ${figures[i]}`);
  });
}

/** Returns the words of the line of the job's output that matches. */
function printedWords(pattern) {
  const line = job.output.split("\n").find((text) => pattern.test(text));
  assert.ok(line, `no line matches ${pattern} in:\n${job.output}`);
  return line.replaceAll("~", " ").trim().split(/\s+/);
}

function storedRows(view, columns, rest = "") {
  const query = `SELECT ${columns} FROM ${view} WHERE job_id = ${job.id} AND run = 1 ${rest}`;
  return sandbox.sql(query).map(Object.values);
}

function functionFigures({ self_s: self, imbalance_s: imbalance, imbalance_pct: percent }) {
  return [self.min, self.mean, self.max, self.max_rank, imbalance, percent];
}

test("the job's output, the CLI, SQL and the page agree on the functions", () =>
  withLink(job.link, async (page) => {
    const hot = run.functions.find(({ name }) => name === HOT_FUNCTION);
    assert.ok(hot.self_s.max > hot.self_s.min, "the program is imbalanced");
    const printed = printedWords(new RegExp(`%.* ${HOT_FUNCTION}$`)).slice(0, 7);
    assertShown("the output", printed, [hot.share_pct, ...functionFigures(hot)]);

    const columns =
      "function, self_min_s, self_mean_s, self_max_s, self_max_rank, imbalance_s, imbalance_pct";
    assert.deepEqual(
      storedRows("functions", columns, "ORDER BY place"),
      run.functions.map((row) => [row.name, ...functionFigures(row)]),
    );

    const rows = await readTable(page, "Functions");
    assert.ok(rows.some(({ name }) => name === HOT_FUNCTION));
    for (const [i, row] of rows.entries()) {
      const expected = run.functions.filter(({ total_s: total }) => total.max > 0)[i];
      assert.equal(row.name, expected.name);
      if (expected.self_s.max > 0) {
        const shown = [row.share, row.min, row.mean, row.max, row.rank];
        const figures = [expected.share_pct, ...functionFigures(expected)];
        assertShown(`the page's ${row.name}`, shown, figures.slice(0, shown.length));
      }
    }
  }));

test("the job's output, the CLI, SQL and the page agree on the ranks", () =>
  withLink(job.link, async (page) => {
    const expected = run.rank_rows.map((row) => [row.rank, row.node, row.compute_s, row.mpi_s]);
    assert.deepEqual(expected.map(([, node]) => node), ["n1", "n2"]);
    const stored = storedRows("ranks", "rank, node, compute_s, mpi_s", "ORDER BY rank");
    assert.deepEqual(stored, expected);

    const rows = await readTable(page, "Ranks");
    for (const [rank, node, ...times] of expected) {
      const printed = printedWords(new RegExp(`^ +${rank} +${node} `));
      assertShown("the output", printed.slice(2, 4), times);
      assert.equal(rows[rank].node, node);
      assertShown("the page", [rows[rank].compute, rows[rank].mpi], times);
    }
  }));

test("the job's output, the CLI, SQL and the page agree on the verdict", () =>
  withLink(job.link, async (page) => {
    const { compute_pct: compute, mpi_pct: mpi } = run.shares;
    const balance = run.efficiency.load_balance_pct;
    assert.deepEqual(storedRows("runs", "ranks, load_balance_pct"), [[2, balance]]);

    const printed = job.output.match(/(\d+)% compute, (\d+)% MPI.*Load balance (\d+)%/);
    assertShown("the output", printed.slice(1), [compute, mpi, balance]);

    const text = await page.locator(".verdict").innerText();
    const shown = text.match(/Compute (\d+)%\s+MPI (\d+)%.*Load balance\s+(\d+)%/s);
    assertShown("the page", shown.slice(1), [compute, mpi, balance]);
    assert.deepEqual(
      await page.locator(".findings li").allInnerTexts(),
      run.findings.map((finding) => finding.text.replaceAll("`", "")),
    );
  }));

test("the link's secret leaves the address, and opens the job list in the same tab", () =>
  withLink(job.link, async (page) => {
    const title = page.getByRole("heading", { level: 1, name: `Job ${job.id} ${JOB_NAME}` });
    await title.waitFor();
    assert.doesNotMatch(page.url(), /token/);

    await page.getByRole("link", { name: "Jobs", exact: true }).click();
    assert.ok((await readColumn(page, "Jobs", "name")).includes(JOB_NAME));
    await page.getByRole("link", { name: job.id, exact: true }).click();
    await title.waitFor();
  }));

test("without its secret the page shows no data, until the whole link is pasted", () =>
  withLink(job.link.split("#")[0], async (page) => {
    await page.getByText("This page needs you to log in").waitFor();
    assert.equal(await page.getByRole("table").count(), 0);

    await page.goto(job.link);
    await page.getByRole("table", { name: "Functions" }).waitFor();
  }));

test("a link that was cut short is refused", () =>
  withLink(job.link.slice(0, -4), (page) => page.getByText("This link is not valid").waitFor()));

test("a user's link shows only their jobs", NEEDS_ROOT, () => {
  const theirs = sandbox.runJob(["--wrap", "srun sleep 1"], AS_USER);
  return withLink(theirs.link, async (page) => {
    await page.getByRole("link", { name: "Jobs", exact: true }).click();
    assert.deepEqual(await readColumn(page, "Jobs", "job"), [theirs.id]);

    await page.goto(`${sandbox.url}/jobs/${job.id}`);
    await page.getByText(`No profile of job ${job.id} is here for you`).waitFor();
  });
});

test("a login outlasts a link that is not valid, and signing out ends it in every tab", () =>
  withLink(sandbox.run("siteprof", "login").trim(), async (page) => {
    await page.getByText(/^Signed in as \S+ \(staff\)/).waitFor();
    const tab = await page.context().newPage();
    await tab.goto(job.link.slice(0, -4));
    await tab.getByRole("table", { name: "Functions" }).waitFor();
    await tab.goto(sandbox.run("siteprof", "login").trim().slice(0, -4));
    await tab.getByRole("table", { name: "Jobs" }).waitFor();

    await tab.getByRole("button", { name: "Sign out" }).click();
    await tab.getByText("This page needs you to log in").waitFor();
    await page.getByText("This page needs you to log in").waitFor();
  }));

test("a link leaves the Authorization header to a proxy's password", async (t) => {
  const password = `Basic ${btoa("ada:secret")}`;
  const root = await startProxy(t, sandbox.url, ({ headers }) =>
    headers.authorization === password);
  await withPage(browser, async (page) => {
    await page.context().setHTTPCredentials({ username: "ada", password: "secret" });
    await page.goto(sandbox.run("siteprof", "login").trim().replace(sandbox.url, root));
    assert.ok((await readColumn(page, "Jobs", "job")).includes(job.id));
  });
});

test("siteprof login's link opens the job list, and plain links in other tabs", () =>
  withLink(sandbox.run("siteprof", "login").trim(), async (page) => {
    assert.ok((await readColumn(page, "Jobs", "job")).includes(job.id));
    assert.doesNotMatch(page.url(), /login/);

    const tab = await page.context().newPage();
    await tab.goto(job.link.split("#")[0]);
    await tab.getByRole("table", { name: "Functions" }).waitFor();
  }));
