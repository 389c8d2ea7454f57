// Each build of a program or library that was sampled, to tune or to retire.
import { Card, Field } from "../../components/controls.js";
import { FunctionName } from "../../components/facts.js";
import { shortBuild } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useQueryState } from "../../lib/routes.js";
import { barColumn, CORE_HOURS, dayColumn, JOBS, PROGRAMS, Rows, SHARE, USERS } from "./columns.js";
import { Answered, staffUrl, useQuestion } from "./question.js";

/** @typedef {{library: string, path: string, build_id: string | null}} Row */

/** @param {Row} row */
function nameCell({ library, path, build_id }) {
  return html`
    <a class="function" href=${staffUrl("library", { library, build_id })}>
      <${FunctionName} name=${library} library=${path} />
    </a>`;
}

/** @param {{rows: Row[]}} props */
function LibraryTable({ rows }) {
  /** @type {import("./columns.js").Column<Row>[]} */
  const columns = [
    { id: "name", label: "File", kind: "name", cell: nameCell, sortKey: (row) => row.library },
    {
      id: "build", label: "Build", kind: "text",
      meaning: "The start of the linker's build id, or of a hash of the file if it has none.",
      cell: (row) => html`<span class="code">${shortBuild(row.build_id, 8) ?? "n/a"}</span>`,
    },
    CORE_HOURS, SHARE,
    barColumn(rows, "core_hours", () => "ETC"),
    JOBS, PROGRAMS, USERS,
    dayColumn("first_used", "First used"), dayColumn("last_used", "Last used"),
  ];
  return html`<${Rows} label="Libraries" columns=${columns} rows=${rows} />`;
}

export function Libraries() {
  const [library, setLibrary] = useQueryState("library", "");
  return html`
    <${Card} title="Which libraries should be tuned, or retired?"
      note="Time in each build's own code, whoever called it. Open one to see who uses it."
      tools=${html`<${Field} label="Library" value=${library} onChange=${setLibrary} />`}>
      <${Answered} answer=${useQuestion("libraries", { library })}
        none=${library ? `No sampled file is named exactly ${library}.` : "No stack was sampled."}
        show=${(/** @type {Row[]} */ rows) => html`<${LibraryTable} rows=${rows} />`} />
    <//>`;
}
