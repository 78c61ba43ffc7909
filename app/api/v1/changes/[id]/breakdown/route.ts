import { readRoute } from "@/app/api/read-route";
import { getChangeBreakdown } from "@/lib/reports/comparison/breakdown";
import { breakdownRows } from "@/lib/render/csv";

export const GET = readRoute("/changes/{id}/breakdown", getChangeBreakdown, { csv: breakdownRows });
