import { readRoute } from "@/app/api/read-route";
import { badgeAsSvg, getJobBadge } from "@/lib/reports/board/badges";

export const GET = readRoute("/badges/jobs/{job}", getJobBadge, { svg: badgeAsSvg });
