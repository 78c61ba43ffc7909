import { readRoute } from "@/app/api/read-route";
import { getEvidence } from "@/lib/reports/change/job-at-time";
import { comparisonRow } from "@/lib/render/csv";

export const GET = readRoute("/evidence", getEvidence, { csv: (comparison) => [comparisonRow(comparison)] });
