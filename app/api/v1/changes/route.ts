import { readRoute } from "@/app/api/read-route";
import { listChanges } from "@/lib/reports/changes";

export const GET = readRoute("/changes", listChanges);
