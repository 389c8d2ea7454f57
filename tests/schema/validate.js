#!/usr/bin/env node
// Fails unless each file is a report of this release, and says where one is not.
//
//   validate.js [--published] FILE...
//
// With --published it takes the schema as it stands, which other releases' reports pass too.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

import Ajv from "ajv/dist/2020.js";

import { publishedSchema, strictSchema } from "./schema.js";

const { values: options, positionals: files } = parseArgs({
  options: { published: { type: "boolean" } },
  allowPositionals: true,
});
if (files.length === 0) {
  throw new Error("name a report to validate");
}

// Optimising the validator would take longer than it saves.
const ajv = new Ajv({ code: { optimize: false } });
const validate = ajv.compile(options.published ? publishedSchema() : strictSchema());
for (const file of files) {
  if (!validate(JSON.parse(readFileSync(file === "-" ? 0 : file, "utf8")))) {
    const [{ instancePath, message, params }] = validate.errors;
    console.error(`${file}: ${instancePath || "/"} ${message} ${JSON.stringify(params)}`);
    process.exitCode = 1;
  }
}
