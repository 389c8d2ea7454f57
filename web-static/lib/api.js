// Reads the public API, which docs/api.md describes.
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { siteUrl } from "./routes.js";
import { SAVED, savedAnswer } from "./saved.js";
import { currentTokens, TOKENS_HEADER } from "./session.js";

/**
 * @typedef {object} Failure
 * @property {number | null} status null if no answer came
 * @property {string} message
 */

/**
 * What a row of the job list adds to a job. All but the first are null until its first merge.
 * @typedef {object} JobSummary
 * @property {number} stored_id
 * @property {string | null} state
 * @property {boolean | null} complete
 * @property {boolean | null} program_failed
 * @property {number | null} runs
 * @property {string | null} program
 * @property {string | null} verdict
 * @property {string | null} finding
 * @property {import("./types.js").Shares | null} shares
 * @property {number | null} parallel_pct
 */

/** @typedef {Omit<import("./types.js").Job, "state" | "step" | "ending"> & JobSummary} JobRow */

/**
 * Neither field is set while the answer is on its way.
 * @template T
 * @typedef {{data?: T, failure?: Failure}} Answer
 */

const PATIENCE_MS = 10_000;
const RETRY_MS = 5000;
const LONGEST_RETRY_MS = 60_000;

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Waits for `work` for as long as the server shows signs of life, since an answer may take long.
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T | null>} null if it fails, or the server is frozen
 */
export async function unlessFrozen(work) {
  let ended = false;
  const outcome = work.catch(() => null).finally(() => (ended = true));
  async function watch() {
    let alive = true;
    while (alive) {
      await pause(PATIENCE_MS);
      const health = !ended && fetch(siteUrl("api/v1/health")).catch(() => null);
      alive = Boolean(await Promise.race([health, pause(PATIENCE_MS)]));
    }
    return null;
  }
  return SAVED ? outcome : Promise.race([outcome, watch()]);
}

/**
 * @param {string} url
 * @param {(response: Response) => Promise<unknown>} read
 * @returns {Promise<Answer<any>>}
 */
async function request(url, read, method = "GET") {
  const tokens = currentTokens().map(encodeURIComponent).join(",");
  const headers = tokens ? { [TOKENS_HEADER]: tokens } : undefined;
  const asking = new AbortController();
  const response = await unlessFrozen(fetch(url, { method, headers, signal: asking.signal }));
  if (!response) {
    asking.abort();
    return { failure: { status: null, message: "no answer came" } };
  }
  /** @type {any} */
  const body = await unlessFrozen(response.ok ? read(response) : response.json());
  if (response.ok && body) {
    return { data: body };
  }
  const message = body?.error ?? `an unexpected answer, with HTTP status ${response.status}`;
  return { failure: { status: response.status, message } };
}

/** @param {Answer<unknown>} answer */
function isOutage({ failure }) {
  return failure !== undefined && (failure.status === null || failure.status >= 500);
}

/**
 * After an outage it asks again, at growing intervals.
 * @param {string | null} path under /api/v1/; with null nothing is asked
 * @param {import("./routes.js").Query} [query]
 * @param {(answer: Answer<any>) => boolean} [isEarly] it also asks again after such an answer
 * @returns {Answer<any>}
 */
export function useApi(path, query = {}, isEarly = () => false) {
  const url = path === null || SAVED ? null : siteUrl(`api/v1/${path}`, query);
  const [latest, setLatest] = useState({ url: "", answer: {} });

  useLayoutEffect(() => {
    let wanted = url !== null;
    async function keepAsking() {
      for (let turn = 1; wanted && url; turn++) {
        const answer = await request(url, (response) => response.json());
        if (wanted) {
          setLatest({ url, answer });
        }
        if (!isOutage(answer) && !isEarly(answer)) {
          return;
        }
        await pause(Math.min(turn * RETRY_MS, LONGEST_RETRY_MS));
      }
    }
    keepAsking();
    return () => {
      wanted = false;
    };
  }, [url]);
  if (SAVED && path !== null) {
    return savedAnswer(path, query);
  }
  return latest.url === url ? latest.answer : {};
}

/**
 * @param {string} path under /api/v1/
 * @param {import("./routes.js").Query} query
 */
export function post(path, query) {
  return request(siteUrl(`api/v1/${path}`, query), (response) => response.json(), "POST");
}

/**
 * Saves an answer as a file. A plain link would not carry the reader's secret.
 * @param {string} path under /api/v1/
 * @param {import("./routes.js").Query} query
 * @param {string} fileName
 * @returns {Promise<Failure | undefined>}
 */
export async function download(path, query, fileName) {
  const url = siteUrl(`api/v1/${path}`, query);
  const { data, failure } = await request(url, (response) => response.blob());
  if (data) {
    saveFile(data, fileName);
  }
  return failure;
}

/**
 * @param {Blob} content
 * @param {string} fileName
 */
export function saveFile(content, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = fileName;
  link.click();
}
