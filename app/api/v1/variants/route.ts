import { readRoute } from "@/app/api/read-route";
import { getVariants } from "@/lib/reports/variants";

export const GET = readRoute("/variants", getVariants);
