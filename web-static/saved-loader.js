// The one inline script of a saved report. It turns the pages' files, which come with it as texts,
// into style sheets and modules. The modules must not import each other in a circle.

const IMPORT = /(\bfrom ?|await import\()"(\.\.?\/[\w./-]+\.js)"/g;

/** @type {Record<string, string>} */
const files = JSON.parse(document.getElementById("saved-files")?.textContent ?? "");

/** @type {Map<string, string>} */
const moduleUrls = new Map();

/**
 * @param {string} text
 * @param {string} type
 */
function urlOfText(text, type) {
  return URL.createObjectURL(new Blob([text], { type: `${type};charset=utf-8` }));
}

/**
 * @param {string} path
 * @returns {string}
 */
function urlOfModule(path) {
  /** @type {(match: string, keyword: string, relative: string) => string} */
  const relink = (_, keyword, relative) =>
    `${keyword}"${urlOfModule(new URL(relative, `file:///${path}`).pathname.slice(1))}"`;
  const url =
    moduleUrls.get(path) ?? urlOfText(files[path].replace(IMPORT, relink), "text/javascript");
  moduleUrls.set(path, url);
  return url;
}

const sheets = [...files["index.html"].matchAll(/static\/(\S+\.css)/g)];
const link = document.createElement("link");
link.rel = "stylesheet";
link.href = urlOfText(sheets.map(([, path]) => files[path]).join("\n"), "text/css");
link.addEventListener("load", () => import(urlOfModule("saved-app.js")));
document.head.append(link);

export {};
