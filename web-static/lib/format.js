// Figures as text. What was not measured reads "n/a", never 0.

const NOT_AVAILABLE = "n/a";
const MINUTE_S = 60;
const HOUR_S = 3600;
const PATH_COLUMNS = 32;

/** @typedef {((value: number | null | undefined) => string) & {unit?: string}} Format */

/**
 * @param {(value: number) => string} format
 * @param {string} [unit] of the values that it takes, for a file that holds them as they are
 * @returns {Format}
 */
export function orNotAvailable(format, unit) {
  /** @type {Format} */
  const guarded = (value) => (typeof value === "number" ? format(value) : NOT_AVAILABLE);
  return Object.assign(guarded, { unit });
}

export const count = orNotAvailable((value) => Math.round(value).toLocaleString("en-US"));

/** For a column of seconds, which carries the unit in its heading. */
export const seconds =
  orNotAvailable((value) => (value < 1000 ? value.toFixed(2) : count(value)), "s");

/** A mean number of calls. As in the text report, a call that one rank made never reads 0. */
export const calls = orNotAvailable((mean) => count(Math.ceil(mean)));

export const percent = orNotAvailable((value) => `${value.toFixed(0)}%`, "%");

export const finePercent = orNotAvailable((value) => `${value.toFixed(1)}%`, "%");

export const duration = orNotAvailable((value) => {
  if (value < 2 * MINUTE_S) {
    return `${value.toFixed(value < 1 ? 2 : 1)} s`;
  }
  if (value < 2 * HOUR_S) {
    return `${(value / MINUTE_S).toFixed(1)} min`;
  }
  return `${(value / HOUR_S).toFixed(1)} h`;
}, "s");

export const coreTime = orNotAvailable((value) => {
  const [amount, unit] = value < HOUR_S ? [value, "core-s"] : [value / HOUR_S, "core-h"];
  return `${amount < 100 ? amount.toFixed(amount < 1 ? 2 : 1) : count(amount)} ${unit}`;
}, "core-s");

export const gpuTime = orNotAvailable((value) => {
  const [amount, unit] = value < HOUR_S / 10 ? [value, "GPU-s"] : [value / HOUR_S, "GPU-h"];
  return `${amount < 100 ? amount.toFixed(1) : count(amount)} ${unit}`;
}, "GPU-s");

export const memory = orNotAvailable((kib) => {
  const mib = kib / 1024;
  return mib < 1024 ? `${mib.toFixed(mib < 10 ? 1 : 0)} MiB` : `${(mib / 1024).toFixed(1)} GiB`;
}, "KiB");

export const bytes = orNotAvailable((amount) => {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(amount, 1)) / 10), units.length - 1);
  const scaled = amount / 1024 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 100 ? 1 : 0)} ${units[power]}`;
}, "bytes");

export const rate = orNotAvailable((bytesASecond) => `${bytes(bytesASecond)}/s`, "bytes/s");

export const ratio = orNotAvailable((value) => value.toFixed(2));

/**
 * What rounds to zero has no sign.
 * @param {number} value
 * @param {number} decimals
 */
export function signed(value, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en-US", { ...digits, signDisplay: "exceptZero" }).replace("-", "−");
}

export const changePercent = orNotAvailable((value) => `${signed(value, 1)}%`, "%");

export const dateTime = orNotAvailable((epochSeconds) =>
  new Date(epochSeconds * 1000).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  }), "Unix time");

export const timeOfDay = orNotAvailable((epochSeconds) =>
  new Date(epochSeconds * 1000).toLocaleTimeString(undefined, { timeStyle: "short" }), "Unix time");

/**
 * @param {number} amount
 * @param {string} noun
 * @param {string} [nouns]
 */
export function plural(amount, noun, nouns = `${noun}s`) {
  return `${count(amount)} ${amount === 1 ? noun : nouns}`;
}

/** @param {{id: number | null, array_job_id: number | null, array_task_id: number | null}} job */
export function jobLabel(job) {
  return job.array_job_id === null ? String(job.id) : `${job.array_job_id}_${job.array_task_id}`;
}

/** @param {{user: string | null, uid: number}} job */
export function userLabel(job) {
  return job.user ?? `uid ${job.uid}`;
}

/**
 * A build id, or "content:" and a hash, with only so many of its digits.
 * @param {string | null | undefined} build
 * @param {number} digits
 */
export function shortBuild(build, digits) {
  return build?.slice(0, build.indexOf(":") + 1 + digits);
}

/**
 * Cuts each long path in a command to its end, which tells most.
 * @param {string} command
 */
export function shortCommand(command) {
  return command.replace(/\/\S+/g, (path) => {
    const cut = path.indexOf("/", path.length - PATH_COLUMNS);
    const end = path.slice(cut < 0 ? path.lastIndexOf("/") : cut);
    return end === path ? path : `…${end}`;
  });
}
