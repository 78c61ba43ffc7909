import { headers } from "next/headers";
import { loadConfig } from "@/lib/config";
import { openApiDocument } from "@/lib/contracts/openapi";
import manifest from "@/package.json";
import { PlainLink } from "../components/link";
import { Preformatted, Section } from "../components/section";
import { Table } from "../components/table";
import { originOf } from "../shell/origin";
import { Fields, Shape, type Schema } from "./schema";

export const metadata = { title: "API" };

type Content = { description?: string; content?: Record<string, { schema: Schema }> };

interface Operation {
  operationId: string;
  summary: string;
  security?: unknown;
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

export default async function Reference() {
  const { paths = {}, components } = openApiDocument(manifest.version);
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods as Record<string, Operation>).map(([method, rest]) => ({
      name: `${method.toUpperCase()} ${path}`,
      ...rest,
    })),
  );
  const { publicUrl, changes } = loadConfig();
  const url = `${publicUrl ?? originOf(await headers())}/api/v1/changes/${changes[0]?.id ?? "CHANGE"}`;
  return (
    <>
      <section className="stack">
        <h1>API</h1>
        <p className="prose">
          Every route is under <code>/api/v1</code>, and reading needs no token. A list is{" "}
          <code>{"{items, nextCursor}"}</code>; pass <code>nextCursor</code> back as <code>cursor</code> for the next
          page. An error is a <a href="#Problem">Problem</a>. This page is made from the{" "}
          <PlainLink href="/api/v1/openapi.json" download>
            OpenAPI document
          </PlainLink>
          .
        </p>
      </section>
      <Section title="Fetch a verdict">
        <Preformatted>{`curl -fsS ${url} | jq '.comparisons[] | {job, verdict, greensNeeded, summary}'`}</Preformatted>
      </Section>
      <Section title="Gate a pipeline on it">
        <p className="prose">This exits 0 only if every job that has data is improved, and one has.</p>
        <Preformatted>
          {`curl -fsS ${url} | jq -en 'input | [.comparisons[].verdict] - ["no-data"] | unique == ["improved"]'`}
        </Preformatted>
      </Section>
      <Section title="Routes">
        <div>
          {operations.map((operation) => (
            <Route key={operation.operationId} {...operation} />
          ))}
        </div>
      </Section>
      <Section title="Types">
        <div>
          {Object.entries((components?.schemas ?? {}) as Record<string, Schema>).map(([name, schema]) => (
            <details key={name} className="route">
              <summary>
                <code>{name}</code> <span className="muted">{schema.description}</span>
              </summary>
              {/* A link to something inside opens the fold. */}
              <div id={name}>
                <Fields label={name} schema={schema} />
              </div>
            </details>
          ))}
        </div>
      </Section>
    </>
  );
}

function Route({ name, summary, security, parameters = [], requestBody, responses }: Operation & { name: string }) {
  const bodies = [
    ["Send", requestBody] as const,
    ...Object.entries(responses).filter(([status]) => status !== "default"),
  ];
  return (
    <details className="route">
      <summary>
        <code>{name}</code> <span className="muted">{summary}</span>
      </summary>
      <div className="stack">
        {Boolean(security) && (
          <p>
            Send <code>Authorization: Bearer</code> and the server&apos;s <code>FLAKEPROOF_TOKEN</code>.
          </p>
        )}
        <Table
          label={`Parameters of ${name}`}
          compact
          rows={parameters}
          empty="It takes no parameters."
          columns={[
            { head: "Parameter", cell: (parameter) => <code>{parameter.name}</code> },
            {
              head: "Value",
              kind: "wide",
              cell: ({ required, schema, description = schema.description }) => (
                <>
                  <Shape schema={schema} />
                  {required && ", required"}
                  {schema.default !== undefined && `, default ${schema.default}`}. {description}
                </>
              ),
            },
          ]}
        />
        {bodies.map(([status, body]) => body && <Body key={status} route={name} status={status} {...body} />)}
      </div>
    </details>
  );
}

function Body({ route, status, description, content = {} }: Content & { route: string; status: string }) {
  const schema = Object.values(content).find((type) => type.schema.type !== "string")?.schema;
  return (
    <>
      <p className="small">
        <strong>{status}</strong> {Object.keys(content).join(", ") || description}{" "}
        {schema?.$ref && <Shape schema={schema} />}
      </p>
      {schema && !schema.$ref && <Fields label={`${route}: ${status}`} schema={schema} />}
    </>
  );
}
