// Real jobs of each shape, for the tests that hold the pages and the questions to their reports.
import { join } from "node:path";
import { AS_USER, BUILD } from "./sandbox.js";

const FOLDERS = ["report", "regions", "outside", "heap"].map((name) => join(BUILD, "tests", name));
export const PATH = `PATH='${FOLDERS.join(":")}':$PATH`;
const ONE = "srun -N1 -n1";
const THREE = "srun --mpi=pmix -N2 -n3 --overcommit";

const JOBS = {
  mpi: ["--profile=full", `${THREE} ranks.openmpi greet 1 uneven 0.4 outlast 1.2`],
  mixed: ["--profile=lite", `
    ${ONE} threaded.gcc uneven 0.6
    ${ONE} threaded.clang uneven-workers 0.6
    ${ONE} annotated begin=outer wanted=0.1 begin=inner wanted=0.2 end=inner end=outer
    echo 0.1 0.1 0.1 0.1 0.6 | xargs -n 1 -P 2 serial compute`],
  heap: ["--profile=heap", "srun -N2 -n2 known leak"],
  crash: ["--profile=lite", `${ONE} serial compute 1.2; ${ONE} crashing fault 0; echo done`],
  hang: ["--profile=lite", `
    ${ONE} serial compute 0.2
    ${THREE} ranks.openmpi loop 1 &
    until [ -e hanging ]; do sleep 0.1; done
    sleep 0.5; scancel --signal=KILL $SLURM_JOB_ID.1; wait; echo done`],
};

/** Root may sample the kernel, so only another user's job has system time at no known call. */
const LONG_FORM_JOBS = {
  hybrid: ["--profile=lite", "srun --mpi=pmix -N2 -n2 hybrid.openmpi"],
  small: ["--profile=lite", `${ONE} --mpi=pmix hybrid.openmpi`],
  outside: ["--profile=lite", `
    unreached-static relax 0.6 slurp 0.5
    for i in $(seq 100); do /bin/true; done`, AS_USER],
  scripts: ["--profile=full", `
    /usr/bin/python3 -c 'def tally(): return sum(i * i for i in range(5000000))\ntally()'
    '${process.execPath}' -e 'for (let x = 1; process.cpuUsage().user < 1.1e6; )
      for (let i = 0; i < 1e6; i++) x = (x * 31 + i) % 1009'
    serial save 2`],
};

/** Runs them, and returns each one's id, link and report by its shape. */
export function runShapes(sandbox, isLongForm) {
  const all = { ...JOBS, ...(isLongForm && LONG_FORM_JOBS) };
  return Object.fromEntries(Object.entries(all).map(([shape, [mode, script, asUser]]) => {
    const options = [mode, "--nodes=2", "--ntasks=2", `--job-name=${shape} shape`];
    const job = sandbox.runJob([...options, "--wrap", `${PATH}; ${script}`], asUser);
    const report = JSON.parse(sandbox.run("siteprof", "report", job.id, "--json"));
    return [shape, { ...job, report }];
  }));
}
