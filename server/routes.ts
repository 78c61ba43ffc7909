import { readFileSync } from "node:fs";
import path from "node:path";

export const HEALTH = "/api/v1/health";
export const METRICS = "/metrics";
const STATIC_FILES = "/_next/static";

type Manifest = Record<"staticRoutes" | "dynamicRoutes", { page: string; regex: string }[]>;

/** Gives a path's pattern, such as /jobs/[job]. There are only as many as the build has, whatever is asked for. */
export function routeFinder(packageRoot: string): (pathname: string) => string {
  const manifest = JSON.parse(readFileSync(path.join(packageRoot, ".next/routes-manifest.json"), "utf8")) as Manifest;
  const routes = [
    { page: METRICS, regex: `^${METRICS}$` },
    { page: STATIC_FILES, regex: `^${STATIC_FILES}/` },
    ...manifest.staticRoutes,
    ...manifest.dynamicRoutes,
  ].map(({ page, regex }) => ({ page, pattern: new RegExp(regex) }));
  return (pathname) => routes.find(({ pattern }) => pattern.test(pathname))?.page ?? "other";
}

/** Cheap to answer, and asked for by probes and by every page. */
export const isRoutine = (route: string): boolean => [HEALTH, STATIC_FILES, "/icon.svg"].includes(route);
