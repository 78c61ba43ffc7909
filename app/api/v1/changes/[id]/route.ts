import { readRoute } from "@/app/api/read-route";
import { getChangeReport } from "@/lib/reports/changes";
import { comparisonRow } from "@/lib/reports/csv";

export const GET = readRoute("/changes/{id}", getChangeReport, ({ comparisons }) => comparisons.map(comparisonRow));
