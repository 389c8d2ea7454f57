// Who is signed in, for the masthead.
import { useApi } from "../lib/api.js";
import { userLabel } from "../lib/format.js";
import { html } from "../lib/html.js";
import { signOut } from "../lib/session.js";
import { Term } from "./term.js";

/** @typedef {{user: string | null, uid: number, role: string, proof: string}} Reader */

const BY_PROXY = "Your center's login has signed you in. Sign out there, or close the browser.";

/** @param {Reader} reader */
function describe(reader) {
  if (reader.role === "job") {
    return `A link to one job of ${userLabel(reader)}`;
  }
  return `Signed in as ${userLabel(reader)}${reader.role === "user" ? "" : ` (${reader.role})`}`;
}

export function SignedIn() {
  /** @type {import("../lib/api.js").Answer<Reader>} */
  const { data } = useApi("me");
  const byProxy = data?.proof === "proxy";
  return data && html`
    <p class="reader note">
      <${Term} meaning=${byProxy && BY_PROXY}><bdi>${describe(data)}</bdi><//>
      ${!byProxy && html`<button type="button" onClick=${signOut}>Sign out</button>`}
    </p>`;
}
