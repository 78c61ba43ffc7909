import { answerRead } from "@/app/api/answer-read";
import { openApiDocument } from "@/lib/contracts/openapi";
import manifest from "@/package.json";

export const GET = ({ headers }: Request) =>
  answerRead(headers, JSON.stringify(openApiDocument(manifest.version)), "application/json");
