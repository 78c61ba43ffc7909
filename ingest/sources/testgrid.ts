import { existsSync } from "node:fs";
import { text as readAll } from "node:stream/consumers";
import pMap from "p-map";
import { z } from "zod";
import { distinct, groupBy } from "@/lib/base/collections";
import { EVERY_JOB, jobMatcher, literalGlob } from "@/lib/base/job-pattern";
import { MIB } from "@/lib/base/limits";
import { proxyAdvice } from "@/lib/base/outbound";
import { isProblem, messageOf, Problem, systemCodeOf } from "@/lib/base/problem";
import { didYouMean } from "@/lib/base/suggest";
import { oneLine, shorten, webUrl } from "@/lib/base/text";
import { KNOWN_DECKS, MOVED_BUCKETS, parseProwPath } from "@/lib/domain/run/prow-path";
import { textOf } from "../parse/bytes";
import { BadAnswer, createHttp, HttpError, type HttpOptions } from "./remote/http";

const TABS_AT_ONCE = 8;
const MAX_ANSWER_BYTES = 64 * MIB;
/** The view of a dashboard that shows all its tabs. */
const SUMMARY = "Summary";

const summarySchema = z.record(z.string(), z.object({}));
const tableSchema = z.object({ query: z.string().default("") });

export interface TestGridLink {
  origin: string;
  dashboard: string;
  tab?: string;
}

export interface DashboardJobs {
  sources: { url: string; deck?: string; jobs: string[] }[];
  /** Each job's tab. */
  testgrid: Record<string, string>;
  /** The tabs that show no Prow job, and those that could not be read, each with the reason. */
  skipped: string[];
  unread: string[];
}

/** A dashboard was read, and has none of the jobs that are wanted. */
export class NoJobMatches extends Problem {}

