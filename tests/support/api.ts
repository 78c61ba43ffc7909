import { readdirSync } from "node:fs";
import path from "node:path";
import { ROOT } from "./database";

export { setConfig } from "./stored-runs";

const V1 = path.join(ROOT, "app/api/v1");

/** The paths that have a handler, spelled as OpenAPI spells them: `/jobs/{job}`. Fixed names come before parameters. */
export const HANDLED_PATHS = readdirSync(V1, { recursive: true, encoding: "utf8" })
  .filter((file) => path.basename(file) === "route.ts")
  .map((file) => `/${path.dirname(file).replaceAll(path.sep, "/").replaceAll("[", "{").replaceAll("]", "}")}`)
  .sort();

export const handlersOf = (route) => import(path.join(V1, route.replaceAll("{", "[").replaceAll("}", "]"), "route.ts"));

/** Calls the handler for an address under /api/v1, with its parameters decoded as Next.js hands them over. */
export async function callApi(address, init = {}) {
  const request = new Request(`http://localhost/api/v1${address}`, { duplex: "half", ...init });
  for (const route of HANDLED_PATHS) {
    const match = new RegExp(`^${route.replace(/{(\w+)}/g, "(?<$1>[^/]+)")}$`).exec(address.split("?")[0]);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    return (await handlersOf(route))[request.method](request, { params: Promise.resolve(Object.fromEntries(params)) });
  }
  throw new Error(`No handler matches ${address}.`);
}

/** The body of an answer that must be 200. */
export async function getJson(address) {
  const response = await callApi(address);
  if (response.status !== 200) throw new Error(`${address} gave ${response.status}: ${await response.text()}`);
  return response.json();
}

/** What `POST /runs` takes. `files` maps names to contents. */
export function uploadForm(fields, files = {}) {
  const form = new FormData();
  for (const [key, values] of Object.entries(fields)) for (const value of [values].flat()) form.append(key, value);
  for (const [name, content] of Object.entries(files)) form.append("file", new Blob([content]), name);
  return form;
}
