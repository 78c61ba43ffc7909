import { readRoute } from "@/app/api/read-route";
import { getVariants } from "@/lib/reports/job/variants";

export const GET = readRoute("/variants", getVariants);
