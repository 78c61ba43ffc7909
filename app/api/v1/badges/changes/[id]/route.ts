import { readRoute } from "@/app/api/read-route";
import { badgeAsSvg } from "@/lib/render/words/badge-words";
import { getChangeBadge } from "@/lib/reports/board/badges";

export const GET = readRoute("/badges/changes/{id}", getChangeBadge, { svg: badgeAsSvg });
