// The secret that a report's link carries. It is kept for this tab alone.

const STORAGE_KEY = "siteprof.token";

/** @returns {string | null} */
function tokenInAddress() {
  return new URLSearchParams(location.hash.slice(1)).get("token");
}

/**
 * Moves the secret out of the address, so that a copied address or a screenshot does not share it.
 * @returns {boolean} whether there was one
 */
export function adoptLinkToken() {
  const token = tokenInAddress();
  if (!token) {
    return false;
  }
  try {
    sessionStorage.setItem(STORAGE_KEY, token);
    history.replaceState(null, "", location.pathname + location.search);
  } catch {
    // The browser forbids storage, so the address has to keep the secret.
  }
  return true;
}

/** @returns {string | null} */
export function currentToken() {
  try {
    return tokenInAddress() ?? sessionStorage.getItem(STORAGE_KEY);
  } catch {
    return null;
  }
}
