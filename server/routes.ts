import { readFileSync } from "node:fs";
import path from "node:path";
import { openApiDocument } from "@/lib/contracts/openapi";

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

const API_METHODS = new Map(
  Object.entries(openApiDocument("").paths ?? {}).map(([address, operations]) => {
    const methods = Object.keys(operations).map((method) => method.toUpperCase());
    const route = `/api/v1${address.replaceAll("{", "[").replaceAll("}", "]")}`;
    return [route, [...methods, ...(methods.includes("GET") ? ["HEAD"] : []), "OPTIONS"].sort()];
  }),
);
API_METHODS.set("/api/v1/openapi.json", ["GET", "HEAD", "OPTIONS"]);
// These reach the handler that says there is no such route.
API_METHODS.set("/api/[...unknown]", ["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"]);

/** The methods that a route takes, by the API's contract. Next's own refusal names none, and has no body. */
export const methodsOf = (route: string): string[] => API_METHODS.get(route) ?? ["GET", "HEAD"];
