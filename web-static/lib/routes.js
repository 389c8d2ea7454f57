// The pages' addresses. What a view shows is kept in its query, so that an address restores it.
// Every change of the address renders the whole page anew, so a view simply reads it.
import { useEffect, useLayoutEffect, useState } from "../vendor/hooks.js";
import { SAVED } from "./saved.js";

const SITE_ROOT = SAVED
  ? new URL(location.href.split(/[?#]/)[0])
  : new URL("../../", import.meta.url);

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * @param {URL} url
 * @param {Query} query empty values are taken out
 */
function withQuery(url, query) {
  for (const [name, value] of Object.entries(query)) {
    if (value === null || value === undefined || value === "") {
      url.searchParams.delete(name);
    } else {
      url.searchParams.set(name, String(value));
    }
  }
  return url.href;
}

/**
 * @param {string} path from the site's root, with no leading slash
 * @param {Query} [query]
 */
export function siteUrl(path, query = {}) {
  return withQuery(new URL(path, SITE_ROOT), query);
}

/**
 * The open page's address, with some parameters changed.
 * @param {Query} changes
 */
export function hereWith(changes) {
  return withQuery(new URL(location.href), changes);
}

/** From the site's root, with no leading slash. */
export function currentPath() {
  return location.pathname.slice(SITE_ROOT.pathname.length);
}

/**
 * @param {string[]} names
 * @returns {Record<string, string | null>} their values in the page's address
 */
export function currentQuery(names) {
  const parameters = new URLSearchParams(location.search);
  return Object.fromEntries(names.map((name) => [name, parameters.get(name)]));
}

function announceAddress() {
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Goes to an address of the site, as a step that the browser's Back undoes.
 * @param {string} url
 */
export function navigate(url) {
  const pathBefore = location.pathname;
  history.pushState(null, "", url);
  announceAddress();
  if (location.pathname !== pathBefore) {
    // A row of tabs stays, and keeps the keyboard's place.
    if (!document.activeElement?.closest(".tabs")) {
      document.querySelector("main")?.focus();
    }
    scrollTo(0, 0);
  }
}

/**
 * Changes parameters without a step in the browser's history.
 * @param {Query} changes
 */
export function changeQuery(changes) {
  history.replaceState(null, "", hereWith(changes));
  announceAddress();
}

/** Makes plain links within the site change the view without loading the page again. */
export function followLinks() {
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    const inSite = link?.href.startsWith(SITE_ROOT.href);
    if (link && inSite && plain && !link.download && !link.target) {
      event.preventDefault();
      navigate(link.href);
    }
  });
}

/** For the outermost component: renders it whenever the address changes. */
export function useAddress() {
  const [, setAddress] = useState(location.href);
  useLayoutEffect(() => {
    const update = () => setAddress(location.href);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
}

/**
 * Like useState, but kept in the address.
 * @param {string} name
 * @param {string} fallback
 * @returns {[string, (value: string) => void]}
 */
export function useQueryState(name, fallback) {
  const value = currentQuery([name])[name] ?? fallback;
  return [value, (next) => changeQuery({ [name]: next === fallback ? null : next })];
}

/** @param {string} title */
export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · siteprof`;
  }, [title]);
}
