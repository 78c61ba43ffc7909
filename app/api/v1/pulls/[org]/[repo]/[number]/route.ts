import { readRoute } from "@/app/api/read-route";
import { getPull } from "@/lib/reports/pull";
import { pullAsMarkdown } from "@/lib/reports/pull-comment";

export const GET = readRoute("/pulls/{org}/{repo}/{number}", getPull, { markdown: pullAsMarkdown });
