// The interpreters and installed packages that were sampled, with their versions and users.
import { Card, Field, Switch } from "../../components/controls.js";
import { html } from "../../lib/html.js";
import { hereWith, useQueryState } from "../../lib/routes.js";
import {
  barColumn, CORE_HOURS, dayColumn, EXAMPLES, JOBS, Rows, SHARE, USER, USERS,
} from "./columns.js";
import { Answered, useQuestion } from "./question.js";

/** @typedef {{package: string, version: string | null}} Row */

/** @type {import("./columns.js").Column<Row>} */
const VERSION = {
  id: "version", label: "Version", kind: "text",
  cell: (row) => html`<bdi class="code">${row.version ?? "unknown"}</bdi>`,
};

/** @param {{rows: Row[], by: string}} props */
function PackageTable({ rows, by }) {
  const finer = by === "package" ? "version" : "user";
  /** @type {import("./columns.js").Column<Row>} */
  const name = {
    id: "package", label: "Package", kind: "name", sortKey: (row) => row.package,
    cell: (row) => html`
      <a href=${hereWith({ package: row.package, by: finer })}><bdi>${row.package}</bdi></a>`,
  };
  const use = [CORE_HOURS, SHARE, barColumn(rows, "core_hours", () => "PYTHON"), JOBS];
  const days = [dayColumn("first_used", "First used"), dayColumn("last_used", "Last used")];
  const columns = new Map([
    ["package", [name, ...use, USERS, ...days]],
    ["version", [name, VERSION, ...use, USERS, ...days]],
    ["user", [name, VERSION, USER, ...use, EXAMPLES]],
  ]);
  return html`<${Rows} label="Packages" columns=${columns.get(by)} rows=${rows} />`;
}

export function Packages() {
  const [by, setBy] = useQueryState("by", "version");
  const [name, setName] = useQueryState("package", "");
  return html`
    <${Card} title="Which packages and versions use the machine?"
      note="Time in a package and the libraries it calls. Python and R have all their runs' time."
      tools=${html`
        <${Field} label="Package" value=${name} onChange=${setName} />
        <${Switch} label="By" value=${by} onChange=${setBy}
          options=${[["package", "Packages"], ["version", "Versions"], ["user", "Users"]]} />`}>
      <${Answered} answer=${useQuestion("packages", { by, package: name })}
        none=${name ? `No sampled package is named ${name}.` : "No Python or R was sampled."}
        show=${(/** @type {Row[]} */ rows) => html`<${PackageTable} rows=${rows} by=${by} />`} />
    <//>`;
}
