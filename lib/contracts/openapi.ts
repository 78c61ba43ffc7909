import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject } from "zod-openapi";
import { changeSchema, declarationSchema } from "./changes";
import { name, problemSchema } from "./common";
import { formatQueryOf, formatsOf, ROUTES, type Contract } from "./routes";
import { uploadReceiptSchema, uploadSchema } from "./upload";

const MEDIA_TYPES = { json: "application/json", csv: "text/csv", markdown: "text/markdown", svg: "image/svg+xml" };

const problem = {
  description: "What went wrong, and what to do about it.",
  content: { "application/problem+json": { schema: problemSchema } },
};
const json = (description: string, schema: z.ZodType) => ({ description, content: { "application/json": { schema } } });
const security = [{ token: [] }];

function readOperation(path: string, contract: Contract): ZodOpenApiOperationObject {
  const { summary, query, body, svg } = contract;
  const formats = formatsOf(contract);
  const { format, links } = formatQueryOf(contract).shape;
  const fields = Object.entries({ ...query.shape, format, ...(!svg && { links }) });
  const where = (inPath: boolean) =>
    z.object(Object.fromEntries(fields.filter(([field]) => path.includes(`{${field}}`) === inPath)));
  const content = formats.map((one) => [MEDIA_TYPES[one], { schema: one === "json" ? body : z.string() }]);
  return {
    operationId: `get${path.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
    summary,
    requestParams: { path: where(true), query: where(false) },
    responses: { 200: { description: summary, content: Object.fromEntries(content) }, default: problem },
  };
}

const upload: ZodOpenApiOperationObject = {
  operationId: "postRuns",
  summary: "Stores a run from any CI system. Repeating it is harmless, and shards of one build add up",
  security,
  requestBody: {
    required: true,
    content: {
      "multipart/form-data": {
        schema: z.object({ ...uploadSchema.shape, file: z.array(z.file()).optional(), log: z.file().optional() }),
      },
    },
  },
  responses: {
    200: json("The build was already stored.", uploadReceiptSchema),
    201: json("The build is new.", uploadReceiptSchema),
    default: problem,
  },
};

const declare: ZodOpenApiOperationObject = {
  operationId: "postChanges",
  summary: "Declares a change, with the keys of a config entry. repo, pull and jobs are enough",
  security,
  requestBody: { required: true, content: { "application/json": { schema: declarationSchema } } },
  responses: {
    200: json("It replaced the change with that ID.", changeSchema),
    201: json("The change is new.", changeSchema),
    default: problem,
  },
};

const withdraw: ZodOpenApiOperationObject = {
  operationId: "deleteChangesId",
  summary: "Withdraws a change that was declared through the API",
  security,
  requestParams: { path: z.object({ id: name }) },
  responses: { 204: { description: "It is withdrawn. Its runs stay." }, default: problem },
};

const receipt = z.object({ status: z.enum(["queued", "ignored"]) });
const webhook: ZodOpenApiOperationObject = {
  operationId: "postWebhook",
  summary: "Takes GitHub's status and pull_request events, signed with FLAKEPROOF_WEBHOOK_SECRET",
  requestParams: { header: z.object({ "X-GitHub-Event": z.string(), "X-Hub-Signature-256": z.string() }) },
  responses: {
    200: json("The event concerns nothing that is followed.", receipt),
    202: json("The job will be synced, and the comment refreshed.", receipt),
    default: problem,
  },
};

const WRITES: Record<string, { post?: ZodOpenApiOperationObject; delete?: ZodOpenApiOperationObject }> = {
  "/changes": { post: declare },
  "/changes/{id}": { delete: withdraw },
  "/runs": { post: upload },
  "/webhook": { post: webhook },
};

export function openApiDocument(version: string) {
  const reads = Object.entries(ROUTES).map(([path, contract]) => [
    path,
    { get: readOperation(path, contract), ...WRITES[path] },
  ]);
  return createDocument({
    openapi: "3.1.0",
    info: { title: "flakeproof", version, license: { name: "Apache-2.0", identifier: "Apache-2.0" } },
    servers: [{ url: "/api/v1" }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "The server's FLAKEPROOF_TOKEN." } },
    },
    paths: Object.fromEntries([...reads, ...Object.entries(WRITES).filter(([path]) => !(path in ROUTES))]),
  });
}
