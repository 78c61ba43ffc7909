import { readRoute } from "@/app/api/read-route";
import { getChangeBreakdown } from "@/lib/reports/breakdown";
import { breakdownRows } from "@/lib/reports/csv";

export const GET = readRoute("/changes/{id}/breakdown", getChangeBreakdown, { csv: breakdownRows });
