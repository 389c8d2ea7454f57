// docs/report.schema.json, as it is published and as the tests hold this release to it.
import { readFileSync } from "node:fs";

export const ROOT = new URL("../../", import.meta.url);

/** Reads it anew, so the caller may change it. */
export function publishedSchema() {
  return JSON.parse(readFileSync(new URL("docs/report.schema.json", ROOT), "utf8"));
}

/** @param {{$ref: string}} reference */
export function nameOf(reference) {
  return reference.$ref.replace("#/$defs/", "");
}

/** The names of the definitions whose fields together make a run. */
export function sectionsOf(schema) {
  return schema.$defs.Run.allOf.map(nameOf);
}

/** Whether this release leaves the field out of some reports. */
export function isConditional(field) {
  return field.description.startsWith("Only ");
}

function closeValues(field) {
  if (field.examples) {
    field.enum = field.type.includes("null") ? [...field.examples, null] : field.examples;
  }
}

/** Allows no undeclared field or value, and requires every field that is not conditional. */
export function strictSchema() {
  const schema = publishedSchema();
  const sections = sectionsOf(schema);
  for (const [name, definition] of Object.entries(schema.$defs)) {
    const fields = Object.entries(definition.properties ?? {});
    fields.forEach(([, field]) => closeValues(field));
    definition.required = fields.filter(([, field]) => !isConditional(field)).map(([key]) => key);
    if (!sections.includes(name)) {
      definition.unevaluatedProperties = false;
    }
  }
  return schema;
}
