#!/usr/bin/env node
// Writes what is made from docs/report.schema.json: the pages' types and the manual's tables.
//
//   generate.js [--check]   with --check it writes nothing, and fails if either is out of date
import { readFileSync, writeFileSync } from "node:fs";

import { compile } from "json-schema-to-typescript";

import { isConditional, nameOf, publishedSchema, ROOT, sectionsOf } from "./schema.js";

const TYPES = "web-static/lib/types.d.ts";
const MANUAL = "docs/json.md";
const NOTICE = "`make schema` writes what follows from docs/report.schema.json. Edit that file.";
const TABLES_MARK = `<!-- ${NOTICE} -->\n`;
const TOP_HEADINGS = ["Report", "Run", "Spread", "Ending"];

function read(path) {
  return readFileSync(new URL(path, ROOT), "utf8");
}

function checkDescriptions(schema) {
  for (const [name, { title, description, properties = {} }] of Object.entries(schema.$defs)) {
    const undescribed = Object.keys(properties).filter((key) => !properties[key].description);
    if (!title || !description || undescribed.length > 0) {
      throw new Error(`${name} lacks a title, a description, or one for: ${undescribed}`);
    }
  }
}

// Without titles and descriptions the library names each type for its definition, and makes no
// copy of it for each field that refers to it.
function dropProse(key, value) {
  return ["title", "description"].includes(key) && typeof value === "string" ? undefined : value;
}

function makeTypes(schema) {
  const { Report, ...$defs } = JSON.parse(JSON.stringify(schema.$defs, dropProse));
  return compile({ ...Report, $defs }, "Report", {
    additionalProperties: false,
    bannerComment: `// The report's JSON, which docs/json.md describes.\n// ${NOTICE}`,
  });
}

function describeType(field, schema) {
  if (field.$ref) {
    const { title } = schema.$defs[nameOf(field)];
    return `[${title}](#${title.toLowerCase().replaceAll(" ", "-").replace(/[^\w-]/g, "")})`;
  }
  if (field.anyOf) {
    return field.anyOf.map((choice) => describeType(choice, schema)).join(" or ");
  }
  const describeOne = (type) => (
    type === "array" ? `list of ${describeType(field.items, schema)}` : type);
  return [field.type ?? typeof field.const].flat().map(describeOne).join(" or ");
}

function describeField(key, definition, schema) {
  const field = definition.properties[key];
  const values = field.examples?.map((value) => `\`${value}\``).join(", ");
  const isLater = !definition.required?.includes(key) && !isConditional(field);
  const meaning = values ? `${field.description} Values: ${values}.` : field.description;
  return `| \`${key}\`${isLater ? " †" : ""} | ${describeType(field, schema)} | ${meaning} |`;
}

function describeDefinition(name, schema) {
  const definition = schema.$defs[name];
  const level = [...TOP_HEADINGS, ...sectionsOf(schema)].includes(name) ? "##" : "###";
  const lines = ["", `${level} ${definition.title}`, "", definition.description, ""];
  if (definition.allOf) {
    lines.push(...definition.allOf.map((section) => `- ${describeType(section, schema)}`));
  } else {
    const keys = Object.keys(definition.properties);
    lines.push("| Field | Type | Meaning |", "|---|---|---|");
    lines.push(...keys.map((key) => describeField(key, definition, schema)));
  }
  return `${lines.join("\n")}\n`;
}

function makeManual(schema) {
  const [introduction] = read(MANUAL).split(TABLES_MARK);
  const tables = Object.keys(schema.$defs).map((name) => describeDefinition(name, schema));
  return [introduction, TABLES_MARK, ...tables].join("");
}

const published = publishedSchema();
checkDescriptions(published);
const products = [[TYPES, await makeTypes(published)], [MANUAL, makeManual(published)]];
for (const [path, text] of products) {
  if (!process.argv.includes("--check")) {
    writeFileSync(new URL(path, ROOT), text);
  } else if (read(path) !== text) {
    console.error(`${path} does not match docs/report.schema.json; run \`make schema\``);
    process.exitCode = 1;
  }
}
