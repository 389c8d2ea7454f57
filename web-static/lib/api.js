// Reads the public API, which docs/api.md describes.
import { useEffect, useState } from "../vendor/hooks.js";
import { siteUrl } from "./routes.js";
import { currentToken } from "./session.js";

/**
 * @typedef {object} Failure
 * @property {number | null} status null if no answer came
 * @property {string} message
 */

/**
 * Neither field is set while the answer is on its way.
 * @template T
 * @typedef {{data?: T, failure?: Failure}} Answer
 */

/**
 * @param {string} url
 * @returns {Promise<Answer<any>>}
 */
async function request(url) {
  const token = currentToken();
  const headers = token ? { Authorization: `Bearer ${encodeURI(token)}` } : undefined;
  const response = await fetch(url, { headers }).catch(() => null);
  if (!response) {
    return { failure: { status: null, message: "no answer came" } };
  }
  const body = await response.json().catch(() => null);
  if (response.ok && body) {
    return { data: body };
  }
  const message = body?.error ?? `an unexpected answer, with HTTP status ${response.status}`;
  return { failure: { status: response.status, message } };
}

/**
 * @param {string} path under /api/v1/
 * @param {import("./routes.js").Query} [query]
 * @returns {Answer<any>}
 */
export function useApi(path, query) {
  const url = siteUrl(`api/v1/${path}`, query);
  const [latest, setLatest] = useState({ url: "", answer: {} });

  useEffect(() => {
    let wanted = true;
    request(url).then((answer) => wanted && setLatest({ url, answer }));
    return () => {
      wanted = false;
    };
  }, [url]);
  return latest.url === url ? latest.answer : {};
}
