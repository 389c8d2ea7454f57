// What the pages' terms mean. docs/report.md defines them in full.

export const TERMS = {
  run: "One launch of one program, across all its ranks.",
  rank: "One process of a parallel program.",
  self: "Time in the function itself. Time inside a library counts for the call made to it.",
  total: "Time in the function and in all that it called.",
  imbalance: "The most on any rank minus the mean: the time that even work would save.",
  imbalancePct: "0% if all ranks take equally long, 100% if one rank does it all.",
  loadBalance: "The ranks' mean time outside MPI, divided by the most. 100% is even work.",
  communication: "The busiest rank's time outside MPI, as a share of the run's time.",
  parallel: "The ranks' mean share of time outside MPI: load balance times communication.",
  cpuTime: "Time on a CPU, summed over all threads and ranks. Waiting in MPI often uses the CPU.",
  coreHours: "One core for one hour.",
  coreWait: "Ready to run, but without a core. It is charged to no function.",
  blocked: "Asleep in the kernel: for a lock, a file, a message or a timer.",
  spin: "On a CPU inside OpenMP's runtime, mostly waiting for other threads.",
  peakMemory: "The most that was resident in memory at once.",
  ipc: "Instructions per cycle. Under 1 often means waiting for memory.",
};

export const VERDICTS = new Map([
  ["compute", "Compute-bound"],
  ["mpi", "MPI-bound"],
  ["io", "I/O-bound"],
  ["idle", "Mostly blocked"],
  ["gpu", "GPU-bound"],
  ["host", "The GPU waits for the host"],
  ["too_short", "Too short to judge"],
]);

/** docs/findings.md says when each is raised. */
export const FINDINGS = new Map([
  ["slow-node", "One node's ranks all lag"],
  ["rank-imbalance", "Ranks have uneven work"],
  ["coupled-imbalance", "One coupled program waits for another"],
  ["stragglers", "A few tasks end late"],
  ["slow-imports", "Imports take long on many ranks"],
  ["python-loop", "A loop in pure Python leads the run"],
  ["waits-for-data", "The trainer waits for its data"],
  ["waits-for-workers", "The program waits for its workers"],
  ["threads-take-turns", "Threads take turns on the GIL"],
  ["thread-imbalance", "Threads have uneven work"],
  ["serial-phase", "One thread or rank works alone"],
  ["spinning-threads", "OpenMP threads spin"],
  ["oversubscription", "Ranks share cores"],
  ["serial-step", "A serial step holds many cores"],
  ["gpu-unused", "Allocated GPUs are unused"],
  ["gpu-crowded", "Ranks share a GPU while others idle"],
  ["gpu-starved", "GPUs wait for the host or for I/O"],
  ["gpu-imbalance", "GPUs have uneven work"],
  ["gpu-oversized", "A smaller GPU would do"],
  ["idle-cores", "Allocated cores are unused"],
  ["idle-nodes", "Allocated nodes are unused"],
  ["unused-memory", "Far more memory is asked for than used"],
  ["unused-time", "Far more time is asked for than used"],
  ["mostly-waiting", "The program is mostly blocked"],
  ["reference-blas", "The BLAS is not tuned"],
  ["blas-kernel", "The BLAS does not use the CPU's instructions"],
  ["unoptimized", "The program was built without optimization"],
  ["built-for-older-cpu", "The program was built for an older CPU"],
  ["scalar-loop", "The hottest loop uses no vectors"],
  ["mpi-bound", "Much time is in MPI"],
  ["compression", "Much time is in compression"],
  ["formatted-io", "Much time is in converting numbers to or from text"],
  ["io-bound", "Much time is in I/O"],
  ["allocator-bound", "Much time is in malloc"],
  ["garbage-collection", "Much time is in garbage collection"],
  ["tiny-writes", "Much time is in tiny writes"],
  ["small-messages", "Many small messages"],
  ["memory-near-limit", "Memory is near its limit"],
]);

/** Rows of time that is in no function. */
export const MARKS = new Map([
  ["[starting the program]", "The fork, the exec, the loader and early constructors."],
  ["[system time]", "In the kernel, for any of the calls: sampled from outside, it has no stack."],
  ["[on a CPU, place unknown]", "CPU time that the kernel counted, and that no sample explains."],
  ["[blocked, place unknown]", "Blocked time that no look at the thread explains."],
]);

/** The groups of functions. style/theme.css gives each its colour. */
export const GROUPS = new Map([
  ["USER", "The program's own code, and libraries in no other group"],
  ["MPI", "MPI calls, waiting included"],
  ["OMP", "OpenMP's runtime"],
  ["BLAS", "BLAS and LAPACK"],
  ["FFT", "Fourier transforms"],
  ["MATH", "Mathematical functions, such as exp and pow"],
  ["IO", "Reading and writing, with HDF5 and NetCDF"],
  ["COMPRESS", "Compressing and decompressing, also under HDF5 and NetCDF"],
  ["PETSC", "PETSc"],
  ["HEAP", "Allocating and freeing memory"],
  ["PYTHON", "Python's interpreter and installed packages"],
  ["CUDA", "CUDA's runtime and driver, waiting for the GPU included"],
  ["HIP", "HIP and ROCm's runtime, waiting for the GPU included"],
  ["NCCL", "Communication between GPUs, by NCCL or RCCL"],
  ["ETC", "System libraries, and time with no known stack"],
]);
