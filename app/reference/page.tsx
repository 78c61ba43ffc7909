import { headers } from "next/headers";
import { currentContext } from "@/lib/config/context";
import { openApiDocument } from "@/lib/contracts/openapi";
import { currentSite, isStatic } from "@/lib/contracts/site/site";
import { addressOf } from "@/lib/contracts/site/target";
import { getExampleCalls } from "@/lib/reports/examples";
import manifest from "@/package.json";
import { PlainLink } from "../components/link";
import { Preformatted, Section } from "../components/section";
import { Table } from "../components/table";
import { originOf } from "../shell/origin";
import { Fields, Required, Shape, type Schema } from "./schema";
import { writeCalls } from "./write-calls";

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
      method,
      path,
      ...rest,
    })),
  );
  const sent = JSON.stringify(operations.map(({ requestBody }) => requestBody));
  const context = currentContext();
  const origin = context.config.publicUrl ?? originOf(await headers());
  const calls: Record<string, string> = await getExampleCalls(context);
  const curl = (path: string) => {
    const address = calls[path] && addressOf(`/api/v1${calls[path]}`)?.slice(currentSite().base.length);
    return address && `curl -fsS '${origin}${address.replaceAll("'", "%27")}'`;
  };
  const writes = isStatic() || !origin ? {} : writeCalls(`${origin.replaceAll("'", "%27")}/api/v1`);
  const fetchChange = curl("/changes/{id}");
  return (
    <>
      <section className="stack tight">
        <h1>API</h1>
        {isStatic() && (
          <p className="prose">
            <strong>This site is a set of files, so it takes no parameters and no writes.</strong> Add{" "}
            <code>.json</code>, <code>.csv</code> or, for a badge, <code>.svg</code> to a route for its default answer,
            with every item of a list. The rest of this page describes a server.
          </p>
        )}
        <p className="prose muted">
          Every route is under <code>/api/v1</code>, and reading needs no token. A list is{" "}
          <code>{"{items, nextCursor}"}</code>; pass <code>nextCursor</code> back as <code>cursor</code> for the next
          page. An error is a <a href="#Problem">Problem</a>. Encode what goes into a path: the PR{" "}
          <code>org/repo#12</code> is <code>org%2Frepo%2312</code>. This page is made from the{" "}
          <PlainLink href="/api/v1/openapi.json" download>
            OpenAPI document
          </PlainLink>
          .
        </p>
      </section>
      <Section title="Fetch a verdict">
        {fetchChange ? (
          <>
            <Preformatted>{`${fetchChange} | jq '.overall | {answer, verdict, runsNeeded, summary, nextStep}'`}</Preformatted>
            <p>To gate a pipeline, this exits 0 only if the change worked, and still does.</p>
            <Preformatted>{`${fetchChange} | jq -en 'input | .overall.verdict == "improved"'`}</Preformatted>
          </>
        ) : (
          <>
            <p>No change is declared and no PR has a stored run, so this judges counts alone.</p>
            <Preformatted>{`${curl("/evidence")} | jq '{verdict, greensNeeded, summary}'`}</Preformatted>
          </>
        )}
      </Section>
      <Section title="Routes">
        <div className="rows">
          {operations.map((operation) => (
            <Route
              key={operation.operationId}
              {...operation}
              example={operation.method === "get" ? curl(operation.path) : writes[operation.operationId]}
            />
          ))}
        </div>
      </Section>
      <Section title="Types">
        <div className="rows">
          {Object.entries((components?.schemas ?? {}) as Record<string, Schema>).map(([name, schema]) => (
            <details key={name} className="route">
              <summary>
                <code>{name}</code> <span className="muted">{schema.description}</span>
              </summary>
              {/* A link to something inside opens the fold. */}
              <div id={name}>
                <Fields label={name} schema={schema} isInput={sent.includes(`"#/components/schemas/${name}"`)} />
              </div>
            </details>
          ))}
        </div>
      </Section>
    </>
  );
}

type RouteProps = Operation & { name: string; example?: string };

function Route({ name, example, summary, security, parameters = [], requestBody, responses }: RouteProps) {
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
        {example && <Preformatted>{example}</Preformatted>}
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
                  {required && <Required />}
                  {schema.default !== undefined && `, default ${schema.default}`}. {description}
                </>
              ),
            },
          ]}
        />
        {bodies.map(
          ([status, body]) =>
            body && <Body key={status} route={name} status={status} isInput={body === requestBody} {...body} />,
        )}
      </div>
    </details>
  );
}

function Body({
  route,
  status,
  isInput,
  description,
  content = {},
}: Content & { route: string; status: string; isInput: boolean }) {
  const schema = Object.values(content).find((type) => type.schema.type !== "string")?.schema;
  return (
    <>
      <p className="small">
        <strong>{status}</strong> {Object.keys(content).join(", ") || description}{" "}
        {schema?.$ref && <Shape schema={schema} />}
      </p>
      {schema && !schema.$ref && <Fields label={`${route}: ${status}`} schema={schema} isInput={isInput} />}
    </>
  );
}
