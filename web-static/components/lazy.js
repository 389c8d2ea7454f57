// A view whose code is fetched when it is first shown.
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { html } from "../lib/html.js";
import { Unanswered } from "./notice.js";

/** @typedef {() => Promise<(props: any) => unknown>} Loader must be the same at every render */

/** @type {Map<Loader, (props: any) => unknown>} */
const loaded = new Map();

function NotLoaded() {
  return html`<${Unanswered} failure=${{ status: null, message: "no answer came" }} />`;
}

/** @param {{load: Loader, props?: object}} props */
export function Lazy({ load, props }) {
  const [, setLoads] = useState(0);
  useLayoutEffect(() => {
    if (!loaded.has(load)) {
      load()
        .catch(() => NotLoaded)
        .then((view) => setLoads(loaded.set(load, view).size));
    }
  }, [load]);
  return html`<${loaded.get(load) ?? Unanswered} ...${props} />`;
}
