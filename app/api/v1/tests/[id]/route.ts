import { readRoute } from "@/app/api/read-route";
import { testAsMarkdown } from "@/lib/render/markdown/lists";
import { getTest } from "@/lib/reports/failure/tests";

export const GET = readRoute("/tests/{id}", getTest, { markdown: testAsMarkdown });
