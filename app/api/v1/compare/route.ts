import { readRoute } from "@/app/api/read-route";
import { getComparison } from "@/lib/reports/compare";
import { comparisonRow } from "@/lib/reports/csv";

export const GET = readRoute("/compare", getComparison, { csv: (comparison) => [comparisonRow(comparison)] });
