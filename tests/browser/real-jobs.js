// Real jobs of each shape, for the tests that hold the pages and the questions to their reports.
import { join } from "node:path";
import { BUILD } from "./sandbox.js";

const PATH = `PATH='${join(BUILD, "tests/report")}:${join(BUILD, "tests/regions")}':$PATH`;
const ONE = "srun -N1 -n1";
const THREE = "srun --mpi=pmix -N2 -n3 --overcommit";

const JOBS = {
  mpi: ["--profile=full", `${THREE} ranks.openmpi greet 1 uneven 0.4 outlast 1.2`],
  hybrid: ["--profile=lite", "srun --mpi=pmix -N2 -n2 hybrid.openmpi"],
  small: ["--profile=lite", `${ONE} --mpi=pmix hybrid.openmpi`],
  mixed: ["--profile=lite", `
    ${ONE} threaded.gcc uneven 0.6
    ${ONE} threaded.clang uneven-workers 0.6
    ${ONE} annotated begin=outer wanted=0.1 begin=inner wanted=0.2 end=inner end=outer
    echo 0.1 0.1 0.1 0.1 0.6 | xargs -n 1 -P 2 serial compute`],
  crash: ["--profile=lite", `${ONE} serial compute 1.2; ${ONE} crashing fault 0; echo done`],
  hang: ["--profile=lite", `
    ${ONE} serial compute 0.2
    ${THREE} ranks.openmpi loop 1 &
    until [ -e hanging ]; do sleep 0.1; done
    sleep 0.5; scancel --signal=KILL $SLURM_JOB_ID.1; wait; echo done`],
};

/** Runs them all, and returns each one's id, link and report by its shape. */
export function runShapes(sandbox) {
  return Object.fromEntries(Object.entries(JOBS).map(([shape, [mode, script]]) => {
    const options = [mode, "--nodes=2", "--ntasks=2", `--job-name=${shape} shape`];
    const job = sandbox.runJob([...options, "--wrap", `${PATH}; ${script}`]);
    const report = JSON.parse(sandbox.run("siteprof", "report", job.id, "--json"));
    return [shape, { ...job, report }];
  }));
}
