import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject } from "zod-openapi";
import { problemSchema } from "./common";
import { ROUTES, type Contract } from "./routes";
import { uploadReceiptSchema, uploadSchema } from "./upload";

export const formatQuery = z.object({
  format: z
    .enum(["json", "csv"])
    .optional()
    .meta({ description: "A list as CSV holds every page, unless limit is given." }),
});

const problem = {
  description: "What went wrong, and what to do about it.",
  content: { "application/problem+json": { schema: problemSchema } },
};

function operationOf(path: string, { summary, query, body, csv }: Contract): ZodOpenApiOperationObject {
  const fields = Object.entries({ ...query.shape, ...(csv && formatQuery.shape) });
  const where = (inPath: boolean) =>
    z.object(Object.fromEntries(fields.filter(([name]) => path.includes(`{${name}}`) === inPath)));
  return {
    operationId: `get${path.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
    summary,
    requestParams: { path: where(true), query: where(false) },
    responses: {
      200: {
        description: summary,
        content: { "application/json": { schema: body }, ...(csv && { "text/csv": { schema: z.string() } }) },
      },
      default: problem,
    },
  };
}

const receipt = { "application/json": { schema: uploadReceiptSchema } };
const upload: ZodOpenApiOperationObject = {
  operationId: "postRuns",
  summary: "Stores a run from any CI system. Repeating it is harmless, and shards of one build add up",
  security: [{ token: [] }],
  requestBody: {
    required: true,
    content: {
      "multipart/form-data": { schema: z.object({ ...uploadSchema.shape, file: z.array(z.file()).optional() }) },
    },
  },
  responses: {
    200: { description: "The build was already stored.", content: receipt },
    201: { description: "The build is new.", content: receipt },
    default: problem,
  },
};

export function openApiDocument(version: string) {
  return createDocument({
    openapi: "3.1.0",
    info: { title: "flakeproof", version, license: { name: "Apache-2.0", identifier: "Apache-2.0" } },
    servers: [{ url: "/api/v1" }],
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "The server's FLAKEPROOF_TOKEN." } },
    },
    paths: {
      ...Object.fromEntries(
        Object.entries(ROUTES).map(([path, contract]) => [path, { get: operationOf(path, contract) }]),
      ),
      "/runs": { post: upload },
    },
  });
}
