import { readRoute } from "@/app/api/read-route";
import { errorAsMarkdown } from "@/lib/render/markdown/error";
import { getError } from "@/lib/reports/failure/errors";

export const GET = readRoute("/errors/{id}", getError, { markdown: errorAsMarkdown });
