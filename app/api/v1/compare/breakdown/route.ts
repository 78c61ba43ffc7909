import { readRoute } from "@/app/api/read-route";
import { getComparisonBreakdown } from "@/lib/reports/breakdown";
import { breakdownRows } from "@/lib/reports/csv";

export const GET = readRoute("/compare/breakdown", getComparisonBreakdown, { csv: breakdownRows });
