import { readRoute } from "@/app/api/read-route";
import { getHealth } from "@/lib/reports/board/health";

export const GET = readRoute("/health", getHealth);
