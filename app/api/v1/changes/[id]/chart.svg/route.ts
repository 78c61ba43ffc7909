import { readRoute } from "@/app/api/read-route";
import { getChangeChart } from "@/lib/reports/change-view";
import { chartAsSvg } from "@/lib/reports/chart-svg";

export const GET = readRoute("/changes/{id}/chart.svg", getChangeChart, { svg: chartAsSvg });
