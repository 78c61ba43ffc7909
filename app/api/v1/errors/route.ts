import { readRoute } from "@/app/api/read-route";
import { errorsAsMarkdown } from "@/lib/render/markdown/lists";
import { listErrors } from "@/lib/reports/failure/errors";

export const GET = readRoute("/errors", listErrors, { markdown: errorsAsMarkdown });
