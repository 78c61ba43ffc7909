import { listedPullOf, type JudgedFix } from "@/lib/answers/fixes";
import type { Life } from "@/lib/answers/lives";
import { distinct } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Story, StoryEvent } from "@/lib/contracts/life";
import { pullUrl } from "@/lib/contracts/links";
import { findTracker, type Tracker } from "@/lib/db/github/issues";
import { findJobs } from "@/lib/db/jobs";
import { eventsOf, type Issue } from "@/lib/domain/issue/issue";
import { isBreakage, type ErrorInSeries } from "@/lib/judge/life/error-in-series";
import type { Merge, OnsetJudgement } from "@/lib/judge/onset/onset";
import type { Sighting } from "@/lib/judge/verdict/judgement";
import { suspectMergedInWords, suspectRevertedInWords } from "@/lib/render/words/onset-words";
import { landingInWords, STORY_WORDS } from "@/lib/render/words/story-words";
import { reportGitHubKnowledge } from "./github-knowledge";
import { findOnset, mergeUrl, reportOnset } from "./onset";

type Event = Pick<StoryEvent, "kind" | "text"> & Partial<Omit<StoryEvent, "at">> & { at: number };

/** An error's life as dated events, with the branches that still wait for its fix. */
export async function reportStory(
  context: Context,
  life: Life,
  inSeries: readonly ErrorInSeries[],
  asOf?: number,
): Promise<Story> {
  const tracker = await findTracker();
  const names = new Set(inSeries.map(({ job }) => job));
  const jobs = (await findJobs()).filter(({ name }) => names.has(name));
  const synthetic = jobs.some((job) => job.synthetic);
  const onset = await findOnset(context, life.id, asOf);
  const events: Event[] = [
    ...causeEvents(onset, synthetic),
    ...inSeries.map(({ firstAt: at, job, branch }, index): Event => {
      const [kind, say] =
        index === 0 ? (["first-seen", STORY_WORDS.firstSeen] as const) : (["spread", STORY_WORDS.spread] as const);
      return { at, kind, job, branch, text: say({ job, branch }) };
    }),
    ...life.issues.linked.flatMap(issueEvents),
    ...turnsOf(life, inSeries, tracker, synthetic),
  ];
  return {
    onset: onset && (await reportOnset(context, onset)),
    // Several changes may hold one PR: two that are declared for it, or both landings of a fix with a cherry-pick.
    story: events
      .filter(
        (event, index) =>
          !event.kind.startsWith("fix-") || !event.number || events.findIndex(isSameAs(event)) === index,
      )
      .filter(({ at }) => at <= (asOf ?? Infinity))
      .sort((a, b) => a.at - b.at)
      .map(reportEvent),
    lastSeenEver: toIso(life.lastAt),
    failingIn: distinct(inSeries.filter(isBreakage).map(({ job }) => job)),
    unfixedBranches: findUnfixed(life),
    github: await reportGitHubKnowledge(
      context,
      jobs.some(({ repo }) => repo === null) ? undefined : jobs.map(({ repo }) => repo!),
    ),
  };
}

const isSameAs = (a: Event) => (b: Event) => a.kind === b.kind && a.at === b.at && a.text === b.text;

/** What its fixes did, and its returns. */
const turnsOf = (life: Life, inSeries: readonly ErrorInSeries[], tracker: Tracker, synthetic: boolean): Event[] => [
  ...life.fixes.flatMap((fix) => [...pullEvents(fix, tracker, synthetic), ...verdictEvents(fix)]),
  ...returnAfterClosing(life, inSeries),
];

/** The event of an error's story that best says why it is in its state, if any does. */
export function reportReason(
  life: Life,
  inSeries: readonly ErrorInSeries[],
  tracker: Tracker,
  now: number,
): StoryEvent | null {
  const { state, fix } = life;
  const turns = turnsOf(life, inSeries, tracker, false)
    .filter(({ at }) => at <= now)
    .sort((a, b) => a.at - b.at);
  const isSettled = state === "gone" || state === "returned";
  const telling = turns.filter(({ kind, change }) =>
    isSettled ? kind === state : fix === null ? kind === "fix-reverted" : change === fix,
  );
  const event = telling.findLast(({ change = null }) => change === fix) ?? telling.at(-1);
  return event ? reportEvent(event) : null;
}

export const reportEvent = ({ at, ...event }: Event): StoryEvent => ({
  ...{ at: toIso(at), job: null, branch: null, change: null, number: null, url: null },
  ...event,
});

