import { readRoute } from "@/app/api/read-route";
import { getComparisonBreakdown } from "@/lib/reports/comparison/breakdown";
import { breakdownRows } from "@/lib/render/csv";

export const GET = readRoute("/compare/breakdown", getComparisonBreakdown, { csv: breakdownRows });
