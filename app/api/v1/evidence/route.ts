import { readRoute } from "@/app/api/read-route";
import { getEvidence } from "@/lib/reports/comparison/job-at-time";
import { comparisonRow } from "@/lib/render/csv";

export const GET = readRoute("/evidence", getEvidence, { csv: (comparison) => [comparisonRow(comparison)] });
