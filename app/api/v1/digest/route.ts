import { readRoute } from "@/app/api/read-route";
import { getDigest } from "@/lib/reports/digest";
import { digestAsMarkdown } from "@/lib/reports/digest-text";

export const GET = readRoute("/digest", getDigest, { markdown: digestAsMarkdown });
