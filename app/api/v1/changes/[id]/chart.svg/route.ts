import { readRoute } from "@/app/api/read-route";
import { getChangeChart } from "@/lib/reports/change/change-view";
import { chartAsSvg } from "@/lib/render/chart/svg";

export const GET = readRoute("/changes/{id}/chart.svg", getChangeChart, { svg: chartAsSvg });
