import { readRoute } from "@/app/api/read-route";
import { getPull } from "@/lib/reports/pull/pull";
import { pullAsMarkdown } from "@/lib/render/markdown/pull-comment";

export const GET = readRoute("/pulls/{org}/{repo}/{number}", getPull, {
  markdown: (context, report, base) => pullAsMarkdown(context, report, base),
});
