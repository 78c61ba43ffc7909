import { readRoute } from "@/app/api/read-route";
import { listVariantRuns } from "@/lib/reports/job/variants";

export const GET = readRoute("/variants/runs", listVariantRuns);
