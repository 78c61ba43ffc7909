import { readRoute } from "@/app/api/read-route";
import { branchAsMarkdown } from "@/lib/render/markdown/branch";
import { getBranch } from "@/lib/reports/board/branch";

export const GET = readRoute("/branches/{branch}", getBranch, { markdown: branchAsMarkdown });
