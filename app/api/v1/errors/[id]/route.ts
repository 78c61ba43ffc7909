import { readRoute } from "@/app/api/read-route";
import { getError } from "@/lib/reports/errors";

export const GET = readRoute("/errors/{id}", getError);
