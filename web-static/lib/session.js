// The secrets that links carry. A report's is kept for its tab alone. That of `siteprof login` is
// kept for all tabs, so that it also opens the links that carry none.
import { siteUrl } from "./routes.js";

export const TOKENS_HEADER = "X-Siteprof-Tokens";

const STORAGE_KEY = "siteprof.token";
const PATIENCE_MS = 5000;

/** @param {"token" | "login"} name */
function inAddress(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/**
 * An old or damaged link must not take the place of the login that there is.
 * @param {string} login
 */
async function wouldSpoilLogin(login) {
  if (!localStorage.getItem(STORAGE_KEY)) {
    return false;
  }
  const headers = { [TOKENS_HEADER]: encodeURIComponent(login) };
  const asking = fetch(siteUrl("api/v1/me"), { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
  return (await asking.catch(() => null))?.status === 401;
}

/**
 * Moves the secret out of the address, so that a copied address or a screenshot does not share it.
 * @returns {Promise<boolean>} whether there was one
 */
export async function adoptLinkToken() {
  const login = inAddress("login");
  const token = login ?? inAddress("token");
  if (!token) {
    return false;
  }
  try {
    if (!login || !(await wouldSpoilLogin(login))) {
      (login ? localStorage : sessionStorage).setItem(STORAGE_KEY, token);
    }
    history.replaceState(null, "", location.pathname + location.search);
  } catch {
    // The browser forbids storage, so the address has to keep the secret.
  }
  return true;
}

/** @returns {string[]} the login's, and then that of this tab's link */
export function currentTokens() {
  const tokens = [inAddress("login"), inAddress("token")];
  try {
    tokens[0] ??= localStorage.getItem(STORAGE_KEY);
    tokens[1] ??= sessionStorage.getItem(STORAGE_KEY);
  } catch {
    // As above.
  }
  return tokens.flatMap((token) => (token ? [token] : []));
}

export function signOut() {
  history.replaceState(null, "", location.pathname + location.search);
  try {
    localStorage.removeItem(STORAGE_KEY);
    sessionStorage.removeItem(STORAGE_KEY);
  } finally {
    location.reload();
  }
}

/** A tab must not go on showing one user's jobs when another tab has signed out, or in. */
export function followOtherTabs() {
  addEventListener("storage", ({ key }) => key === STORAGE_KEY && location.reload());
}
