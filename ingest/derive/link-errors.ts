import { distinct, groupBy } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { SECOND } from "@/lib/base/time";
import type { Config } from "@/lib/config";
import { database, writeTransaction } from "@/lib/db/client";
import { findError, findFailures } from "@/lib/db/failures";
import {
  findIssueTexts,
  findNewestFailureId,
  findTracker,
  replaceErrorLinks,
  saveIssueSigns,
  type Tracker,
} from "@/lib/db/github/issues";
import { findJobs } from "@/lib/db/jobs";
import { readSetting, writeSetting } from "@/lib/db/settings";
import { ERROR_RULES_VERSION, errorOf } from "@/lib/domain/failure/describe-error";
import { readClues } from "@/lib/domain/issue/clues";
import { relandsOf } from "@/lib/domain/issue/follow-ups";
import { isLinking, keyOf, parseIssueUrl, type ErrorLink, type Issue, type LinkedPull } from "@/lib/domain/issue/issue";
import { decideLinks, type Sign, type SignedIssue } from "@/lib/domain/issue/links";
import { isSameRepo } from "@/lib/domain/run/run";
import { findSigns, loadErrors } from "./issue-signs";

/** Raise this when the same issues and failures would be linked differently. */
const LINK_RULES_VERSION = 2;
const LINKED_FOR = "errorsLinkedFor";
/** The issues that a pass does not reach, the oldest closed ones, wait for the next. */
const LONGEST_PASS = 30 * SECOND;

/** What is stored of an issue's comparison with the failures up to the ID `upTo`. */
type Search = { stamp: string; upTo: number; isCutShort: boolean; pageIds: string[]; signs: Record<string, Sign[]> };

/** Ties issues and fixes to errors. It compares only what is new, so failures must be grouped first. */
export async function linkErrors(config: Config): Promise<void> {
  const tracker = await findTracker();
  if (tracker.issues.size + tracker.pulls.size + tracker.links.length === 0) return;
  const newest = await findNewestFailureId();
  const repos = distinct((await findJobs()).map(({ repo }) => repo)).sort();
  const names = config.errors.map(({ name, pattern }) => [name, pattern]);
  const rules = shortHash([LINK_RULES_VERSION, ERROR_RULES_VERSION, names, config.aliases, repos]);
  const stamp = shortHash([rules, tracker.factsVersion, newest, config.errors.map(({ issue }) => issue)]);
  if (stamp === (await readSetting(await database(), LINKED_FOR))) return;

  const { searches, isComplete } = await searchIssues(tracker, config, rules, newest);
  const signed: SignedIssue[] = [];
  for (const [issue, search] of searches) signed.push({ ...issue, signs: await allSignsOf(issue, search, config) });
  const issueLinks = decideLinks(signed);
  const links = [...issueLinks, ...(await findFixes(tracker, issueLinks))];
  const textOf = (all: readonly ErrorLink[]) =>
    all
      .map((link) => `${link.errorId} ${keyOf(link)} ${link.reason}`)
      .sort()
      .join();
  if (textOf(links) !== textOf(tracker.links)) await replaceErrorLinks(links);
  if (isComplete) await writeTransaction((db) => writeSetting(db, LINKED_FOR, stamp));
}

