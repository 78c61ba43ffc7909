import { readRoute } from "@/app/api/read-route";
import { getHealth } from "@/lib/reports/health";

export const GET = readRoute("/health", getHealth);
