import { readRoute } from "@/app/api/read-route";
import { testsAsMarkdown } from "@/lib/render/markdown/lists";
import { listTests } from "@/lib/reports/failure/tests";

export const GET = readRoute("/tests", listTests, { markdown: testsAsMarkdown });
