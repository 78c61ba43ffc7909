import { readRoute } from "@/app/api/read-route";
import { searchAsMarkdown } from "@/lib/render/markdown/lists";
import { search } from "@/lib/reports/failure/search";

export const GET = readRoute("/search", search, { markdown: searchAsMarkdown });
