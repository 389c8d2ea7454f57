// A view whose code is fetched when it is first shown.
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { unlessFrozen, useApi } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Unanswered } from "./notice.js";

/** @typedef {() => Promise<(props: any) => unknown>} Loader must be the same at every render */

/** @type {Map<Loader, (props: any) => unknown>} */
const loaded = new Map();

let hasSeenOutage = false;

/**
 * A browser does not fetch a module again that once failed, so the page is loaded anew when the
 * server is back. Without an outage that would not help, and might never end.
 */
function NotLoaded() {
  const { data, failure } = useApi("health");
  hasSeenOutage ||= failure !== undefined;
  useLayoutEffect(() => {
    if (data && hasSeenOutage) {
      location.reload();
    }
  }, [data]);
  return html`<${Unanswered} failure=${{ status: null, message: "no answer came" }} />`;
}

/** @param {{load: Loader, props?: object}} props */
export function Lazy({ load, props }) {
  const [, setLoads] = useState(0);
  useLayoutEffect(() => {
    if (!loaded.has(load)) {
      unlessFrozen(load()).then((view) => setLoads(loaded.set(load, view ?? NotLoaded).size));
    }
  }, [load]);
  return html`<${loaded.get(load) ?? Unanswered} ...${props} />`;
}
