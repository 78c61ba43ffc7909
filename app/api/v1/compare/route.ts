import { readRoute } from "@/app/api/read-route";
import { getComparison } from "@/lib/reports/comparison/job-at-time";
import { comparisonRow } from "@/lib/render/csv";

export const GET = readRoute("/compare", getComparison, { csv: (comparison) => [comparisonRow(comparison)] });
