import { readRoute } from "@/app/api/read-route";
import { boardAsMarkdown } from "@/lib/render/markdown/board";
import { getBoard } from "@/lib/reports/board/board";

export const GET = readRoute("/board", getBoard, { markdown: boardAsMarkdown });
