import { readRoute } from "@/app/api/read-route";
import { getBoard } from "@/lib/reports/board/board";

export const GET = readRoute("/board", getBoard);
