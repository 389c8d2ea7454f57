// The pages' addresses. What a view shows is kept in its query, so that an address restores it.
import { useState } from "../vendor/hooks.js";

const SITE_ROOT = new URL("../../", import.meta.url);

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * @param {string} path from the site's root, with no leading slash
 * @param {Query} [query] empty values are left out
 */
export function siteUrl(path, query = {}) {
  const url = new URL(path, SITE_ROOT);
  for (const [name, value] of Object.entries(query)) {
    if (value !== null && value !== undefined && value !== "") {
      url.searchParams.set(name, String(value));
    }
  }
  return url.href;
}

/** @returns {string | undefined} */
export function currentJobId() {
  return location.pathname.match(/\/jobs\/([^/]+)$/)?.[1];
}

/**
 * @param {string[]} names
 * @returns {Query} their values in the page's address
 */
export function currentQuery(names) {
  const parameters = new URLSearchParams(location.search);
  return Object.fromEntries(names.map((name) => [name, parameters.get(name)]));
}

/**
 * Like useState, but kept in the address.
 * @param {string} name
 * @param {string} fallback
 * @returns {[string, (value: string) => void]}
 */
export function useQueryState(name, fallback) {
  const [value, setValue] = useState(new URLSearchParams(location.search).get(name) ?? fallback);

  /** @param {string} next */
  function change(next) {
    const url = new URL(location.href);
    if (next === fallback) {
      url.searchParams.delete(name);
    } else {
      url.searchParams.set(name, next);
    }
    history.replaceState(null, "", url);
    setValue(next);
  }
  return [value, change];
}
