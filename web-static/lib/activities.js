// What a rank's time is divided into. An activity has the same colour in every view.

/** @typedef {"compute" | "mpi" | "io" | "idle"} ActivityId */

/** @type {{id: ActivityId, label: string, meaning: string}[]} */
export const ACTIVITIES = [
  { id: "compute", label: "Compute", meaning: "On a CPU, outside MPI and I/O" },
  { id: "mpi", label: "MPI", meaning: "In MPI calls, waiting included" },
  { id: "io", label: "I/O", meaning: "Reading and writing" },
  { id: "idle", label: "Blocked", meaning: "Asleep in the kernel, outside MPI and I/O" },
];

/**
 * Lays amounts end to end, in the activities' order.
 * @param {(id: ActivityId) => number | null} amountOf
 */
export function stackActivities(amountOf) {
  let end = 0;
  return ACTIVITIES.map(({ id }) => {
    const start = end;
    const amount = amountOf(id) ?? 0;
    end += amount;
    return { id, start, amount };
  });
}