async function searchIssues(tracker: Tracker, config: Config, rules: string, newest: number) {
  const texts = await findIssueTexts();
  const issues = [...tracker.issues.values()]
    .sort((a, b) => Number(a.closedAt !== null) - Number(b.closedAt !== null) || b.updatedAt - a.updatedAt)
    .map((issue) => {
      const { body = "", signs } = texts.get(keyOf(issue)) ?? {};
      const stamp = shortHash([rules, issue.title, body, issue.closedAt]);
      const stored = signs as Search | null | undefined;
      const fresh = { stamp, upTo: -1, isCutShort: false, pageIds: [], signs: {} };
      return { issue, body, stored, search: stored?.stamp === stamp ? stored : (fresh as Search) };
    });
  const due = issues.filter(({ search }) => search.upTo < newest);
  const errors = due.length > 0 && (await loadErrors(Math.max(0, Math.min(...due.map(({ search }) => search.upTo)))));
  const deadline = performance.now() + LONGEST_PASS;
  const done = [];
  for (const { issue, body, search } of due) {
    if (!errors || performance.now() > deadline) break;
    const clues = readClues({ title: issue.title, body });
    // Patterns that ran out of time once are not run again until the issue is edited.
    const usable = search.isCutShort ? { ...clues, triageLinks: [] } : clues;
    const { signs, isCutShort } = await findSigns(issue, usable, errors, search.upTo, config);
    for (const [id, more] of signs) search.signs[id] = distinct([...(search.signs[id] ?? []), ...more]);
    Object.assign(search, { upTo: newest, pageIds: clues.errorIds, isCutShort: search.isCutShort || isCutShort });
    done.push({ repo: issue.repo, number: issue.number, signs: search });
  }
  if (done.length > 0) await saveIssueSigns(done);
  return {
    // An issue that was not reached keeps what was last found of it.
    searches: issues.map(({ issue, search, stored }) => [issue, (search.upTo < 0 && stored) || search] as const),
    isComplete: done.length === due.length,
  };
}

async function allSignsOf(issue: Issue, search: Search, config: Config): Promise<Record<string, Sign[]>> {
  const signs: Record<string, Sign[]> = {};
  const add = (id: string, sign: Sign) => (signs[id] ??= []).push(sign);
  for (const named of config.errors) {
    const name = named.issue ? parseIssueUrl(named.issue) : null;
    if (name && keyOf(name) === keyOf(issue)) add(errorOf(named.name).id, "config");
  }
  if (!issue.labelled) return signs;
  for (const id of await currentIdsOf(search.pageIds)) add(id, "page");
  for (const [id, found] of Object.entries(search.signs))
    for (const sign of found) add(id, search.isCutShort && sign === "triage" ? "similar-triage" : sign);
  return signs;
}

/** A link to an error's page follows its failures when they are grouped again. */
async function currentIdsOf(ids: readonly string[]): Promise<string[]> {
  const found = [];
  for (const id of ids) found.push((await findError(id))?.id);
  return distinct(found.flatMap((id) => id ?? []));
}

async function findFixes({ pulls, followUpsOf }: Tracker, issueLinks: readonly ErrorLink[]): Promise<ErrorLink[]> {
  const linked = groupBy(
    issueLinks.filter(({ reason }) => isLinking(reason)),
    keyOf,
  );
  const claims = [];
  for (const pull of pulls.values()) {
    const ofIssues = pull.mentions.closes.flatMap((key) => linked.get(key) ?? []).map(({ errorId }) => errorId);
    const errorIds = distinct([...ofIssues, ...(await currentIdsOf(pull.mentions.errorIds))]);
    claims.push(...errorIds.map((errorId) => ({ errorId, pull })));
  }
  if (claims.length === 0) return [];
  const repoOf = new Map((await findJobs()).map(({ id, repo }) => [id, repo]));
  const byError = groupBy(claims, ({ errorId }) => errorId);
  const failures = groupBy(await findFailures({ errorIds: [...byError.keys()] }), ({ errorId }) => errorId);
  const withRelands = (some: readonly LinkedPull[]) => distinct([...some, ...relandsOf(some, followUpsOf)]);
  return [...byError].flatMap(([errorId, own]) => {
    const repos = distinct((failures.get(errorId) ?? []).map(({ jobId }) => repoOf.get(jobId)));
    // A cherry-pick or a revert often repeats the text of the fix.
    const claiming = own.map(({ pull }) => pull);
    const followUps = new Set(withRelands(claiming).flatMap((pull) => Object.values(followUpsOf(pull)).flat()));
    // A fix in a dependency takes effect at some later update, so its merge divides no runs.
    return withRelands(claiming.filter((pull) => !followUps.has(pull)))
      .filter((pull) => repos.some((repo) => isSameRepo(repo, pull.repo)))
      .map(({ repo, number }) => ({ errorId, repo, number, reason: "fix" as const }));
  });
}
