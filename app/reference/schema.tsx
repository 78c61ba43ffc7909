import type { ReactNode } from "react";
import { Table } from "../components/table";

/** As much of JSON Schema as the contracts use. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  description?: string;
  default?: string | number;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

export const Required = () => (
  <>
    , <strong>required</strong>
  </>
);

const joined = (schemas: Schema[], joint: string) =>
  schemas.flatMap((schema, index) => [index > 0 && joint, <Shape key={index} schema={schema} />]);

/** A value's type in a few words. */
export function Shape({ schema }: { schema: Schema }): ReactNode {
  const { $ref, anyOf, items, prefixItems, format, type } = schema;
  const name = $ref?.split("/").at(-1);
  if (name) return <a href={`#${name}`}>{name}</a>;
  if (anyOf) return joined(anyOf, " or ");
  if (prefixItems) return <>[{joined(prefixItems, ", ")}]</>;
  if (items) return <>list of {joined([items], "")}</>;
  const values = schema.enum ?? (schema.const === undefined ? null : [schema.const]);
  return values?.join(" | ") ?? (format === "date-time" ? "time" : [type ?? "any"].flat().join(" or "));
}

/** An object's fields, with those of any object inside it that has no name of its own. */
function fieldsOf(
  { properties = {}, required = [], anyOf = [], items }: Schema,
  path = "",
): { path: string; schema: Schema; isRequired: boolean }[] {
  return [
    ...Object.entries(properties).flatMap(([key, schema]) => {
      const own = path ? `${path}.${key}` : key;
      return [{ path: own, schema, isRequired: required.includes(key) }, ...fieldsOf(schema, own)];
    }),
    ...anyOf.flatMap((option) => fieldsOf(option, path)),
    ...(items ? fieldsOf(items, `${path}[]`) : []),
  ];
}

/** What must be sent is marked. In an answer nearly every field is there, so those that may not be are marked. */
export function Fields({ label, schema, isInput }: { label: string; schema: Schema; isInput: boolean }) {
  const describe = (field: Schema, isRequired: boolean) => (
    <>
      <Shape schema={field} />
      {isInput ? isRequired && <Required /> : !isRequired && ", optional"}
      {field.description && `. ${field.description}`}
    </>
  );
  return (
    <Table
      label={`Fields of ${label}`}
      compact
      rows={fieldsOf(schema)}
      columns={[
        { head: "Field", kind: "field", cell: ({ path }) => <code>{path}</code> },
        { head: "Value", kind: "wide", cell: (field) => <p>{describe(field.schema, field.isRequired)}</p> },
      ]}
    />
  );
}
