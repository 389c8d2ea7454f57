// Simulated GPU jobs on the pages: one job's against its text report, and the staff's views.
// tests/run: waits, 20 s
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import {
  assertAccessible, assertFitsPhone, launchBrowser, readTable, settled, withAddress,
} from "./browser.js";
import { BUILD, Sandbox } from "./sandbox.js";

const SEND = `"$@" >upload.bin
  words="siteprof/1 POST /api/v1/uploads $(sha256sum <upload.bin | cut -d' ' -f1)"
  socket=$(sed -n 's/^munge_socket = //p' "$SITEPROF_CONF")
  credential=$(munge --socket="$socket" --restrict-uid="$(id -u)" --string="$words")
  curl --disable --noproxy '*' --silent --fail --header "Authorization: Munge $credential" \\
    --data-binary @upload.bin "$SITEPROF_URL/api/v1/uploads"`;

let browser;
let sandbox;
let link;

function addressOf(path, query = "") {
  const { origin, hash } = new URL(link);
  return `${origin}/${path}?${query}${hash}`;
}

before(async () => {
  browser = await launchBrowser();
  sandbox = new Sandbox();
  sandbox.run("sh", "-c", SEND, "sh", join(BUILD, "tests/server/simulate-upload"),
    "cluster=sandbox", "job_id=900", "step_id=4294967291", "program=train", "seconds=3600",
    `start_us=${1000 * (Date.now() - 3_600_000)}`, "gpus=0.75,0");
  await sandbox.awaitCounts();
  [link] = sandbox.run("siteprof", "login").match(/http:\S+/);
});

after(async () => {
  await browser?.close();
  sandbox?.destroy();
});

test("a job's page has the report's verdict, devices and caution", () =>
  withAddress(browser, addressOf("jobs/900", "view=gpus"), async (page) => {
    const { gpus } = JSON.parse(sandbox.run("siteprof", "report", "900", "--json"));
    const rows = await readTable(page, "GPUs");
    assert.deepEqual(rows.map(({ uuid, busy, peak }) => [uuid, busy, peak]),
      [["GPU-sim-0", "75.0%", "60.0 GiB"], ["GPU-sim-1", "0.0%", "60.0 GiB"]]);
    assert.match(sandbox.run("siteprof", "report", "900", "--gpus"), /GPU-sim-0 +1 +75.0% +60.0 G/);
    await page.getByRole("heading", { name: "GPU-bound" }).waitFor();
    await page.getByText(gpus.caution).waitFor();
    await page.getByRole("combobox", { name: "GPU" }).selectOption("GPU-sim-1");
    await page.getByRole("img", { name: "GPU activity over time" }).waitFor();
    await assertAccessible(page);
    await assertFitsPhone(page);
  }));

test("staff go from the GPU-hours lost to the advice that would save them", () =>
  withAddress(browser, addressOf("staff/overview"), async (page) => {
    const [program] = await readTable(page, "Programs");
    assert.deepEqual([program.gpu_used_hours, program.gpu_lost_hours], ["0.75", "1.3"]);
    await assertAccessible(page);
    await page.getByRole("link", { name: "1.3", exact: true }).click();
    await settled(page);
    const [advice] = await readTable(page, "Advice");
    assert.deepEqual([advice.finding, advice.gain_gpu_hours], ["Allocated GPUs are unused", "1.0"]);
  }));
