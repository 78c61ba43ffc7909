import { readRoute } from "@/app/api/read-route";
import { badgeAsSvg, getJobBadge } from "@/lib/reports/badges";

export const GET = readRoute("/badges/jobs/{job}", getJobBadge, { svg: badgeAsSvg });
