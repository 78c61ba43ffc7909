import { setImmediate } from "node:timers/promises";
import { currentName, type Config } from "@/lib/config";
import { distinct, groupBy } from "@/lib/base/collections";
import { findErrorTitles, findFailures, findMessages, type Failure } from "@/lib/db/failures";
import { findErrorsOfRuns, findErrorsSince } from "@/lib/db/github/issues";
import { findJobs, type Job } from "@/lib/db/jobs";
import { findCases } from "@/lib/db/test-results";
import type { Clues } from "@/lib/domain/issue/clues";
import type { Issue } from "@/lib/domain/issue/issue";
import type { Sign } from "@/lib/domain/issue/links";
import type { TriageLink } from "@/lib/domain/issue/triage-link";
import { SECOND } from "@/lib/base/time";

/** An error's failures say much the same, so a pattern is tried only on those nearest to the issue's opening. */
const MESSAGES_TRIED = 8;
const MOST_REMEMBERED_TEXT = 32_000_000;
/** An issue whose patterns take longer is linked to nothing by them, since what else they match is not known. */
const LONGEST_SEARCH = 20 * SECOND;

/** The errors that have a failure newer than `after`, each with all its failures. */
export async function loadErrors(after: number) {
  const failures = await findFailures(after === 0 ? {} : { errorIds: await findErrorsSince(after) });
  const byError = groupBy(failures, ({ errorId }) => errorId);
  const titles = await findErrorTitles(byError.keys());
  const cases = await findCases(distinct(failures.flatMap(({ caseId }) => caseId ?? [])));
  return {
    errors: [...byError].map(([id, own]) => ({ id, title: titles.get(id) ?? "", failures: own })),
    jobs: new Map((await findJobs()).map((job) => [job.id, job])),
    testOf: (caseId: number | null) => cases.get(caseId ?? 0),
    messagesOf: messageReader(),
  };
}

type StoredErrors = Awaited<ReturnType<typeof loadErrors>>;

function messageReader() {
  const known = new Map<number, string>();
  let size = 0;
  return async (failures: readonly Failure[]): Promise<string[]> => {
    if (size > MOST_REMEMBERED_TEXT) {
      known.clear();
      size = 0;
    }
    const missing = failures.flatMap(({ id }) => (known.has(id) ? [] : id));
    for (const [id, message] of missing.length > 0 ? await findMessages(missing) : []) {
      known.set(id, message);
      size += message.length;
    }
    return failures.map(({ id }) => known.get(id) ?? "");
  };
}

function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key)!;
}

/** By error ID, how an issue points at the errors that have a failure newer than `after`. */
export async function findSigns(issue: Issue, clues: Clues, stored: StoredErrors, after: number, config: Config) {
  const found = new Map<string, Sign[]>();
  const add = (errorId: string, signs: Sign[]) =>
    signs.length > 0 && found.set(errorId, distinct([...(found.get(errorId) ?? []), ...signs]));

  for (const { job, buildId, errorId } of await findErrorsOfRuns(clues.runs.map((run) => run.buildId)))
    if (clues.runs.some((run) => run.buildId === buildId && (!run.job || currentName(run.job, config) === job)))
      add(errorId, ["run"]);

  const isOwn = (job: Job) => job.repo?.toLowerCase() === issue.repo;
  // A repo that has no jobs holds the issues of other repos.
  const hasJobs = [...stored.jobs.values()].some(isOwn);
  const isInScope = (job: Job) => isOwn(job) || (!job.synthetic && (job.repo === null || !hasJobs));
  const namesTest = remembering((caseId: number | null) => clues.namesTest(stored.testOf(caseId)?.name ?? ""));
  const searches = clues.triageLinks.map((link) => triageSearch(link, issue, stored, isInScope));
  const deadline = performance.now() + LONGEST_SEARCH;
  let isCutShort = false;

  for (const error of stored.errors) {
    const fresh = error.failures.filter(({ id, jobId }) => id > after && stored.jobs.has(jobId));
    if (fresh.length === 0) continue;
    const own = fresh.filter(({ jobId }) => isInScope(stored.jobs.get(jobId)!));
    if (own.length > 0 && clues.quotes(error)) add(error.id, ["text"]);
    if (own.some(({ caseId }) => namesTest(caseId))) add(error.id, ["test"]);
    for (const search of searches) {
      isCutShort ||= performance.now() > deadline;
      if (!isCutShort) add(error.id, await search(fresh, error.failures));
    }
  }
  return { signs: found, isCutShort };
}

function triageSearch(link: TriageLink, issue: Issue, stored: StoredErrors, isInScope: (job: Job) => boolean) {
  const admitsJob = remembering((jobId: number) => {
    const job = stored.jobs.get(jobId);
    if (!job || !(isInScope(job) || (!job.synthetic && (link.has("job") || link.has("repo"))))) return false;
    return link.admits("job", job.name) && (job.repo === null || link.admits("repo", job.repo));
  });
  const admitsTest = remembering((caseId: number | null) => {
    const { classname = "", name = "" } = stored.testOf(caseId) ?? {};
    // Triage shows a test's name after its suite's, which for Ginkgo is the classname.
    return link.admits("test", name, `${classname} ${name}`.trim());
  });
  const isInTime = ({ at }: Failure) => at <= (issue.closedAt ?? Infinity);
  const distance = ({ at }: Failure) => Math.abs(at - issue.openedAt);

  return async (fresh: readonly Failure[], all: readonly Failure[]): Promise<Sign[]> => {
    const admitted = fresh.filter(({ jobId, caseId }) => admitsJob(jobId) && admitsTest(caseId));
    if (admitted.length === 0) return [];
    if (!link.has("text")) return link.has("test") ? ["test"] : [];
    const tried = admitted
      .sort((a, b) => Number(isInTime(b)) - Number(isInTime(a)) || distance(a) - distance(b))
      .slice(0, MESSAGES_TRIED);
    const messages = await stored.messagesOf(tried);
    const match = tried.find((_, index) => link.admits("text", messages[index]!));
    await setImmediate();
    if (!match) return [];
    if (link.isVague || !isInTime(match)) return ["similar-triage"];
    if (!link.has("test")) return ["triage"];
    const hasOtherTests = all.some(({ jobId, caseId }) => admitsJob(jobId) && !admitsTest(caseId));
    return hasOtherTests ? ["triage", "triage-test", "other-tests"] : ["triage", "triage-test"];
  };
}
