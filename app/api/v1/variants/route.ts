import { readRoute } from "@/app/api/read-route";
import { variantsAsMarkdown } from "@/lib/render/markdown/variants";
import { getVariants } from "@/lib/reports/job/variants";

export const GET = readRoute("/variants", getVariants, { markdown: variantsAsMarkdown });
