import { readRoute } from "@/app/api/read-route";
import { getPattern } from "@/lib/reports/failure/pattern";

export const GET = readRoute("/pattern", getPattern);
