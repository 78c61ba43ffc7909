import { readRoute } from "@/app/api/read-route";
import { regressionsAsMarkdown } from "@/lib/render/markdown/board";
import { getRegressions } from "@/lib/reports/board/regressions";

export const GET = readRoute("/regressions", getRegressions, { markdown: regressionsAsMarkdown });
