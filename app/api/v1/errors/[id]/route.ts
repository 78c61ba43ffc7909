import { readRoute } from "@/app/api/read-route";
import { rangeAsOf } from "@/lib/reports/job/as-of";
import { errorAsMarkdown } from "@/lib/render/markdown/error";
import { getError } from "@/lib/reports/failure/errors";

export const GET = readRoute("/errors/{id}", (context, query) => getError(context, rangeAsOf(query)), {
  markdown: errorAsMarkdown,
});
