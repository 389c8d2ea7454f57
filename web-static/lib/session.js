// The secrets that links carry. A report's is kept for its tab alone. That of `siteprof login` is
// kept for all tabs, so that it also opens the links that carry none.

const STORAGE_KEY = "siteprof.token";

/** @param {"token" | "login"} name */
function inAddress(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/**
 * Moves the secret out of the address, so that a copied address or a screenshot does not share it.
 * @returns {boolean} whether there was one
 */
export function adoptLinkToken() {
  const login = inAddress("login");
  const token = login ?? inAddress("token");
  if (!token) {
    return false;
  }
  try {
    sessionStorage.removeItem(STORAGE_KEY);
    (login ? localStorage : sessionStorage).setItem(STORAGE_KEY, token);
    history.replaceState(null, "", location.pathname + location.search);
  } catch {
    // The browser forbids storage, so the address has to keep the secret.
  }
  return true;
}

/** @returns {string | null} */
export function currentToken() {
  try {
    return (
      inAddress("login") ??
      inAddress("token") ??
      sessionStorage.getItem(STORAGE_KEY) ??
      localStorage.getItem(STORAGE_KEY)
    );
  } catch {
    return null;
  }
}
