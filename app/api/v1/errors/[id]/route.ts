import { readRoute } from "@/app/api/read-route";
import { rangeAsOf } from "@/lib/reports/as-of";
import { errorAsMarkdown } from "@/lib/reports/error-text";
import { getError } from "@/lib/reports/errors";

export const GET = readRoute("/errors/{id}", (query) => getError(rangeAsOf(query)), { markdown: errorAsMarkdown });