function findUnfixed({ branches, fixes }: Life): string[] {
  const landings = fixes.flatMap(({ fix }) => fix?.branches ?? []);
  const hasFix = (branch: string) => landings.some((one) => one.branch === branch && one.hasFix);
  return distinct(branches.flatMap(({ branch }) => branch ?? [])).filter(
    (branch) => landings.some((one) => one.branch === branch) && !hasFix(branch),
  );
}

/** The story names a cause only where one change is likely to be it. */
function causeEvents(onset: OnsetJudgement | null, synthetic: boolean): Event[] {
  if (onset?.kind !== "pull") return [];
  const suspect = onset.suspects[0]!;
  const { repo, revert } = suspect;
  const event = (kind: Event["kind"], merge: Merge, text: string): Event => ({
    ...{
      kind,
      text,
      at: merge.at,
      branch: merge.branch,
      number: merge.pull,
      url: mergeUrl({ repo, synthetic }, merge),
    },
  });
  return [
    event("cause-merged", suspect, suspectMergedInWords(suspect, onset.isReturn)),
    ...(revert ? [event("cause-reverted", revert, suspectRevertedInWords(suspect, revert))] : []),
  ];
}

function issueEvents(issue: Issue): Event[] {
  const { number, url, title, openedAt } = issue;
  return [
    { at: openedAt, kind: "issue-opened", number, url, text: STORY_WORDS.issueOpened(number, title) },
    ...eventsOf(issue, Infinity).map(({ at, open }): Event => {
      const kind = open ? "issue-reopened" : "issue-closed";
      return { at, kind, number, url, text: STORY_WORDS.issueTurned(number, open) };
    }),
  ];
}

function pullEvents({ change }: JudgedFix, tracker: Tracker, synthetic: boolean): Event[] {
  return [change, ...(change.backports ?? [])].flatMap((landing, index) => {
    const { branch = null, pull, revert } = landing;
    const listed = listedPullOf(change, landing, tracker);
    const words = landingInWords({ pull, title: change.title }, branch, index > 0, revert?.pull);
    const event = (kind: Event["kind"], at: number | null | undefined, text: string, number = pull): Event[] => {
      const url = number ? pullUrl({ repo: change.repo ?? null, synthetic }, number) : null;
      return at == null ? [] : [{ at, kind, text, branch, change: change.id, number: number ?? null, url }];
    };
    return [
      ...event("fix-opened", listed?.openedAt, words.opened),
      ...event("fix-merged", landing.mergedAt ?? listed?.mergedAt, words.merged),
      ...event("fix-reverted", revert?.mergedAt, words.reverted, revert?.pull),
    ];
  });
}

/** When a fix was shown to work, and when its error was seen in spite of it. */
export function verdictEvents({ change, verdict }: JudgedFix): Event[] {
  if (!verdict) return [];
  const { goneAt, firstHit, comeback } = verdict;
  const seen = (kind: Event["kind"], { at, job, branch }: Sighting): Event => ({
    ...{ at, job, branch, kind, change: change.id },
    text: STORY_WORDS.seenWith({ job, branch }, change),
  });
  return [
    ...(goneAt === null
      ? []
      : [{ at: goneAt, kind: "gone", change: change.id, text: STORY_WORDS.gone(change) } as const]),
    ...(firstHit && firstHit.at !== comeback?.at
      ? [seen(firstHit.at > (goneAt ?? Infinity) ? "returned" : "persists", firstHit)]
      : []),
    ...(comeback ? [seen("returned", comeback)] : []),
  ];
}

function returnAfterClosing({ issues: { closedAt }, fixes }: Life, inSeries: readonly ErrorInSeries[]): Event[] {
  if (closedAt === null || fixes.some(({ fix }) => fix)) return [];
  const hits = inSeries
    .flatMap((own) => own.hitsSince(closedAt + 1).map((at) => ({ at, job: own.job, branch: own.branch })))
    .sort((a, b) => a.at - b.at);
  // A branch that had yet to get the fix went on failing, which was no return.
  const revertedAt = Math.max(0, ...fixes.flatMap(({ change }) => change.revert?.mergedAt ?? []));
  const first = hits.find(({ at }) => at >= revertedAt) ?? hits[0];
  if (!first) return [];
  return [{ ...first, kind: "returned", text: STORY_WORDS.seenAfterClosing(first) }];
}