function baseUrl(): string | undefined {
  const typed = process.env.FLAKEPROOF_TESTGRID_URL?.trim();
  if (typed && !webUrl(typed))
    throw new Problem("bad-config", "FLAKEPROOF_TESTGRID_URL is not a web address. Start it with https://.");
  return typed?.replace(/\/+$/, "") || undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Reads `testgrid.k8s.io/DASHBOARD[#TAB[&OPTIONS]]`. `null` for a link to anything else. */
export function parseTestGridLink(text: string): TestGridLink | null {
  const typed = text.trim();
  const lacksScheme = /^testgrid(\.[\w-]+){2,}\//.test(typed) && !existsSync(typed);
  const url = URL.parse(webUrl(lacksScheme ? `https://${typed}` : typed) ?? "");
  if (!url || !(url.hostname.includes("testgrid") || url.origin === URL.parse(baseUrl() ?? "")?.origin)) return null;
  const [dashboard] = url.pathname.split("/").filter(Boolean).map(decoded);
  if (!dashboard) throw new Problem("bad-input", `${typed} names no dashboard. Open one, and give its link.`);
  const tab = decoded(url.hash.slice(1).split("&")[0]!);
  return { origin: url.origin, dashboard, tab: tab && tab !== SUMMARY ? tab : undefined };
}

/** Asks the routes behind TestGrid's own pages, since its documented API names neither jobs nor buckets. */
export async function findDashboardJobs(
  { origin, dashboard, tab: onlyTab }: TestGridLink,
  wanted: readonly string[] = [EVERY_JOB],
  http: HttpOptions = {},
): Promise<DashboardJobs> {
  const path = encodeURIComponent(dashboard);
  const ask = testGridAt(`${baseUrl() ?? origin}/${path}`, http);
  const summary = await ask("summary", summarySchema);
  const allTabs = Object.keys(summary ?? {});
  if (allTabs.length === 0) {
    const advice = "If that is a group of dashboards, open one of them and give its link.";
    throw new Problem("not-found", `TestGrid has no dashboard "${dashboard}" with any tab. ${advice}`);
  }
  if (onlyTab && !allTabs.includes(onlyTab))
    throw new Problem("not-found", `${dashboard} has no tab "${onlyTab}".${didYouMean(onlyTab, allTabs)}`);

  const [skipped, unread]: [string[], string[]] = [[], []];
  async function jobsOn(tab: string) {
    const [name, label] = [encodeURIComponent(tab), `The tab "${shorten(oneLine(tab), 200)}"`];
    try {
      // Leaving out the tests that passed makes the answer far smaller.
      const table = await ask(`table?tab=${name}&exclude-non-failed-tests=&dashboard=${path}`, tableSchema);
      const jobs = jobsIn(table?.query ?? "");
      if (jobs.length === 0) skipped.push(`${label} names no job in a Prow bucket, and was left out.`);
      return jobs.map((job) => ({ ...job, link: `${origin}/${path}#${name}` }));
    } catch (error) {
      unread.push(`${label} was left out. ${messageOf(error)}`);
      return [];
    }
  }
  const shown = (await pMap(onlyTab ? [onlyTab] : allTabs.sort(), jobsOn, { concurrency: TABS_AT_ONCE })).flat();
  const matches = jobMatcher(wanted);
  const chosen = shown.filter(({ job }) => matches(job));
  if (chosen.length === 0) {
    if (unread[0]) throw new Problem("source-unavailable", `No job was found on ${dashboard}. ${unread[0]}`);
    const what = shown.length > 0 ? `matches ${wanted.map((glob) => `"${glob}"`).join(" or ")}` : "is in a Prow bucket";
    throw new NoJobMatches("not-found", `No job on ${onlyTab ? `the tab "${onlyTab}"` : dashboard} ${what}.`);
  }

  const testgrid = new Map<string, string>();
  for (const { job, link } of chosen) if (!testgrid.has(job)) testgrid.set(job, link);
  const sources = [...groupBy(chosen, ({ url }) => url)].map(([url, jobs]) => ({
    url,
    deck: jobs[0]!.deck,
    jobs: distinct(jobs.map(({ job }) => literalGlob(job))).sort(),
  }));
  return { sources, testgrid: Object.fromEntries(testgrid), skipped: skipped.sort(), unread: unread.sort() };
}

/** A tab's query is the folder of its job, as `BUCKET/logs/JOB`, or several with commas between them. */
function jobsIn(query: string) {
  return query.split(",").flatMap((folder) => {
    const [, named = "", rest = ""] = /^(?:gs:\/\/)?(\w[\w.-]*)\/(.+)$/.exec(folder.trim()) ?? [];
    const bucket = MOVED_BUCKETS.get(named) ?? named;
    const { root, job } = parseProwPath(rest);
    return bucket && job
      ? { job, url: `gs://${bucket}/${root}`.replace(/\/$/, ""), deck: KNOWN_DECKS.get(bucket) }
      : [];
  });
}

/** Gives `null` for what TestGrid does not have. */
function testGridAt(base: string, http: HttpOptions) {
  const get = createHttp(http);
  return <T>(route: string, schema: z.ZodType<T>): Promise<T | null> =>
    get(`${base}/${route}`, { accept: "application/json" }, async ({ body }) => {
      const text = await readAll(textOf(body, MAX_ANSWER_BYTES));
      try {
        return schema.parse(JSON.parse(text));
      } catch {
        throw new BadAnswer("sent something that is not TestGrid's data");
      }
    }).catch((cause: unknown) => {
      if (cause instanceof HttpError && cause.status === 404) return null;
      throw new Problem("source-unavailable", `Could not read TestGrid: ${whyNot(base, cause)}`, { cause });
    });
}

function whyNot(url: string, cause: unknown): string {
  const { host } = new URL(url);
  if (cause instanceof HttpError) return `${host} answered ${cause.message}.`;
  if (cause instanceof BadAnswer) return `${host} ${cause.message}.`;
  if (isProblem(cause, "over-limit", "broken-file")) return `the answer from ${host} ${cause.message}.`;
  return `no usable answer from ${host} (${systemCodeOf(cause) ?? messageOf(cause)}). ${proxyAdvice(url)}`;
}
