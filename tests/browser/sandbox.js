// A real sandbox for a file of browser tests, and commands inside it.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(ROOT, process.env.SITEPROF_BUILD ?? "build");
const SITEPROF = join(BUILD, "bin/siteprof");

/** To put before a command, so that someone who is not staff runs it. That takes root. */
export const AS_USER =
  process.getuid() === 0 ? ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"] : [];

const RUN_INSIDE = 'exports=$("$1" sandbox env "$2") && eval "$exports" && shift 2 && exec "$@"';

const WAIT_FOR_JOB = 'while [ -n "$(squeue --noheader --jobs="$1")" ]; do sleep 0.2; done';

const UNCOUNTED = `
  SELECT 1 FROM store.jobs WHERE merge_due IS NOT NULL OR rollup_due
  UNION SELECT 1 FROM store.series_due`;

const PATIENCE_MS = 180_000;

export async function eventually(what, attempt) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(200)) {
    const result = await attempt();
    if (result) {
      return result;
    }
  }
  throw new Error(`${what} never came`);
}

export class Sandbox {
  constructor() {
    this.workDir = mkdtempSync(join(tmpdir(), "siteprof-test."));
    chmodSync(this.workDir, 0o1777);
    this.dir = join(this.workDir, "sandbox");
    execFileSync(join(ROOT, "tests/support/seed-sandbox"), [this.dir]);
    this.control("up");
    this.url = this.run("printenv", "SITEPROF_URL").trim();
  }

  control(command, ...words) {
    execFileSync(SITEPROF, ["sandbox", command, this.dir, ...words], { stdio: "pipe" });
  }

  /** Returns what the command prints; throws if it fails. */
  run(...command) {
    return execFileSync("sh", ["-c", RUN_INSIDE, "sh", SITEPROF, this.dir, ...command], {
      cwd: this.workDir,
      encoding: "utf8",
      timeout: 300_000,
      maxBuffer: 64 << 20,
    });
  }

  /** Returns the rows as objects. */
  sql(query) {
    const wrapped = `SELECT coalesce(json_agg(q), '[]') FROM (${query}) q`;
    return JSON.parse(this.run("psql", "--no-psqlrc", "-At", "--command", wrapped));
  }

  awaitEnd(id) {
    this.run("sh", "-c", WAIT_FOR_JOB, "sh", id);
  }

  /** Runs a profiled job to its end. `asUser` is a command to put before sbatch. */
  runJob(options, asUser = []) {
    const id = this.run(...asUser, "sbatch", "--parsable", "--profile=lite", ...options).trim();
    this.awaitEnd(id);
    const output = readFileSync(join(this.workDir, `slurm-${id}.out`), "utf8");
    const link = output.match(/http:\S+#token=\S+/)?.[0];
    if (!link) {
      throw new Error(`job ${id} printed no link:\n${output}`);
    }
    return { id, output, link };
  }

  /** Waits until the questions count every job. */
  awaitCounts() {
    return eventually("The count of the jobs", () => this.sql(UNCOUNTED).length === 0);
  }

  /** Stores a job of tests/bench/scale/generator.c, and waits until it is merged. */
  sendSimulatedJob({ id, nodes, ranksANode, functions = 30 }) {
    this.run("psql", "--quiet", "--command", "CREATE TABLE IF NOT EXISTS bare (body bytea)");
    const senders = 8;
    const words = [id, 1, nodes, ranksANode, functions, senders].map(String);
    this.run(join(BUILD, "tests/scale/send"), ...words);
  }

  destroy() {
    this.control("down");
    rmSync(this.workDir, { recursive: true });
  }
}
