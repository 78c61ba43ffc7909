import { readRoute } from "@/app/api/read-route";
import { search } from "@/lib/reports/failure/search";

export const GET = readRoute("/search", search);
