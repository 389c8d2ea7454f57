// Reads the public API, which docs/api.md describes.
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { siteUrl } from "./routes.js";
import { SAVED, savedAnswer } from "./saved.js";
import { currentTokens } from "./session.js";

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

/**
 * @param {string} url
 * @param {(response: Response) => Promise<unknown>} read
 * @returns {Promise<Answer<any>>}
 */
async function request(url, read, method = "GET") {
  const tokens = currentTokens().map(encodeURIComponent).join(",");
  const headers = tokens ? { "X-Siteprof-Tokens": tokens } : undefined;
  const response = await fetch(url, { method, headers }).catch(() => null);
  if (!response) {
    return { failure: { status: null, message: "no answer came" } };
  }
  /** @type {any} */
  const body = await (response.ok ? read(response) : response.json()).catch(() => null);
  if (response.ok && body) {
    return { data: body };
  }
  const message = body?.error ?? `an unexpected answer, with HTTP status ${response.status}`;
  return { failure: { status: response.status, message } };
}

/**
 * @param {string | null} path under /api/v1/; with null nothing is asked
 * @param {import("./routes.js").Query} [query]
 * @returns {Answer<any>}
 */
export function useApi(path, query = {}) {
  const url = path === null || SAVED ? null : siteUrl(`api/v1/${path}`, query);
  const [latest, setLatest] = useState({ url: "", answer: {} });

  useLayoutEffect(() => {
    let wanted = true;
    if (url !== null) {
      request(url, (response) => response.json())
        .then((answer) => wanted && setLatest({ url, answer }));
    }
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
