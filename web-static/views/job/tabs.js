// The views of a run. The first comes with the page, and the others when they are opened.
import { Overview } from "./overview.js";

/**
 * @typedef {object} Tab
 * @property {string} id the value of `view` in the address
 * @property {string} label
 * @property {import("../../components/lazy.js").Loader} load
 * @property {(run: import("../../lib/types.js").Run) => boolean} [suits]
 */

/** @type {Tab[]} */
export const TABS = [
  { id: "", label: "Functions", load: async () => Overview },
  {
    id: "inside", label: "Inside libraries", load: async () => (await import("./inside.js")).Inside,
    suits: (run) => run.inside?.length > 0,
  },
  {
    id: "kernels", label: "Kernels", load: async () => (await import("./kernels.js")).Kernels,
    suits: (run) => Boolean(run.kernels?.rows.length),
  },
  { id: "flame", label: "Flame graph", load: async () => (await import("./flame.js")).Flame },
  { id: "ranks", label: "Heat map", load: async () => (await import("./heat-map.js")).HeatMap },
  { id: "timeline", label: "Timeline", load: async () => (await import("./timeline.js")).Timeline },
  {
    id: "threads", label: "Threads", load: async () => (await import("./threads.js")).Threads,
    suits: (run) => run.threads > 1,
  },
  { id: "lines", label: "Lines", load: async () => (await import("./lines.js")).Lines },
  {
    id: "loops", label: "Loops", load: async () => (await import("./loops.js")).Loops,
    suits: (run) => Boolean(run.vectors),
  },
  {
    id: "calls", label: "Calls", load: async () => (await import("./calls.js")).Calls,
    suits: (run) => Boolean(run.counts),
  },
  {
    id: "mpi", label: "MPI", load: async () => (await import("./mpi.js")).Mpi,
    suits: (run) => run.uses_mpi,
  },
  {
    id: "gpus", label: "GPUs", load: async () => (await import("./gpus.js")).Gpus,
    suits: (run) => Boolean(run.gpus),
  },
  { id: "io", label: "I/O", load: async () => (await import("./io.js")).Io },
  { id: "memory", label: "Memory", load: async () => (await import("./memory.js")).Memory },
  {
    id: "heap", label: "Heap", load: async () => (await import("./heap.js")).Heap,
    suits: (run) => Boolean(run.heap),
  },
  { id: "counters", label: "Counters", load: async () => (await import("./counters.js")).Counters },
  { id: "stacks", label: "Last stacks", load: async () => (await import("./stacks.js")).Stacks },
  { id: "export", label: "Export", load: async () => (await import("./export.js")).Export },
];
