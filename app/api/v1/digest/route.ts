import { readRoute } from "@/app/api/read-route";
import { getDigest } from "@/lib/reports/board/digest";
import { digestAsMarkdown } from "@/lib/render/markdown/digest";

export const GET = readRoute("/digest", getDigest, { markdown: digestAsMarkdown });
