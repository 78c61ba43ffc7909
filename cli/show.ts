import { unescape } from "node:querystring";
import type { Command } from "commander";
import { distinct } from "@/lib/base/collections";
import { Problem, type ProblemCode } from "@/lib/base/problem";
import { currentContext } from "@/lib/config/context";
import { parseInput } from "@/lib/contracts/common";
import { searchQuery } from "@/lib/contracts/explore";
import { changePath, errorPath, jobPath, pullPath, runPath, testPath } from "@/lib/contracts/links";
import { ROUTES, type RoutePath } from "@/lib/contracts/routes";
import { readSought } from "@/lib/domain/search";
import { search } from "@/lib/reports/failure/search";
import { examples, flagOf } from "./options";
import { setUp } from "./setup";
import { print, printJson } from "./terminal";
/** The API's own handlers answer, so the two cannot differ. Each list is named by its path's one word. */
const HANDLERS = {
  "/board": () => import("@/app/api/v1/board/route"),
  "/regressions": () => import("@/app/api/v1/regressions/route"),
  "/errors": () => import("@/app/api/v1/errors/route"),
  "/tests": () => import("@/app/api/v1/tests/route"),
  "/jobs": () => import("@/app/api/v1/jobs/route"),
  "/changes": () => import("@/app/api/v1/changes/route"),
  "/variants": () => import("@/app/api/v1/variants/route"),
  "/digest": () => import("@/app/api/v1/digest/route"),
  "/search": () => import("@/app/api/v1/search/route"),
  "/branches/{branch}": () => import("@/app/api/v1/branches/[branch]/route"),
  "/changes/{id}": () => import("@/app/api/v1/changes/[id]/route"),
  "/errors/{id}": () => import("@/app/api/v1/errors/[id]/route"),
  "/tests/{id}": () => import("@/app/api/v1/tests/[id]/route"),
  "/jobs/{job}": () => import("@/app/api/v1/jobs/[job]/route"),
  "/jobs/{job}/runs/{buildId}": () => import("@/app/api/v1/jobs/[job]/runs/[buildId]/route"),
  "/pulls/{org}/{repo}/{number}": () => import("@/app/api/v1/pulls/[org]/[repo]/[number]/route"),
} satisfies Partial<Record<RoutePath, unknown>>;

const PATHS = Object.keys(HANDLERS) as (keyof typeof HANDLERS)[];
const FILTERS = distinct(
  PATHS.flatMap((path) => Object.keys(ROUTES[path].query.shape).filter((key) => !path.includes(`{${key}}`))),
);
/** A terminal gets a short list, unless a longer one is asked for. */
const SHORT_LIST = "20";

export function addShow(program: Command): void {
  const command = program
    .command("show")
    .description("print the board, a list, or whatever a search finds, from the stored runs")
    .argument(
      "<what...>",
      "board, regressions, errors, tests, jobs, changes, variants or digest; a page's path; " +
        "or a Prow link, a PR, a job, a test or an error's text",
    )
    .option("--json", "print it as the API gives it");
  for (const key of FILTERS) command.option(`${flagOf(key)} <value>`, `the API's ${key}, where it takes one`);
  command
    .addHelpText(
      "after",
      examples("show board --group master-blocking", "show errors --state new --json", "show org/repo#123"),
    )
    .action(async (words: string[], { json, ...filters }: { json?: boolean } & Record<string, string>) => {
      await setUp();
      const typed = words.join(" ");
      const [, page = `/${typed}`, ownQuery] = /^(\/[^?]*)(?:\?(.*))?$/s.exec(typed) ?? [];
      const known = routeOf(page === "/" ? "/board" : page);
      const found = (typed !== "search" && known) || routeOf(await findPage(typed));
      const { path, params } = found ?? { path: "/search" as const, params: {} };
      const query = new URLSearchParams(known ? ownQuery : "");
      if (!json && "limit" in ROUTES[path].query.shape && !query.has("limit")) query.set("limit", SHORT_LIST);
      const given = { ...filters, ...(!found && { q: typed }), format: json ? "json" : "markdown" };
      for (const [key, value] of Object.entries(given)) query.set(key, value);
      const request = new Request(`http://localhost/api/v1?${query}`);
      const response = await (await HANDLERS[path]()).GET(request, { params: Promise.resolve(params) });
      if (!response.ok) {
        const { code, detail } = (await response.json()) as { code: ProblemCode; detail: string };
        throw new Problem(code, detail);
      }
      if (json) printJson(await response.json());
      else print((await response.text()).trimEnd());
    });
}

function routeOf(page: string | null) {
  for (const path of PATHS) {
    const match = new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>(?:[^/%]|%[0-9A-Fa-f]{2})+)")}$`).exec(page ?? "");
    const params = Object.entries(match?.groups ?? {}).map(([key, value]) => [key, unescape(value)]);
    if (match) return { path, params: Object.fromEntries(params) as Record<string, string> };
  }
  return null;
}

/** The one page that a text stands for, or `null` if it finds several things or none. */
async function findPage(q: string): Promise<string | null> {
  const { page, changes, jobs, errors, tests, runs } = await search(currentContext(), parseInput(searchQuery, { q }));
  if (page) return page;
  const { repo, pull } = readSought(q);
  const pulls = runs.flatMap((run) => (run.repo && run.pull && run.pull === pull ? pullPath(run.repo, run.pull) : []));
  const candidates = [
    repo && pull ? [pullPath(repo, pull)] : distinct(pulls),
    jobs.filter((job) => job === q).map((job) => jobPath(job)),
    changes.filter(({ id }) => id === q).map(({ id }) => changePath(id)),
    tests.filter(({ title }) => title === q).map(({ id }) => testPath(id)),
    errors.filter(({ match, title }) => match === "error" || title === q).map(({ id }) => errorPath(id)),
    [
      ...changes.map(({ id }) => changePath(id)),
      ...jobs.map((job) => jobPath(job)),
      ...errors.map(({ id }) => errorPath(id)),
      ...tests.map(({ id }) => testPath(id)),
      ...runs.map(({ job, buildId }) => runPath(job, buildId)),
    ],
  ].find(({ length }) => length > 0);
  return candidates?.length === 1 ? candidates[0]! : null;
}
