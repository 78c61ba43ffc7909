import { readRoute } from "@/app/api/read-route";
import { getEvidence } from "@/lib/reports/compare";
import { comparisonRow } from "@/lib/reports/csv";

export const GET = readRoute("/evidence", getEvidence, { csv: (comparison) => [comparisonRow(comparison)] });
