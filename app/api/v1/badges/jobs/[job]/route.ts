import { readRoute } from "@/app/api/read-route";
import { badgeAsSvg } from "@/lib/render/words/badge-words";
import { getJobBadge } from "@/lib/reports/board/badges";

export const GET = readRoute("/badges/jobs/{job}", getJobBadge, { svg: badgeAsSvg });
